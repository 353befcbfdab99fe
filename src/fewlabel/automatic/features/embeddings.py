"""The feature sets of a table's embeddings: of texts, images, molecules and series."""

import numpy as np

from fewlabel.automatic import defaults
from fewlabel.automatic.features.rows import FeatureSet, Rows
from fewlabel.columns.encoder_choice import is_ngrams
from fewlabel.columns.features import Columns
from fewlabel.columns.refitting import learns_from_rows
from fewlabel.core.typing import Matrix

# An embedding that varies less is constant but for rounding.
MIN_SPREAD = 1e-9


class Block(FeatureSet):
    """One embedding as its encoder gave it."""

    def __init__(self, block: slice, has_learnt_encoder: bool) -> None:
        self.block = block
        self.has_learnt_encoder = has_learnt_encoder

    def encode(self, rows: Rows) -> np.ndarray:
        """Cut the embedding out of the rows."""
        return rows.values[:, self.block]


class Declared(FeatureSet):
    """All checked values, for an estimator that reads the feature sets that their encoders declare."""

    def __init__(self, columns: Columns) -> None:
        self.table_columns = columns
        self.has_learnt_encoder = any(learns_from_rows(encoder) for _, encoder in columns.embedders)

    def encode(self, rows: Rows) -> Matrix:
        """Leave the rows as they are."""
        return rows.values

    def columns(self, n_features: int) -> Columns:
        """The table's own description."""
        return self.table_columns


class Joined(FeatureSet):
    """Several `parts` side by side, in rows of about length 1.

    Each part is centred on `rows`, and varies as much as its weight says.
    """

    def __init__(self, rows: Rows, parts: dict[FeatureSet, float]) -> None:
        self.parts = list(parts)
        self.has_learnt_encoder = any(part.has_learnt_encoder for part in parts)

        features = [np.asarray(rows.encoded(part)) for part in parts]
        self.means = [part.mean(axis=0) for part in features]
        spreads = np.sqrt([part.var(axis=0).sum() for part in features])
        weights = np.array(list(parts.values()))
        self.factors = weights / np.linalg.norm(weights) / np.where(spreads > MIN_SPREAD, spreads, 1)

    def encode(self, rows: Rows) -> np.ndarray:
        """Centre, scale and join the parts."""
        scaled = zip(self.parts, self.means, self.factors, strict=True)
        return np.hstack([(rows.encoded(part) - mean) * factor for part, mean, factor in scaled])

    def columns(self, n_features: int) -> Columns:
        """Each part is a block, for an estimator that weighs them itself."""
        ends = np.cumsum([len(mean) for mean in self.means]).tolist()
        return Columns([""] * n_features, {}, blocks=list(map(slice, [0, *ends], ends)))


def joined_embeddings(rows: Rows, columns: Columns, z_scores: FeatureSet | None) -> dict[str, Joined]:
    """A table's embeddings by name, the widest first.

    They are all columns, if there are also plain ones as `z_scores`; all embeddings; and n-grams and the others apart.
    """
    encoders = [encoder for _, encoder in columns.embedders] or [None]
    ngrams: dict[FeatureSet, float] = {}
    others: dict[FeatureSet, float] = {}
    for block, encoder in zip(columns.blocks, encoders, strict=False):
        parts = ngrams if is_ngrams(encoder) else others
        parts[Block(block, encoder is not None and learns_from_rows(encoder))] = 1.0

    if ngrams and others:
        both = others | dict.fromkeys(ngrams, defaults.NGRAM_WEIGHT)
        by_name = {"embedding and n-grams": both, "embedding": others, "n-grams": ngrams}
    elif ngrams or others:
        both = ngrams or others
        by_name = {"n-grams" if ngrams else "embedding": both}
    else:
        return {}

    if z_scores is not None:
        by_name = {"all columns": both | {z_scores: 1.0}} | by_name
    return {name: Joined(rows, parts) for name, parts in by_name.items()}
