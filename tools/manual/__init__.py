"""The tables of the manual that are written from the code: settings, commands and events."""
