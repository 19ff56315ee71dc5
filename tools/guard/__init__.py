"""The crisis guard's learned heads, which are fitted on the text model's outputs."""
