"""Fits the models that find turns, and scores them, on conversations that are put together from clips."""
