"""Functions of a stack's out-of-fold predictions and rows. Each returns a record, and none makes a sentence."""
