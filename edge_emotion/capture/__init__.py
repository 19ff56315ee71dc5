"""Sources of media: camera, microphone and files."""
