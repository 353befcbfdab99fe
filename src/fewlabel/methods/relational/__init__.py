"""Trees and ensembles that learn from linked tables, after Re3py (Petković and others, 2022).

A feature follows a path of foreign keys from an example, and aggregates what it finds on the way back. `paths` lists
the paths, `features` chooses features along them, `aggregates` computes these, and `sentences` names them. `table`
gathers them as the columns on which the estimators grow predictive clustering trees.
"""
