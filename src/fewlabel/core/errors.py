"""Errors and warnings whose message is meant for the user."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from difflib import get_close_matches

# How messages name an option, and the value to give it. The command line sets this to its flags.
OPTION_STYLE: ContextVar[Callable[[str, object], str]] = ContextVar(
    "option_style", default=lambda name, value: f"`{name}`" if value is None else f"`{name}: {str(value).lower()}`"
)


class InputError(ValueError):
    """The user's data or settings cannot be used. The message names the cause.

    Examples
    --------
    >>> from fewlabel import KNeighborsClassifier
    >>> try:
    ...     KNeighborsClassifier().fit([[0], [1], [2]], ["a", "b"])
    ... except InputError as error:
    ...     print(error)
    X has 3 rows but y has 2; an unlabelled row needs a NaN
    """


class NotApplicable(InputError):
    """A method declines sound data that is not of its kind. A study records the reason, and no failure.

    Examples
    --------
    >>> from fewlabel import MinCut
    >>> try:
    ...     MinCut().fit([[0], [1], [2]], ["a", "b", "c"])
    ... except NotApplicable as error:
    ...     print(error)
    Only binary classification is supported by MinCut; y has more than two classes
    """


class InputWarning(UserWarning):
    """The data can be used, but some answers deserve less trust than they seem to. The message counts them.

    Examples
    --------
    >>> import warnings
    >>> from fewlabel import KNeighborsClassifier
    >>> model = KNeighborsClassifier().fit([[0], [1], [2], [3]], ["a", "a", "b", "b"])
    >>> with warnings.catch_warnings(record=True, action="always", category=InputWarning) as caught:
    ...     _ = model.predict([[1], [1000]])
    >>> print(caught[0].message)
    1 of 2 rows lie far outside the training data, so their answers are guesses
    """


class OneClassWarning(InputWarning):
    """All labels of a target are of one class."""


def option(name: str, value: object = None) -> str:
    """An option as the reader of a message would write it."""
    return OPTION_STYLE.get()(name, value)


def nearest(what: str, name: object, valid: Iterable[object]) -> str:
    """Say that `name` is unknown, and which valid name is closest.

    >>> nearest("dataset", "Iriss", ["iris", "wine"])
    "unknown dataset 'Iriss'; did you mean 'iris'?"
    """
    by_folded = {str(option).casefold(): option for option in valid}
    closest = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0)
    return f"unknown {what} {name!r}" + (f"; did you mean {by_folded[closest[0]]!r}?" if closest else "")
