"""`adapt`: from clips to heads, judged by cross-validation."""
