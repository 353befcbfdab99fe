"""The types of column, and the way from a column of any type to the numbers that a method learns from."""
