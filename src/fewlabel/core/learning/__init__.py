"""What all estimators share: the containers of their input, the checks of y and of parameters, and folds."""
