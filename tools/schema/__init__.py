"""Generates `edge_emotion/events.schema.json`. Run `python -m tools.schema` after changing a result's type."""
