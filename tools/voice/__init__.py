"""The voice model and its teacher."""
