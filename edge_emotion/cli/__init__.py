"""The command line: its entry point, the shared options, and the commands."""
