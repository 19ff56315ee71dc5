"""Recipes that train, distil, quantize and score the models. The only place for torch."""
