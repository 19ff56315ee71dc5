"""The expression model and its teacher."""
