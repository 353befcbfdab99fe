"""The words that stand for a missing value, in files, in frames and in `y` alike."""

from collections.abc import Collection

# All are in lower case. First, what NumPy and pandas make of a missing value when they turn it into text.
BLANK = frozenset({"", "nan", "<na>", "nat"})
# These mean "missing" in any column. Nat is also a name.
NO_VALUE = (BLANK - {"nat"}) | {"?", "na", "n/a", "#n/a", "null"}
# These do so only where numbers or dates belong.
NO_NUMBER = NO_VALUE | {"none", "nat", "."}
# The one spelling of a gap's word that is a value, since no program writes a gap so.
SODIUM = "Na"


def is_gap(text: str, words: Collection[str] = NO_VALUE) -> bool:
    """Whether a text is one of the `words` for a missing value.

    >>> [is_gap(text) for text in ("N/A", "NA", "Na", "none")]
    [True, True, False, False]
    """
    return text.casefold() in words and text != SODIUM


def na_may_be_a_class(classes: Collection[str]) -> bool:
    """Whether `NA` looks like the other classes, as North America does beside `EU` and `AS`."""
    return bool(classes) and all(len(name) == 2 and name.isupper() for name in classes)
