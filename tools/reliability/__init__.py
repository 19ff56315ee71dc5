"""Checks of the daemon that take too long, or need too much, for the tests."""
