"""How jobs are run: their processes, their files and the resources that they need."""
