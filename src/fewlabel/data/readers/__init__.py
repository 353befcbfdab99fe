"""One module for each way to read a dataset from files. A catalogue entry names it as its `reader`."""
