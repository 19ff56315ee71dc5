"""Reading labelled corpora in their several formats."""
