"""Ring buffers, and the scheduler that says which stage runs when."""
