"""What event logs say of visits, as numbers, a table and a page. Nothing here can see or hear.

event files -> log_reader -> Hours, one for each file -+-> DeviceLog, one for each log -> building -> Report
                               |                       |                                                |
                               +--> stored_totals -----+                            page, terminal, spreadsheet

The stored totals stand in for each file that has expired.
"""
