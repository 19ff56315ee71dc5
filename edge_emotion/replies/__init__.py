"""Replies to what people say: understanding a turn, writing the answer, and speaking it."""
