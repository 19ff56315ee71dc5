"""What an event log says of visits, as numbers, a table and a page. Nothing here can see or hear.

event files -> log_reader -> Hours, one for each file -+-> building -> Report -> page, terminal, spreadsheet
                               |                       |
                               +--> stored_totals -----+   which stand in for each file that has expired
"""
