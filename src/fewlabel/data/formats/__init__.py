"""One module for each file format. They turn bytes into values, and know nothing of datasets."""
