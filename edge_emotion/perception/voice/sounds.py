"""The kinds of sound that the voice model tells apart."""

KINDS = ("speech", "laugh", "vocal", "other")
"""In the order of its output. `vocal` is any other sound without words that a person makes; `other` is no voice."""
