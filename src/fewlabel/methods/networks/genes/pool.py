"""A pool of base methods that score regulatory links: measures of co-expression, crossed with scoring schemes."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata
from sklearn.covariance import ledoit_wolf

from fewlabel.core.errors import InputError, NotApplicable
from fewlabel.core.learning.inputs import aligned
from fewlabel.core.types.genes import check_expression, find_measured

MAX_GENES = 2000
_KENDALL_LAGS = 128  # Samples that each sample is compared with. Up to 257 samples, that is every pair.
_MRNET_STEPS = 100
_CACHED_TARGETS = 32
_FIRST_DETOURS = 32
_MAX_BINS = 10  # Time grows with their square.


def base_scores(expression: Any, regulators: Any = None, series: Any = None) -> pd.DataFrame:
    """Score every ordered pair of genes by each base method; higher means more likely linked.

    `expression` is samples × genes. `regulators` lists the genes that may be the source of a link. `series` gives
    each sample's time series, with the rows of one series in order of time; it adds lagged correlation, the only
    measure that tells the direction of a link. The result has a row for each (regulator, target) and a column for
    each method.

    >>> scores = base_scores(np.random.default_rng(0).normal(size=(30, 5)))
    >>> scores.shape, scores.columns[1]
    ((20, 32), 'Pearson, CLR')
    """
    frame = check_expression(expression)
    genes = frame.columns
    if len(genes) > MAX_GENES:
        raise NotApplicable(f"{len(genes):,} genes are past the limit of {MAX_GENES:,}; keep those that vary most")
    is_candidate = ~np.eye(len(genes), dtype=bool)
    if regulators is not None:
        names = pd.DataFrame({"gene": [regulators] if np.isscalar(regulators) else list(regulators)})
        listed = find_measured("regulators", names, genes)["gene"]
        is_candidate[np.setdiff1d(np.arange(len(genes)), listed)] = False
    # A gene that never varies is evidence for nothing, and would otherwise lie close to every other such gene.
    varies = (frame.max() > frame.min()).to_numpy()
    if varies.sum() < 3:
        raise InputError("fewer than three genes vary between the samples")
    X = frame.loc[:, varies]
    if ((X % 1 == 0) & (X >= 0) | X.isna()).all(axis=None):
        X = np.log1p(X)  # Counts are so skewed that a few samples would decide each correlation and bin.
    X = ((X - X.mean()) / X.std(ddof=0)).fillna(0).to_numpy()
    scores, full = {}, np.zeros(is_candidate.shape, np.float32)
    for name, matrix in _pool(X, aligned(series, frame, "series")):
        full[np.ix_(varies, varies)] = matrix
        scores[name] = full[is_candidate]
    pairs = pd.MultiIndex(levels=[genes, genes], codes=np.nonzero(is_candidate), names=["regulator", "target"])
    return pd.DataFrame(scores, index=pairs, copy=False)


def _pool(X: np.ndarray, series: Any) -> Iterator[tuple[str, np.ndarray]]:
    for measure, similarity in MEASURES.items():
        S = similarity(X).astype(np.float32)
        np.fill_diagonal(S, 0)
        yield measure, S
        yield from ((f"{measure}, {name}", scheme(S)) for name, scheme in SCHEMES.items())
    if series is not None:
        for measure, S in lagged(X, series).items():
            np.fill_diagonal(S, 0)
            yield from ((measure, S), (f"{measure}, CLR", clr(S)))


def pearson(X: np.ndarray) -> np.ndarray:
    """The absolute correlation of each two columns."""
    return np.abs(np.corrcoef(X, rowvar=False))


def kendall(X: np.ndarray) -> np.ndarray:
    """Kendall's absolute τ-b: the cosine of the signs of the differences between samples."""
    n, agreement = len(X), np.zeros((X.shape[1], X.shape[1]))
    for lag in np.unique(np.linspace(1, n // 2, _KENDALL_LAGS).round().astype(int)):
        signs = np.sign(X - np.roll(X, lag, axis=0)).astype(np.float32)
        agreement += signs.T @ signs / (2 if 2 * lag == n else 1)  # Half-way round, each pair comes twice.
    lengths = np.sqrt(np.diag(agreement).clip(1e-12))
    return np.abs(agreement) / np.outer(lengths, lengths)


def mutual_information(X: np.ndarray) -> np.ndarray:
    """In nats, after cutting each column into ∛samples bins of equal width, at most 10."""
    n_bins = min(max(2, round(len(X) ** (1 / 3))), _MAX_BINS)
    bins = np.minimum((X - X.min(axis=0)) / np.ptp(X, axis=0) * n_bins, n_bins - 1).astype(int)
    masks = [(bins == k).astype(np.float32) for k in range(n_bins)]
    joint = sum((p := a.T @ b / len(X)) * np.log(p + 1e-30) for a in masks for b in masks)
    entropy = -np.diag(joint)
    return np.maximum(entropy[:, None] + entropy + joint, 0)


def partial_correlation(X: np.ndarray) -> np.ndarray:
    """The absolute correlation of two columns given all others, from Ledoit and Wolf's shrunk covariance."""
    precision = np.linalg.pinv(ledoit_wolf(X)[0], hermitian=True)
    scale = np.sqrt(np.diag(precision))
    return np.abs(precision) / np.outer(scale, scale)


def closeness(X: np.ndarray, metric: str) -> np.ndarray:
    """The largest distance between two columns, less their own."""
    distances = squareform(pdist(X.T, metric))
    return distances.max() - distances


def lagged(X: np.ndarray, series: Any) -> dict[str, np.ndarray]:
    """The correlation of a regulator with its target one step later, and the same given the target's present level."""
    series = pd.Series(np.asarray(series))
    if len(series) != len(X):
        raise InputError(f"series has {len(series)} entries, but there are {len(X)} samples")
    following = pd.Series(range(len(X))).groupby(series).shift(-1).dropna()
    if len(following) < 3:
        raise InputError("series must give the same name to the samples of one time series; too few follow another")
    now, then = (_unit_columns(X[rows]) for rows in (following.index, following.to_numpy(int)))
    across, within = now.T @ then, now.T @ now
    own = np.diag(across)
    partial = (across - within * own) / np.sqrt(((1 - within**2) * (1 - own**2)).clip(1e-12))
    return {"lagged correlation": np.abs(across), "lagged partial correlation": np.abs(partial)}


def _unit_columns(X: np.ndarray) -> np.ndarray:
    centred = X - X.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=0).clip(1e-12)


def clr(S: np.ndarray) -> np.ndarray:
    """√(z_i² + z_j²), where z is the positive part of the z-score of S_ij within its row and within its column."""
    others = ~np.eye(len(S), dtype=bool)

    def z(axis: int) -> np.ndarray:
        mean, sd = (moment(S, axis=axis, where=others, keepdims=True) for moment in (np.mean, np.std))
        return np.maximum(S - mean, 0) / sd.clip(1e-12)

    return np.hypot(z(0), z(1))


def aracne(S: np.ndarray) -> np.ndarray:
    """S without the weakest link of each triangle."""
    kept, inward = np.zeros_like(S), S.T.copy()
    for source, row in enumerate(S):
        # Detours through the source's closest genes rule out most links, which spares them the full search.
        closest = np.argsort(row)[-_FIRST_DETOURS:]
        left = np.flatnonzero(np.minimum(row[closest, None], S[closest]).max(axis=0) <= row)
        left = left[np.minimum(row, inward[left]).max(axis=1) <= row[left]]
        kept[source, left] = row[left]
    return kept


def mrnet(S: np.ndarray) -> np.ndarray:
    """For each target, pick genes in turn by their similarity to it, less their mean similarity to earlier picks."""
    scores = np.zeros_like(S)
    for targets in np.array_split(np.arange(len(S)), len(S) // _CACHED_TARGETS + 1):
        rows, going, relevance = np.arange(len(targets)), np.ones(len(targets), bool), S[targets]
        relevance[rows, targets], redundancy = -np.inf, np.zeros_like(relevance)
        for step in range(min(len(S) - 1, _MRNET_STEPS)):
            merit = relevance - redundancy / max(step, 1)
            picks = merit.argmax(axis=1)
            going &= (best := merit[rows, picks]) > 0
            if not going.any():
                break
            scores[targets[going], picks[going]], relevance[rows, picks] = best[going], -np.inf
            redundancy += S[picks]
    return np.maximum(scores, scores.T)


MEASURES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Pearson": pearson,
    "Spearman": lambda X: pearson(rankdata(X, axis=0)),
    "Kendall": kendall,
    "MI by width": mutual_information,
    "MI by frequency": lambda X: mutual_information(rankdata(X, axis=0)),
    "Euclidean": lambda X: closeness(X, "euclidean"),
    "Manhattan": lambda X: closeness(X, "cityblock"),
    "partial correlation": partial_correlation,
}
SCHEMES = {"CLR": clr, "ARACNE": aracne, "MRNET": mrnet}
