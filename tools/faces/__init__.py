"""The face detector, the key-point model that follows a face, and their teachers."""
