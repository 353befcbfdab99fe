"""Labels files: rows of a table that were written out, so that someone can type their labels."""
