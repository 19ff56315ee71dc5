"""What keeps pictures and sound on the device."""
