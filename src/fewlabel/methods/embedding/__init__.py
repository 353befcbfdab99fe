"""Learners for embeddings: rows in which only angles matter."""
