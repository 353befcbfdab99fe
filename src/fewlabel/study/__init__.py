"""The study: its config, its methods and the steps that the workflow runs."""
