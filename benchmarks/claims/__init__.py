"""Whether what the package says of its own predictions is true."""
