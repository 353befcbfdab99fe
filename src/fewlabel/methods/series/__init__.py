"""Learners for time series, and for series on a network."""
