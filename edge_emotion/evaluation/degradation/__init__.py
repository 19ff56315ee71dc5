"""Making pictures and sound worse, for `evaluate --degrade`."""
