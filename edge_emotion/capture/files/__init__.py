"""Reading media files, folders of them, and lines of text."""
