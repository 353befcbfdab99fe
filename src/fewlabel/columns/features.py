"""The one check of `X`: what its columns are at `fit`, and that they are the same later."""

import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_array, validate_data

from fewlabel.columns.cells import as_codes, as_numbers, categories_of, is_plain
from fewlabel.columns.encoder_choice import Slots, kinds_of
from fewlabel.columns.outliers import bounds_of, may_be_code, without_codes
from fewlabel.core.errors import InputError, InputWarning
from fewlabel.core.learning.inputs import indexable

MIN_EMBEDDING = 32


@dataclass(frozen=True)
class Columns:
    """The features: their `names`, and the `categories` of the categorical ones by position.

    `embedders` pairs a position in `X`, or None for all of it, with the fitted transformer whose output replaces it.
    The embeddings are the `blocks`, which come last.
    `labels` are those of a frame's columns, `dates` the positions in `X` of dates, and `bounds` each feature's range.
    """

    names: list[str]
    categories: dict[int, pd.Index]
    labels: Sequence[Hashable] = ()
    dates: frozenset[int] = frozenset()
    embedders: Sequence[tuple[int | None, Any]] = ()
    blocks: Sequence[slice] = ()
    bounds: np.ndarray | None = None

    @property
    def n_categories(self) -> np.ndarray:
        """For each column its number of categories, or 0 if it is numeric."""
        counts = np.zeros(len(self.names), np.int64)
        counts[list(self.categories)] = [len(categories) for categories in self.categories.values()]
        return counts

    @property
    def n_plain(self) -> int:
        """The number of columns that are part of no embedding."""
        return self.blocks[0].start if self.blocks else len(self.names)

    def far_rows(self, values: Any) -> np.ndarray:
        """Which rows lie, in at least half of the numeric columns, more than twice the fitted range outside it."""
        if self.bounds is None:
            return np.zeros(values.shape[0], bool)
        low, high, n_needed = self._far_limits
        if sparse.issparse(values):
            is_far = (values.data < low[values.indices]) | (values.data > high[values.indices])
            n_far = np.diff(np.append(0, is_far.cumsum())[values.indptr])
        else:
            n_far = ((values < low) | (values > high)).sum(axis=1)
        return n_far >= n_needed

    @cached_property
    def _far_limits(self) -> tuple[np.ndarray, np.ndarray, float]:
        low, high = bounds = np.asarray(self.bounds)
        counts = (self.n_categories == 0) & (high > low) & np.isfinite(low) & np.isfinite(high)
        counts[self.n_plain :] = False
        low, high = np.where(counts, bounds, 0)
        with np.errstate(over="ignore"):
            reach = np.where(counts, 2 * (high - low), np.inf)
            return low - reach, high + reach, max(counts.sum() / 2, 1)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_far_limits"}


def check_features(estimator: Any, X: Any, *, reset: bool, allow_inf: bool = False, slots: Slots | None = None) -> Any:
    """Return `X` as a float array or CSR matrix: categories as codes 0, 1, …, and gaps, or codes for them, as NaN.

    With `reset` it records `columns_`, `n_features_in_` and `feature_names_in_` on the estimator. Without, the columns
    are read as they were then: matched by label, and with a category that `fit` did not see as missing.
    Texts, images, molecules and series are embedded if there are `slots`, and else are categories.
    The result may share memory with `X`, so do not write to it.
    """
    X = indexable(X) if reset else in_order(indexable(X), estimator.columns_.labels)
    if reset and slots and (encoders := slots.for_whole(X)):
        return _fit_whole(estimator, X, encoders)
    if not reset and any(j is None for j, _ in estimator.columns_.embedders):
        return _joined([encoder.transform(X) for _, encoder in estimator.columns_.embedders], estimator)
    is_frame, is_typed = isinstance(X, pd.DataFrame), not reset and _needs_typing(estimator.columns_)
    dtypes = set(X.dtypes) if is_frame else {X.dtype} if isinstance(X, np.ndarray) and X.ndim == 2 else set()
    by_column = bool(dtypes) and (is_typed or bool(slots and slots.by_label) or not all(map(is_plain, dtypes)))
    if not by_column:
        values = _as_floats(X, estimator)
    if reset or is_frame or estimator.columns_.labels or X.shape[1:] != (estimator.n_features_in_,):
        validate_data(estimator, X, reset=reset, skip_check_array=True)  # It takes longer than predicting one row.
    if reset:
        labels = X.columns.tolist() if is_frame else []
        names = list(map(str, labels)) or [f"x{j}" for j in range(estimator.n_features_in_)]
        estimator.columns_ = Columns(names, {}, labels)
    if by_column:
        frame = pd.DataFrame(X)
        if reset:
            estimator.columns_, embedded = _typed(frame, estimator.columns_, slots)
        else:
            embedded = [encoder.transform(frame.iloc[:, j]) for j, encoder in estimator.columns_.embedders]
        values = _joined([_plain_columns(frame, estimator.columns_), *map(_dense, embedded)], estimator)
    if reset and slots and _is_embedding(values, estimator.columns_):
        estimator.columns_ = replace(estimator.columns_, blocks=[slice(0, values.shape[1])])
    bounds = bounds_of(values) if reset else None
    if bounds is None or may_be_code(bounds).any():  # Otherwise no cell is a code, or infinite.
        if not allow_inf:
            _refuse_infinity(values, estimator.columns_)
        values, codes = without_codes(values, estimator.columns_.bounds)
        if reset and len(codes):
            found = f"{len(codes):,} cells hold a code such as {codes[0]:g}, far from their column's values"
            warnings.warn(f"{found}, and count as missing", InputWarning, stacklevel=1)
            bounds = bounds_of(values)
    if reset:
        estimator.columns_ = replace(estimator.columns_, bounds=bounds)
    return values


