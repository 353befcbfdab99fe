"""Which transformers embed which columns."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd
from sklearn.base import clone

from fewlabel.columns.frames import FrameParser, implied_decimal, is_plain
from fewlabel.columns.types import Category, ColumnType, Image, Molecule, Series, Text
from fewlabel.columns.vectorizers import reading_columns, takes_texts
from fewlabel.core.errors import InputError, nearest
from fewlabel.core.typing import MatrixLike, Transformer

# The names of the column types that need an encoder, each of which is also a parameter of `TableEncoder`.
ENCODED_TYPES = (Text.name, Image.name, Molecule.name, Series.name)
# The types whose default encoder is a pretrained model, which is downloaded.
_PRETRAINED_TYPES = (Text, Image)


@dataclass(frozen=True)
class ColumnEncoders:
    """The transformers that a user gave: for columns `by_label`, for columns `by_type`, or one for all of `X`.

    With `all_feature_sets`, a column gives every feature set that its encoder declares, and not only the embedding.
    With `embeddings_only`, those that are no embedding are left out. With `offline`, no default encoder
    downloads a model.
    """

    by_type: Mapping[str, Transformer] = field(default_factory=dict)
    by_label: Mapping[Any, Transformer] = field(default_factory=dict)
    transformer: Transformer | None = None
    all_feature_sets: bool = False
    embeddings_only: bool = False
    offline: bool = False

    @classmethod
    def of(cls, encoder: Transformer | None, all_feature_sets: bool = False) -> Self:
        """From an estimator's parameter `encoder`: None, a `TableEncoder`, or any transformer."""
        if encoder is not None and not hasattr(encoder, "fit_transform"):
            raise InputError(f"encoder must be a transformer, such as TextEncoder(), not {encoder!r}")
        given = getattr(encoder, "column_encoders", None) or cls(transformer=encoder)
        return replace(given, all_feature_sets=all_feature_sets)

    def for_all_of(self, X: MatrixLike) -> list[Transformer]:
        """The unfitted transformers that take all of `X`, or an empty list if its columns are read one by one."""
        if self.transformer is not None:
            # An encoder of one column, given a whole table, is meant for the columns of its type.
            is_table = isinstance(X, pd.DataFrame) and X.shape[1] > 1
            encoded_type = _type_taken_by(self.transformer)
            if is_table and encoded_type and any(found.name == encoded_type for found in _types_of(X).values()):
                return []
            return self._copies(self.transformer)

        if getattr(X, "ndim", None) != 1:  # The examples of a database have no `ndim`.
            return []
        frame = X.to_frame() if isinstance(X, pd.Series) else pd.DataFrame({0: X})
        types = _types_of(frame)
        if isinstance(types.get(0), Category):  # A bare list of strings is always text.
            types[0] = Text()
        return [encoder for _, encoder in self.for_columns([0], types)]

    def for_columns(self, labels: Sequence[Hashable], types: Mapping[int, ColumnType]) -> list[tuple[int, Transformer]]:
        """The position of each column to embed, with an unfitted transformer, once for each of its transformers.

        `labels` are those of all columns, and `types` leaves out those of plain numbers.
        """
        unknown = [label for label in self.by_label if label not in labels]
        if unknown:
            raise InputError(nearest("column", unknown[0], labels))

        by_type = self.by_type
        if self.transformer is not None:
            by_type = {_type_taken_by(self.transformer): self.transformer}
        n_pretrained = sum(isinstance(column_type, _PRETRAINED_TYPES) for column_type in types.values())
        offline = self.offline or n_pretrained < len(labels)

        chosen = []
        for position, label in enumerate(labels):
            encoder = self.by_label.get(label)
            column_type = types.get(position)
            if encoder is None and column_type is not None and column_type.needs_encoder:
                encoder = by_type.get(column_type.name)
                if encoder is None:
                    encoder = default_encoder(column_type, offline)
            if encoder is not None:
                chosen += [(position, copy) for copy in self._copies(encoder)]
        return chosen

    def embeds(self, X: MatrixLike) -> bool:
        """Whether any of `X` would go to a transformer."""
        return bool(self.chosen_for(X))

    def chosen_for(self, X: MatrixLike) -> list[Transformer]:
        """The unfitted transformers that `X` or its columns would go to."""
        transformers = self.for_all_of(X)
        if transformers or not isinstance(X, pd.DataFrame):
            return transformers
        return [encoder for _, encoder in self.for_columns(X.columns.tolist(), _types_of(X))]

    def _copies(self, encoder: Transformer) -> list[Transformer]:
        """An unfitted copy of an encoder, or the encoders that give all its feature sets."""
        if not self.all_feature_sets or not is_column_encoder(encoder):
            return [reading_columns(clone(encoder))]
        widened, *companions = encoder.with_all_feature_sets()
        return [clone(encoder) if self.embeddings_only else widened, *companions]


def default_encoder(column_type: ColumnType, offline: bool) -> Transformer:
    """The encoder of a type of column. With `offline`, it is one that needs no download."""
    # Each import is slow, and most tables need none.
    if isinstance(column_type, Text):
        from fewlabel.encoders.text import TextEncoder

        return TextEncoder("ngrams") if offline else TextEncoder()
    if isinstance(column_type, Image):
        from fewlabel.encoders.image import ImageEncoder

        return ImageEncoder("hog") if offline else ImageEncoder()
    if isinstance(column_type, Molecule):
        from fewlabel.encoders.molecule import MoleculeEncoder

        return MoleculeEncoder()
    from fewlabel.encoders.series import SeriesEncoder

    return SeriesEncoder()


def is_ngrams(encoder: Transformer | None) -> bool:
    """Whether this is `TextEncoder("ngrams")`."""
    return getattr(encoder, "model", None) == "ngrams"


def is_column_encoder(encoder: Transformer) -> bool:
    """Whether this is one of our encoders of a single column, whose output is an embedding."""
    return bool(_encoded_type(encoder))


def _encoded_type(encoder: Transformer) -> str:
    """The name of the column type that one of our encoders takes. It is empty for any other transformer."""
    return getattr(encoder, "column_type", "")


def _type_taken_by(encoder: Transformer) -> str:
    """The name of the column type that one of our encoders, or a text vectoriser, takes. It is empty for any other."""
    return Text.name if takes_texts(encoder) else _encoded_type(encoder)


def _types_of(frame: pd.DataFrame) -> dict[int, ColumnType]:
    positions = [position for position, dtype in enumerate(frame.dtypes) if not is_plain(dtype)]
    if not positions:
        return {}
    return FrameParser(frame, positions, implied_decimal(frame)).infer_types()
