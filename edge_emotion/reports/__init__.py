"""What an event log says of visits, as numbers, a table and a page. Nothing here can see or hear."""
