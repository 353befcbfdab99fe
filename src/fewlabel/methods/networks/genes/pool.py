"""A pool of base methods that score regulatory links from gene expression.

A base method is a measure of dependence between two genes (`MEASURES`), taken as it is or passed through a scheme that
discounts indirect links (`SCHEMES`). The schemes are CLR (Faith and others, 2007), ARACNE (Margolin and others, 2006)
and MRNET (Meyer and others, 2007). The choice of the pool is ours.

Throughout, `X` is samples × genes and `S` is a matrix of similarities, genes × genes.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata
from sklearn.covariance import ledoit_wolf

from fewlabel.core.errors import InputError, NotApplicable
from fewlabel.core.learning.inputs import aligned
from fewlabel.core.types.genes import check_expression, find_measured
from fewlabel.core.typing import ArrayLike, MatrixLike

# ARACNE's time grows with the cube of the genes.
MAX_GENES = 2000
# Kendall's τ compares each sample with this many later ones. Up to 257 samples, that is every pair.
_KENDALL_LAGS = 128
# The time for mutual information grows with the square of the bins.
_MAX_BINS = 10
# The maximum number of genes that MRNET picks for one target.
_MRNET_MAX_PICKS = 100
# These two change the speed alone: the targets that MRNET treats at once, and the detours that ARACNE tries first.
_MRNET_BATCH_SIZE = 32
_ARACNE_FIRST_DETOURS = 32
# The smallest divisor, for genes that do not vary.
_EPSILON = 1e-12


def base_scores(expression: MatrixLike, regulators: ArrayLike = None, series: ArrayLike = None) -> pd.DataFrame:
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
    is_candidate = _candidate_links(genes, regulators)

    # A gene that never varies is evidence for nothing, and would otherwise lie close to every other such gene.
    varies = (frame.max() > frame.min()).to_numpy()
    if varies.sum() < 3:
        raise InputError("fewer than three genes vary between the samples")
    X = _standardize(frame.loc[:, varies])

    scores = {}
    among_all_genes = np.zeros(is_candidate.shape, np.float32)
    for name, S in _run_base_methods(X, aligned(series, frame, "series")):
        among_all_genes[np.ix_(varies, varies)] = S
        scores[name] = among_all_genes[is_candidate]

    pairs = pd.MultiIndex(levels=[genes, genes], codes=np.nonzero(is_candidate), names=["regulator", "target"])
    return pd.DataFrame(scores, index=pairs, copy=False)


def _candidate_links(genes: pd.Index, regulators: ArrayLike) -> np.ndarray:
    """Return a mask, genes × genes, of the links from a regulator to any other gene."""
    is_candidate = ~np.eye(len(genes), dtype=bool)
    if regulators is not None:
        names = [regulators] if np.isscalar(regulators) else list(regulators)
        positions = find_measured("regulators", pd.DataFrame({"gene": names}), genes)["gene"]
        is_candidate[np.setdiff1d(np.arange(len(genes)), positions)] = False
    return is_candidate


def _standardize(levels: pd.DataFrame) -> np.ndarray:
    """Return each gene's z-scores, with 0 for a missing value. Counts first become log(1 + x)."""
    is_count = (levels % 1 == 0) & (levels >= 0)
    if (is_count | levels.isna()).all(axis=None):
        # Counts are so skewed that a few samples would decide each correlation and bin.
        levels = np.log1p(levels)
    z_scores = (levels - levels.mean()) / levels.std(ddof=0)
    return z_scores.fillna(0).to_numpy()


def _run_base_methods(X: np.ndarray, series: ArrayLike) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each base method's name and its scores, regulators × targets."""
    for measure_name, measure in MEASURES.items():
        S = measure(X).astype(np.float32)
        np.fill_diagonal(S, 0)
        yield measure_name, S
        for scheme_name, scheme in SCHEMES.items():
            yield f"{measure_name}, {scheme_name}", scheme(S)

    if series is not None:
        for measure_name, S in lagged_correlations(X, series).items():
            np.fill_diagonal(S, 0)
            yield measure_name, S
            yield f"{measure_name}, CLR", clr(S)


def pearson(X: np.ndarray) -> np.ndarray:
    """The absolute correlation of each two columns."""
    return np.abs(np.corrcoef(X, rowvar=False))


