"""The model bundle, and the inference runtimes that run it."""
