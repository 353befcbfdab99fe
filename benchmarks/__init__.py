"""Measurements that the study cannot make. README.md is the index."""
