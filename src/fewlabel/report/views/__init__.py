"""One module for each way to look at an experiment, named as in the `views` of a config."""
