"""The daemon, its socket and event log, and what systemd needs."""
