"""What every layer shares: data types, the input check, splits, metrics and significance tests."""
