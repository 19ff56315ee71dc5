"""An evaluation for people to read: tables, notes and the HTML report."""
