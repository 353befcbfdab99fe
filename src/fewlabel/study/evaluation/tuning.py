"""The hyperparameters that a tuner, such as `GridSearchCV`, chose during a fit."""

from typing import Any

import numpy as np


def tuned_params(estimator: object) -> dict[str, Any]:
    """Collect the `best_params_` of a fitted estimator, of a pipeline's steps, and of a wrapper's `estimator_`.

    An inner tuner's parameters have its step or `estimator` before their names, as in scikit-learn. The values are
    those that JSON can hold.

    >>> from sklearn.linear_model import Ridge
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn.pipeline import Pipeline
    >>> search = GridSearchCV(Ridge(), {"alpha": [0.1, 1000]}, cv=2)
    >>> tuned_params(Pipeline([("search", search)]).fit(np.arange(8.0)[:, None], np.arange(8.0)))
    {'search__alpha': 0.1}
    """
    # Only what the fit stored is read, since a property could run any of a user's code.
    attributes = getattr(estimator, "__dict__", {})
    params = {str(name): _plain(value) for name, value in attributes.get("best_params_", {}).items()}

    parts = [("estimator", attributes["estimator_"])] if "estimator_" in attributes else []
    if hasattr(type(estimator), "named_steps"):
        parts += attributes["steps"]
    for part_name, part in parts:
        params |= {f"{part_name}__{name}": value for name, value in tuned_params(part).items()}
    return params


def _plain(value: object) -> object:
    """A number, text, boolean or None as it is, and any other value as its text."""
    if isinstance(value, np.generic):
        value = value.item()
    return value if isinstance(value, int | float | str | None) else repr(value)
