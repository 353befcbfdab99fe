"""Learning on networks: autocorrelation, gene networks, social networks and networks with several node types."""
