"""The classifiers that replies rest on, which are fitted on the text model's outputs."""
