"""Which transformers embed which columns."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd
from sklearn.base import clone

import fewlabel
from fewlabel.columns.cells import ColumnKind, is_plain, kind_of
from fewlabel.core.errors import InputError, nearest

# The public name of each kind's encoder, and its arguments where nothing may be downloaded.
DEFAULTS: dict[ColumnKind, tuple[str, list[str]]] = {
    "text": ("TextEncoder", ["ngrams"]),
    "image": ("ImageEncoder", ["hog"]),
    "molecule": ("MoleculeEncoder", []),
    "series": ("SeriesEncoder", []),
}


@dataclass(frozen=True)
class Slots:
    """The transformers that were given: for columns `by_label`, for columns `by_kind`, or for the `whole` of `X`.

    With `both_views`, a text that a pretrained model embeds is also embedded as n-grams. With `offline`, no
    default encoder downloads a model.
    """

    by_kind: Mapping[ColumnKind, Any] = field(default_factory=dict)
    by_label: Mapping[Hashable, Any] = field(default_factory=dict)
    whole: Any = None
    both_views: bool = False
    offline: bool = False

    @classmethod
    def of(cls, encoder: Any, both_views: bool = False) -> Self:
        """From the parameter `encoder`: None, a `TableEncoder`, or any transformer."""
        if encoder is not None and not hasattr(encoder, "fit_transform"):
            raise InputError(f"encoder must be a transformer, such as TextEncoder(), not {encoder!r}")
        return replace(getattr(encoder, "slots", None) or cls(whole=encoder), both_views=both_views)

    def for_whole(self, X: Any) -> list[Any]:
        """The unfitted transformers that take all of `X`. There are none if its columns are to be read one by one."""
        if self.whole is None:
            if getattr(X, "ndim", None) != 1:  # The examples of a database have none.
                return []
            column = pd.DataFrame({0: X})
            kinds = kinds_of(column)
            if kinds.get(0) == "category":
                kinds[0] = "text"
            return [encoder for _, encoder in self.for_columns(column, kinds)]
        is_table = isinstance(X, pd.DataFrame) and X.shape[1] > 1
        if is_table and getattr(self.whole, "kind", None) in kinds_of(X).values():
            return []
        return self._views(self.whole)

    def for_columns(self, frame: pd.DataFrame, kinds: dict[int, ColumnKind] | None = None) -> list[tuple[int, Any]]:
        """The position of each column to embed, with an unfitted transformer, once for each view.

        Beside other features, a column gets the encoder that needs no download, unless one was given for it.
        """
        kinds, labels = kinds_of(frame) if kinds is None else kinds, frame.columns.tolist()
        for label in set(self.by_label).difference(labels):
            raise InputError(nearest("column", label, labels))
        chosen = [j for j, label in enumerate(labels) if label in self.by_label or kinds.get(j) in DEFAULTS]
        by_kind = self.by_kind if self.whole is None else {self.whole.kind: self.whole}
        found = []
        for j in chosen:
            encoder = self.by_label[labels[j]] if labels[j] in self.by_label else by_kind.get(kinds[j])
            if encoder is None:
                name, offline = DEFAULTS[kinds[j]]
                encoder = getattr(fewlabel, name)(*offline * (self.offline or len(chosen) < len(labels)))
            found += [(j, view) for view in self._views(encoder)]
        return found

    def embeds(self, X: Any) -> bool:
        """Whether any of `X` would go to a transformer."""
        return bool(self.for_whole(X) or (isinstance(X, pd.DataFrame) and self.for_columns(X)))

    def _views(self, encoder: Any) -> list[Any]:
        has_second = self.both_views and getattr(encoder, "kind", None) == "text" and not is_ngrams(encoder)
        return [clone(encoder), *([clone(encoder).set_params(model="ngrams")] if has_second else [])]


def kinds_of(frame: pd.DataFrame) -> dict[int, ColumnKind]:
    """The kind of each column that NumPy does not hold as numbers, by position."""
    return {j: kind_of(frame.iloc[:, j]) for j, dtype in enumerate(frame.dtypes) if not is_plain(dtype)}


def is_ngrams(encoder: Any) -> bool:
    """Whether this is `TextEncoder("ngrams")`."""
    return getattr(encoder, "model", None) == "ngrams"
