"""The public ways in: `Recognizer`, `stream`, `analyze` and `read_text`."""
