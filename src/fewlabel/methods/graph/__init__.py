"""Methods that spread labels along the links of a graph."""
