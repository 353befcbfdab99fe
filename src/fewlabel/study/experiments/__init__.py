"""One module for each kind of experiment, named as the `kind` in a config."""
