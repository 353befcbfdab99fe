"""What the classifiers of nodes share, and their baselines."""
