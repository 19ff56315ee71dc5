"""The fusion model, and the scenes that it learns from."""
