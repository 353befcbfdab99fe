"""How methods are judged: seeds, splits, metrics, the scores table and significance tests."""
