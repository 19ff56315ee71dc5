"""The dashboard: a web server that passes the daemon's events to the pages in `static/`."""
