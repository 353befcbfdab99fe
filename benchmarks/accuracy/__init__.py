"""Scores of the methods, beside baselines, peers and published figures."""
