"""The voice channel: log-mel, speech gate, emotion."""
