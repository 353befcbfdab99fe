"""One module for each seeded generator of data. A catalogue entry names it as its `reader`."""
