"""Self-training, generative models, cluster-then-label and semi-supervised SVMs."""
