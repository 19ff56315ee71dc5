"""`doctor --report`: a page about this machine, to attach to a bug report."""
