"""`LinkPredictor`, which learns how to weigh many scores of a pair of nodes."""
