"""Trees and ensembles that learn from linked tables, after Re3py (Petković and others, 2022)."""
