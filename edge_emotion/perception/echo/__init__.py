"""Listening while the device speaks: taking its own voice out, and noticing who talks over it."""
