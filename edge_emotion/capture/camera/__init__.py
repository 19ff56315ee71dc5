"""Finding a camera, and reading frames from it."""