def kendall(X: np.ndarray) -> np.ndarray:
    """Kendall's absolute τ-b: the cosine of the signs of the differences between samples."""
    n_samples, n_genes = X.shape
    lags = np.unique(np.linspace(1, n_samples // 2, _KENDALL_LAGS).round().astype(int))

    agreement = np.zeros((n_genes, n_genes))
    for lag in lags:
        signs = np.sign(X - np.roll(X, lag, axis=0)).astype(np.float32)
        # Half-way round, each pair of samples comes twice.
        n_repeats = 2 if 2 * lag == n_samples else 1
        agreement += signs.T @ signs / n_repeats

    lengths = np.sqrt(np.diag(agreement).clip(_EPSILON))
    return np.abs(agreement) / np.outer(lengths, lengths)


def mutual_information(X: np.ndarray) -> np.ndarray:
    """The mutual information H(a) + H(b) − H(a, b) of each two columns, in nats.

    Each column is cut into ∛samples bins of equal width, at most 10.
    """
    n_samples, n_genes = X.shape
    n_bins = min(max(2, round(n_samples ** (1 / 3))), _MAX_BINS)
    scaled = (X - X.min(axis=0)) / np.ptp(X, axis=0)
    bins = np.minimum(scaled * n_bins, n_bins - 1).astype(int)
    bin_indicators = [(bins == number).astype(np.float32) for number in range(n_bins)]

    joint_entropy = np.zeros((n_genes, n_genes), np.float32)
    for in_first_bin in bin_indicators:
        for in_second_bin in bin_indicators:
            p = in_first_bin.T @ in_second_bin / n_samples
            joint_entropy -= p * np.log(p + 1e-30)  # An empty cell adds 0.

    entropy = np.diag(joint_entropy)
    return np.maximum(entropy[:, None] + entropy - joint_entropy, 0)


def partial_correlation(X: np.ndarray) -> np.ndarray:
    """The absolute correlation of two columns given all others, from Ledoit and Wolf's shrunk covariance."""
    covariance, _ = ledoit_wolf(X)
    precision = np.linalg.pinv(covariance, hermitian=True)
    scale = np.sqrt(np.diag(precision))
    return np.abs(precision) / np.outer(scale, scale)


def closeness(X: np.ndarray, metric: str) -> np.ndarray:
    """The closeness of each two columns: the largest distance between any two, less the distance between these."""
    distances = squareform(pdist(X.T, metric))
    return distances.max() - distances


def lagged_correlations(X: np.ndarray, series: ArrayLike) -> dict[str, np.ndarray]:
    """The correlation of a regulator with its target one step later, and the same given the target's present level."""
    series = pd.Series(np.asarray(series))
    if len(series) != len(X):
        raise InputError(f"series has {len(series)} entries, but there are {len(X)} samples")
    next_row = pd.Series(range(len(X))).groupby(series).shift(-1).dropna()
    if len(next_row) < 3:
        raise InputError("series must give the same name to the samples of one time series; too few follow another")

    present = _unit_columns(X[next_row.index])
    later = _unit_columns(X[next_row.to_numpy(int)])
    lagged = present.T @ later
    simultaneous = present.T @ present
    autocorrelation = np.diag(lagged)

    residual_variances = (1 - simultaneous**2) * (1 - autocorrelation**2)
    partial = (lagged - simultaneous * autocorrelation) / np.sqrt(residual_variances.clip(_EPSILON))
    return {"lagged correlation": np.abs(lagged), "lagged partial correlation": np.abs(partial)}


def _unit_columns(X: np.ndarray) -> np.ndarray:
    """Centre the columns and scale them to length 1, so that their products are correlations."""
    centred = X - X.mean(axis=0)
    return centred / np.linalg.norm(centred, axis=0).clip(_EPSILON)


def clr(S: np.ndarray) -> np.ndarray:
    """Context likelihood of relatedness: √(z_i² + z_j²).

    z_i and z_j are the positive parts of the z-scores of S_ij within its row and within its column.
    """
    off_diagonal = ~np.eye(len(S), dtype=bool)

    def positive_z_scores(axis: int) -> np.ndarray:
        mean = np.mean(S, axis=axis, where=off_diagonal, keepdims=True)
        deviation = np.std(S, axis=axis, where=off_diagonal, keepdims=True)
        return np.maximum(S - mean, 0) / deviation.clip(_EPSILON)

    return np.hypot(positive_z_scores(0), positive_z_scores(1))


def aracne(S: np.ndarray) -> np.ndarray:
    """ARACNE's pruning: S without the weakest link of each triangle.

    A link is dropped if a detour through a third gene is stronger. A detour is as strong as its weaker link.
    """
    pruned = np.zeros_like(S)
    inward = S.T.copy()
    for source, direct in enumerate(S):
        # Detours through the source's closest genes rule out most links, which spares them the full search.
        closest = np.argsort(direct)[-_ARACNE_FIRST_DETOURS:]
        best_detour = np.minimum(direct[closest, None], S[closest]).max(axis=0)
        targets = np.flatnonzero(best_detour <= direct)

        best_detour = np.minimum(direct, inward[targets]).max(axis=1)
        targets = targets[best_detour <= direct[targets]]
        pruned[source, targets] = direct[targets]
    return pruned


def mrnet(S: np.ndarray) -> np.ndarray:
    """MRNET's forward selection by maximum relevance and minimum redundancy.

    For each target, genes are picked in turn by their merit: their similarity to the target, less their mean
    similarity to earlier picks. A link scores the merit at which one end was picked for the other.
    """
    n_genes = len(S)
    scores = np.zeros_like(S)
    for targets in np.array_split(np.arange(n_genes), n_genes // _MRNET_BATCH_SIZE + 1):
        rows = np.arange(len(targets))
        relevance = S[targets]
        relevance[rows, targets] = -np.inf
        redundancy = np.zeros_like(relevance)
        is_picking = np.ones(len(targets), bool)

        for n_picked in range(min(n_genes - 1, _MRNET_MAX_PICKS)):
            merit = relevance - redundancy / max(n_picked, 1)
            picks = merit.argmax(axis=1)
            best_merit = merit[rows, picks]
            is_picking &= best_merit > 0
            if not is_picking.any():
                break

            scores[targets[is_picking], picks[is_picking]] = best_merit[is_picking]
            relevance[rows, picks] = -np.inf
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
