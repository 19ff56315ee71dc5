"""Finds the turns of talk, and whose each is, from the lips and the voice. `finder.py` is the way in."""
