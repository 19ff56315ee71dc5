"""Figures for a bundle, measured through the product."""
