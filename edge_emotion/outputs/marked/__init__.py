"""Marked copies of files: the one way in which pictures and sound are ever written."""
