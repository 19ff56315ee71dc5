"""Media in, evidence out. Pixels and samples go no further than this package."""
