"""Neural networks: the graph convolutional network, and deep semi-supervised learning."""
