"""What all estimators share: their base, and the checks of X, y and parameters."""
