"""Finding a microphone, and reading sound from it."""
