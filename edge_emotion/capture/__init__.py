"""Sources of media: camera, microphone and files, with their ring buffers and reconnecting."""
