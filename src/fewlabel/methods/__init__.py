"""The learners, one folder a family."""
