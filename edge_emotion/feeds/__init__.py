"""Loops that carry media from a source into the pipeline, and yield its events."""
