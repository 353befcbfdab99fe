"""What `fill`, `ask` and `combine` compute and write."""
