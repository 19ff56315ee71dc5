"""Models that are too large to ship. `models pull` fetches them, and nothing else ever downloads."""
