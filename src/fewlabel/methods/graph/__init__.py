"""Methods that spread labels over a graph of the rows, or over a network that the user gives.

`builder` makes the graph, with the neighbours that `search` finds. `base` holds the steps that the methods share, and
`solver` their linear algebra. Each of the other modules with an estimator is one method.
"""
