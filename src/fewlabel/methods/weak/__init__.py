"""Weak supervision: labels from the votes of rules, models and crowd workers."""
