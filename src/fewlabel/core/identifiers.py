"""Recognise columns that only tell rows apart, by their names and by their values."""

import re

import numpy as np
import pandas as pd

# The end of `id`, `film_id`, `Film ID` and `filmId`, but not of `acid`.
ID_ENDING = re.compile(r"(^|[\W_])(?i:id)$|(?<=[a-z])I[dD]$")
# With fewer rows, a measurement's values may all differ by chance.
MIN_ROWS = 20
MIN_DISTINCT_SHARE = 0.9
# Words in the names that people, pandas and R give to a column of row numbers.
_COUNTER_WORDS = {"id", "index", "rownames", "unnamed"}
_UNNAMED_FIRST_COLUMN = "column 1"


def plain_name(name: object) -> str:
    """Reduce a column's name to lower-case letters and digits, so that `Worker ID` equals `worker_id`."""
    return "".join(filter(str.isalnum, str(name).casefold()))


def is_id_name(name: str) -> bool:
    """Whether a column is named as a key.

    >>> [is_id_name(name) for name in ("ID", "film_id", "filmId", "acid")]
    [True, True, True, False]
    """
    return ID_ENDING.search(name) is not None


def is_identifier(name: str, values: np.ndarray | pd.Categorical) -> bool:
    """Whether a column only tells rows apart: names, codes, or whole numbers that count rows or are named as ids."""
    known = values[~pd.isna(values)]
    if len(known) < MIN_ROWS:
        return False
    are_numbers = known.dtype == float
    if are_numbers and (known[0] % 1 or (known % 1).any()):  # The first value settles most columns at no cost.
        return False

    n_distinct = len(pd.unique(known))
    if n_distinct < MIN_DISTINCT_SHARE * len(known):
        return False
    if not are_numbers:
        return True

    # An unnamed first column is the index that pandas or R saved, which a shuffle or a filter leaves out of step.
    is_saved_index = name == _UNNAMED_FIRST_COLUMN and n_distinct == len(known)
    is_counter = bool((np.diff(np.sort(known)) == 1).all())
    words = re.findall(r"[^\W\d_]+", name.replace("ID", " id").casefold())
    return is_saved_index or is_counter or is_id_name(name) or not _COUNTER_WORDS.isdisjoint(words)
