"""Gene networks from expression data: a pool of base methods, and GENERE and simpler rules that combine them."""
