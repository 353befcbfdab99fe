"""CPU time and memory, as a ratio to a peer in the same run."""
