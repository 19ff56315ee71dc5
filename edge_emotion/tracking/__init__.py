"""What evidence means over time. Pure code: timestamps and scores in, events out."""
