"""Trees and ensembles that learn from linked tables, after Re3py (Petković and others, 2022).

A feature follows a path of foreign keys from an example, and aggregates what it finds on the way back. `paths` lists
the paths, `features` chooses features along them, `aggregates` computes these, and `sentences` names them. `table`
gathers them as the columns on which the estimators grow predictive clustering trees.

The *examples* are the rows of the table whose target is predicted. A *hop* follows one foreign key. A hop that may find
many rows is a *step*, and any other is a *look-up*. A *walk* is one chain of linked rows along a path.
"""
