"""The face channel: detect, follow, align, read the expression."""
