"""How jobs are run: their processes, their files, what they need, and when they are out of date."""
