"""What the workflow's jobs do: one module a rule, each with a function `run`."""
