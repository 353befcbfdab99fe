"""The semi-supervised learner for embeddings, and its supervised twin, the linear probe."""

from collections.abc import Iterator
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field
from scipy import sparse

from fewlabel.core.learning.memory import check_memory
from fewlabel.core.learning.params import Count, Fraction
from fewlabel.core.learning.targets import Targets
from fewlabel.methods.base import Classifier, Learner, Regressor
from fewlabel.methods.embedding.models import ROUNDS, LinearProbe, semi_supervised
from fewlabel.methods.embedding.smoothing import N_NEIGHBORS, SMOOTHING, SmoothedEmbedding
from fewlabel.methods.graph.neighbors import by_known_rows

MAX_UNLABELED = 20_000
BATCH_CELLS = 2**21
# The rows, their smoothed forms and the copies that are made on the way.
BYTES_PER_CELL = 48


class _OnEmbedding(Learner):
    _many_targets = True
    encoder: Any

    def _fit_rows(self, values: Any) -> np.ndarray:
        """An embedding keeps its shape. Other columns are scaled, and all get one unit."""
        n, d = values.shape
        what = f"{n:,} rows of {d:,} dense columns"
        check_memory(
            BYTES_PER_CELL * (n + min(n, d)) * d, what, "reduce the columns, as TextEncoder or TruncatedSVD do"
        )
        self.encoder_, self.unit_ = self._fit_encoder(values, "range"), 1.0
        rows = self._rows(values)
        self.unit_ = np.sqrt(np.square(rows).sum(axis=1).mean()) or 1.0
        return rows / self.unit_

    def _rows(self, values: Any) -> np.ndarray:
        rows = self.encoder_.encode(values)
        return (rows.toarray() if sparse.issparse(rows) else rows) / self.unit_

    def _parts(self, targets: Targets) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each model: its score columns, the rows that know them, and their labels."""
        for columns, known, labels in by_known_rows(targets):
            owners = np.searchsorted([block.stop for block in self.outputs_.blocks], columns, "right")
            for owner in np.unique(owners) if self.outputs_.kind == "classes" else [None]:
                own = slice(None) if owner is None else owners == owner
                yield columns[own], np.flatnonzero(known), labels[:, own]

    def _scores(self, values: Any) -> np.ndarray:
        scores = np.empty((values.shape[0], self.outputs_.width))
        size = BATCH_CELLS // max(len(self.encoder_.origins_), self.outputs_.width) + 1
        for start in range(0, len(scores), size):
            inputs = self._inputs(self._rows(values[start : start + size]))
            for columns, model in self.models_:
                scores[start : start + size, columns] = model(*inputs)
        return self.outputs_.under_parents(scores)

    def _inputs(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        return (rows,)


class _LinearProbe(_OnEmbedding):
    def __init__(self, *, encoder: Any = None, unlabeled: Any = None) -> None:
        self.encoder = encoder
        self.unlabeled = unlabeled

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the labelled rows. Only the encoder sees the others."""
        values, targets = self._check_fit(X, y)
        rows = self._fit_rows(values[targets.labeled])
        parts = self._parts(Targets(targets.values[targets.labeled], targets.outputs))
        self.models_ = [(at, LinearProbe(rows[known], labels, self.outputs_.kind)) for at, known, labels in parts]
        return self


class LinearProbeClassifier(_LinearProbe, Classifier):
    """Logistic regression with C = 100 on rows of length 1: the supervised twin of `EmbeddingClassifier`.

    A label set gets ridge regression.

    Parameters
    ----------
    encoder : transformer, default=None
        Embeds `X`, as `TextEncoder()` does. By default a `TableEncoder`, which knows a frame's texts, paths of images,
        molecules and series, and takes a list of them too.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,), or a list of them
        The classes of each target, or the labels of a label set.

    Examples
    --------
    >>> LinearProbeClassifier().fit([[0, 1], [0.1, 1], [1, 0]], ["a", None, "b"]).predict([[1, 0.2]]).tolist()
    ['b']
    """


class LinearProbeRegressor(_LinearProbe, Regressor):
    """Ridge regression with its penalty by leave-one-out: the supervised twin of `EmbeddingRegressor`.

    Parameters
    ----------
    encoder : transformer, default=None
        Embeds `X`, as `TextEncoder()` does. By default a `TableEncoder`, which knows a frame's texts, paths of images,
        molecules and series, and takes a list of them too.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.

    Attributes
    ----------
    n_features_in_ : int
        The number of columns of `X`.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [4]], [0.0, 2.0, None, 6.0, 8.0]
    >>> LinearProbeRegressor().fit(X, y).predict([[2]]).round(1).tolist()
    [4.0]
    """


