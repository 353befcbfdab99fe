"""Check ids and the keys that refer to them, for databases and networks alike.

Ids are a Series, or a DataFrame where several columns make one id. An error names a row by its index label, which
for a table from a file is its number there.
"""

from typing import TypeAlias

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError

Keys: TypeAlias = pd.Series | pd.DataFrame


def check_ids(ids: Keys, table: str) -> None:
    """Refuse an id that is missing or given twice.

    >>> check_ids(pd.Series(["a", "b", "a"], name="id"), "users")
    Traceback (most recent call last):
    fewlabel.core.errors.InputError: table 'users', row 2: id 'a' is already that of row 0
    """
    frame = pd.DataFrame(ids)
    is_missing = frame.isna().any(axis=1).to_numpy()
    if is_missing.any():
        raise InputError(f"table {table!r}, row {frame.index[is_missing.argmax()]}: its {_key_name(frame)} is missing")

    written = _comparable(frame, by_text=not _are_numbers(frame))
    is_repeat = written.duplicated()
    if is_repeat.any():
        row = int(is_repeat.argmax())
        first = written.get_indexer_for(written[[row]]).min()
        raise InputError(f"{_describe_key(frame, table, row)} is already that of row {frame.index[first]}")


def find_rows(keys: Keys, table: str, ids: Keys, parent: str, *, allow_dangling: bool = False) -> np.ndarray:
    """For each key of `table`, the position of its row among the checked `ids` of `parent`, or -1 if it is missing.

    The number 7 and the texts "7", "7.0" and " 7" are the same id. An unknown key is refused, unless allowed.

    >>> find_rows(pd.Series([7.0, None, 5.0]), "ratings", pd.Series(["5", "7"]), "users").tolist()
    [1, -1, 0]
    """
    frame = pd.DataFrame(keys)
    parents = pd.DataFrame(ids)
    given = frame.notna().all(axis=1).to_numpy()
    by_text = not (_are_numbers(frame) and _are_numbers(parents))
    rows = np.full(len(frame), -1)
    rows[given] = _comparable(parents, by_text).get_indexer(_comparable(frame[given], by_text))

    dangling = given & (rows < 0)
    if not allow_dangling and dangling.any():
        where = _describe_key(frame, table, int(dangling.argmax()))
        raise InputError(f"{where} is not in table {parent!r} ({dangling.sum():,} such in all)")
    return rows


def distinct_ids(keys: pd.Series) -> pd.Series:
    """The first of each group of keys that name the same id, for items that have no table of their own.

    >>> distinct_ids(pd.Series([7, "7", None, "a"])).tolist()
    [7, 'a']
    """
    keys = keys.dropna()
    frame = pd.DataFrame(keys)
    return keys[~_comparable(frame, by_text=not _are_numbers(frame)).duplicated()]


def as_text(values: pd.Series | pd.Index) -> pd.Index:
    """Convert values, none of them missing, to the text by which ids are compared: trimmed, and with 7.0 as 7."""
    codes, distinct = pd.factorize(values)
    # A column of whole numbers with a gap is saved as floats.
    texts = pd.Index(distinct).astype("str").str.strip().str.normalize("NFC")
    return texts.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)[codes]


def _are_numbers(frame: pd.DataFrame) -> bool:
    return all(dtype.kind in "iuf" for dtype in frame.dtypes)


def _comparable(frame: pd.DataFrame, by_text: bool) -> pd.Index:
    """The keys as an index, in which the same id is the same value."""
    columns = [as_text(column) if by_text else pd.Index(column.to_numpy()) for _, column in frame.items()]
    return columns[0] if len(columns) == 1 else pd.MultiIndex.from_arrays(columns)


def _key_name(frame: pd.DataFrame) -> str:
    return ", ".join(name if isinstance(name, str) else "id" for name in frame.columns)


def _describe_key(frame: pd.DataFrame, table: str, row: int) -> str:
    value = ", ".join(repr(column.iloc[[row]].tolist()[0]) for _, column in frame.items())
    return f"table {table!r}, row {frame.index[row]}: {_key_name(frame)} {value}"
