"""The command: one thin file for each subcommand."""
