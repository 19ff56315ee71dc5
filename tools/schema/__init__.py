"""Generates `edge_emotion/events.schema.json`. Run `python -m tools.manual` after changing a result's type."""
