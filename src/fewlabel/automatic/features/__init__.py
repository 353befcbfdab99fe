"""The feature sets through which candidates see the rows: of plain columns, embeddings, graphs and networks."""
