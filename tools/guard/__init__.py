"""The crisis guard's head for emergencies, which is fitted on the text model's sentence embedding."""
