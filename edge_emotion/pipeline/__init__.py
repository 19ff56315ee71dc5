"""The pipeline from media to events, its scheduler, and the loops that feed it from devices and files."""