class _Embedding(_OnEmbedding):
    n_neighbors: int
    smoothing: float

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from all labelled rows and up to 20,000 others, spread evenly. `transduction_` predicts every row."""
        values, targets = self._check_fit(X, y)
        others = np.flatnonzero(~targets.labeled)
        used = np.union1d(np.flatnonzero(targets.labeled), others[:: len(others) // (MAX_UNLABELED + 1) + 1])
        self.space_ = SmoothedEmbedding(self._fit_rows(values[used]), self.n_neighbors, self.smoothing)
        kind, rounds = self.outputs_.kind, getattr(self, "rounds", 0)
        self.models_ = [
            (columns, semi_supervised(self.space_, known, labels, kind, rounds))
            for columns, known, labels in self._parts(Targets(targets.values[used], targets.outputs))
        ]
        truth = targets.as_scores()
        self.label_distributions_ = np.where(np.isnan(truth), self._scores(values), truth)
        self.transduction_ = self.outputs_.decode(self.label_distributions_)
        return self

    def _inputs(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        return self.space_.place(rows, self.space_.links(rows))


class EmbeddingClassifier(_Embedding, Classifier):
    """A semi-supervised classifier for the embeddings of texts, images, molecules or series. The design is ours.

    1. Each row moves towards its nearest neighbours, which takes out what is peculiar to it.
    2. A ridge regression learns the labels from the moved rows.
    3. Its guesses for all rows are scaled to the estimated share of each class, so that no class swallows another, and
       a second regression learns them from the rows as they were. This self-training is repeated.

    A new row is placed among its neighbours, and gets the sum of both models. Label sets stop after step 2.

    Parameters
    ----------
    encoder : transformer, default=None
        Embeds `X`, as `TextEncoder()` does. By default a `TableEncoder`, which knows a frame's texts, paths of images,
        molecules and series, and takes a list of them too.
    n_neighbors : int, default=15
        The links of a row.
    smoothing : float, default=0.7
        The neighbours' share in each of the four steps that move a row.
    rounds : int, default=3
        The rounds of self-training.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,), or a list of them
        The classes of each target, or the labels of a label set.
    transduction_ : ndarray of shape (n_rows,) or (n_rows, n_targets)
        The prediction for each training row.
    label_distributions_ : ndarray of shape (n_rows, n_outputs)
        Their probabilities, with the classes of several targets side by side.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> X, digit = load_digits(return_X_y=True)
    >>> y = np.where(np.arange(600) < 30, digit[:600], np.nan)
    >>> EmbeddingClassifier().fit(X[:600], y).score(X[:600], digit[:600]) > 0.8
    True
    """

    def __init__(
        self,
        *,
        encoder: Any = None,
        n_neighbors: Count = N_NEIGHBORS,
        smoothing: Fraction = SMOOTHING,
        rounds: Annotated[int, Field(ge=0)] = ROUNDS,
        unlabeled: Any = None,
    ) -> None:
        self.encoder = encoder
        self.n_neighbors = n_neighbors
        self.smoothing = smoothing
        self.rounds = rounds
        self.unlabeled = unlabeled


class EmbeddingRegressor(_Embedding, Regressor):
    """The first two steps of `EmbeddingClassifier`, for one or several numbers, with the penalty by leave-one-out.

    It sees only a row's direction from the mean row, so it suits embeddings, and not a table of a few columns.

    Parameters
    ----------
    encoder : transformer, default=None
        Embeds `X`, as `TextEncoder()` does. By default a `TableEncoder`, which knows a frame's texts, paths of images,
        molecules and series, and takes a list of them too.
    n_neighbors : int, default=15
        The links of a row.
    smoothing : float, default=0.7
        The neighbours' share in each of the four steps that move a row.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.

    Attributes
    ----------
    transduction_ : ndarray of shape (n_rows,) or (n_rows, n_targets)
        The prediction for each training row.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 8))
    >>> X /= np.linalg.norm(X, axis=1, keepdims=True)
    >>> y = np.where(np.arange(200) < 40, X[:, 0], np.nan)
    >>> EmbeddingRegressor().fit(X, y).score(X, X[:, 0]) > 0.8
    True
    """

    def __init__(
        self,
        *,
        encoder: Any = None,
        n_neighbors: Count = N_NEIGHBORS,
        smoothing: Fraction = SMOOTHING,
        unlabeled: Any = None,
    ) -> None:
        self.encoder = encoder
        self.n_neighbors = n_neighbors
        self.smoothing = smoothing
        self.unlabeled = unlabeled
