"""The automatic learners, and the verdict on whether a table's unlabelled rows help."""