def in_order(X: Any, labels: Sequence[Hashable]) -> Any:
    """A frame whose columns have these `labels`, in their order. Anything else as it is."""
    if isinstance(X, pd.DataFrame) and X.columns.tolist() != labels and set(X.columns) == set(labels):
        return X[labels]
    return X


def _needs_typing(columns: Columns) -> bool:
    return bool(columns.categories or columns.dates or columns.embedders)


def _as_floats(X: Any, estimator: Any) -> Any:
    """As `check_array`, which takes milliseconds over a DataFrame: as long as a small tree does."""
    if isinstance(X, pd.DataFrame) and all(dtype.kind != "c" for dtype in set(X.dtypes)):
        X = X.to_numpy(np.float64)
    if type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size:
        return X
    return check_array(X, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False, estimator=estimator)


def _fit_whole(estimator: Any, X: Any, encoders: list[Any]) -> Any:
    """The output of our encoders is an embedding. That of another transformer is a table, unless it looks like one."""
    outputs = [encoder.fit_transform(X) for encoder in encoders]
    values, (names, blocks) = _joined(outputs, estimator), _named_blocks([], ["x"] * len(outputs), outputs)
    columns = Columns(names, {}, embedders=[(None, encoder) for encoder in encoders], bounds=bounds_of(values))
    is_embedding = hasattr(encoders[0], "kind") or _is_embedding(values, columns)
    estimator.columns_ = replace(columns, blocks=blocks if is_embedding else ())
    return values


def _is_embedding(values: Any, columns: Columns) -> bool:
    """Whether plain numbers were embedded before they came: many columns, mostly filled, in rows of length 1 or 0."""
    if sparse.issparse(values) or columns.blocks or columns.categories or values.shape[1] < MIN_EMBEDDING:
        return False
    lengths = np.sqrt(np.einsum("ij,ij->i", values, values))
    return bool(np.allclose(lengths[lengths != 0], 1, atol=0.01) and np.count_nonzero(values) > values.size / 4)


def _joined(parts: list[Any], estimator: Any) -> Any:
    return _as_floats(np.hstack(parts) if parts[1:] else parts[0], estimator)


def _dense(part: Any) -> np.ndarray:
    return part.toarray() if sparse.issparse(part) else np.asarray(part)


def _typed(frame: pd.DataFrame, columns: Columns, slots: Slots | None) -> tuple[Columns, list[Any]]:
    """Give each column its kind, and fit the encoders. Returns their outputs too."""
    kinds = kinds_of(frame)
    embedders = slots.for_columns(frame, kinds) if slots else []
    plain = _not_embedded(frame, embedders)
    coded = ("category", "text", "image", "molecule")
    categories = {at: categories_of(frame.iloc[:, j]) for at, j in enumerate(plain) if kinds.get(j) in coded}
    embedded = [encoder.fit_transform(frame.iloc[:, j]) for j, encoder in embedders]
    names, blocks = _named_blocks([columns.names[j] for j in plain], [columns.names[j] for j, _ in embedders], embedded)
    dates = frozenset(j for j, kind in kinds.items() if kind == "date")
    return Columns(names, categories, columns.labels, dates, embedders, blocks), embedded


def _named_blocks(names: list[str], sources: list[str], outputs: list[Any]) -> tuple[list[str], list[slice]]:
    """Each column of an embedding bears the name of its source."""
    blocks = []
    for source, output in zip(sources, outputs, strict=True):
        blocks.append(slice(len(names), len(names) + output.shape[1]))
        names = names + [source] * output.shape[1]
    return names, blocks


def _not_embedded(frame: pd.DataFrame, embedders: Sequence[tuple[int | None, Any]]) -> list[int]:
    return sorted(set(range(frame.shape[1])).difference(j for j, _ in embedders))


def _plain_columns(frame: pd.DataFrame, columns: Columns) -> np.ndarray:
    plain, dtypes = _not_embedded(frame, columns.embedders), frame.dtypes.tolist()
    ready = [at for at, j in enumerate(plain) if is_plain(dtypes[j]) and at not in columns.categories]
    ready = [at for at in ready if plain[at] not in columns.dates]
    values, faults = np.empty((len(frame), len(plain))), []
    values[:, ready] = frame.iloc[:, [plain[at] for at in ready]].to_numpy(np.float64)
    for at in sorted(set(range(len(plain))).difference(ready)):
        column, kind = frame.iloc[:, plain[at]], "date" if plain[at] in columns.dates else "number"
        try:
            is_coded = at in columns.categories
            values[:, at] = as_codes(column, columns.categories[at]) if is_coded else as_numbers(column, kind)  # type: ignore[arg-type]
        except ValueError as error:
            faults.append(f"column {columns.names[at]!r} is read as {kind}s, but: {str(error).splitlines()[0]}")
    if faults:
        raise InputError("; ".join(faults))
    return values


def _refuse_infinity(values: Any, columns: Columns) -> None:
    infinite = np.isinf(values.data if sparse.issparse(values) else values)
    if infinite.any():
        at = np.unique(values.indices[infinite]) if sparse.issparse(values) else np.flatnonzero(infinite.any(axis=0))
        named = ", ".join(repr(columns.names[j]) for j in at[:10])
        raise InputError(f"column {named} of X contains infinity; use NaN for a missing value")
