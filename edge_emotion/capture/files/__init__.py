"""Reading media files, and folders of them."""
