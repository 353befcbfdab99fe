"""Find the sources that vote as a block, and let each block cast one vote.

Sources form a block if their Cohen's κ, given the class, is well above 0. The search and its thresholds are ours.
A grouping is an array that gives each source the number of its group, counted in the order of the sources.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from fewlabel.core.types.votes import Votes
from fewlabel.methods.weak.independent import SourceModel
from fewlabel.methods.weak.sources import TINY

# Fits independent sources, from the votes and a mark for each source that is a rule.
Fitter = Callable[[Votes, np.ndarray], SourceModel]

# The maximum number of rounds of fitting and merging.
MAX_ROUNDS = 5
# Fewer sources cannot tell who is right.
MIN_SOURCES = 3
# A model explains the votes if it leaves less κ than this between any two groups.
NEGLIGIBLE_KAPPA = 0.04
# The κ that makes a block. Hard items alone make honest workers agree a little.
MIN_KAPPA = 0.25
# The κ from which rules count as nearly copies.
NEAR_COPY_KAPPA = 0.7
# κ is lowered by this many standard errors, so that chance agreement on a few items makes no block.
STANDARD_ERRORS = 3
# Only this many of the busiest sources are compared, since the cost grows with their square.
MAX_COMPARED = 1000
# The votes that a worker needs to count as a copy. Two good workers may well give the same few.
MIN_COPIED = 50


def find_copies(votes: Votes, is_rule: np.ndarray) -> np.ndarray:
    """Group the sources that cast exactly the same votes."""
    by_source = votes.matrix.T.reshape((len(votes.sources), -1)).tocsr()
    by_source.sort_indices()
    can_be_copy = is_rule | (votes.totals.sum(axis=1) >= min(MIN_COPIED, votes.covered.sum() / 2))

    # Sources with the same key share a group. A source's number is a key that no other has.
    keys = np.arange(len(votes.sources)).astype(object)
    for source in np.flatnonzero(can_be_copy):
        start, end = by_source.indptr[source : source + 2]
        keys[source] = by_source.indices[start:end].tobytes()
    return pd.factorize(keys)[0]


@dataclass(frozen=True)
class BlockModel:
    """A grouping of the sources, the model of those groups, and whether it explains all agreement between them."""

    groups: np.ndarray
    model: SourceModel
    explains_votes: bool


def find_blocks(votes: Votes, is_rule: np.ndarray, fit_sources: Fitter) -> BlockModel:
    """Find the groups of sources that agree more than the class explains.

    A large block can pass for the truth in a first fit, and the good sources then look like a block that errs
    together. So a second search starts with the tightest sources merged. Votes cannot choose between two groupings
    that both explain them: the one with the tighter blocks wins.
    """
    n_sources = len(is_rule)
    first = _merge_unexplained(votes, is_rule, np.arange(n_sources), fit_sources)
    has_blocks = first.groups.max() + 1 < n_sources
    if first.model.cautious and has_blocks:
        # Merging did not make the rules independent, so only those that are nearly copies stay merged.
        return _merge_unexplained(votes, is_rule, np.arange(n_sources), fit_sources, NEAR_COPY_KAPPA)
    if first.model.cautious or n_sources <= MIN_SOURCES + 1:
        return first

    # With all items in one class, κ is the plain agreement, which no fit has shaped.
    busiest = _busiest_sources(votes)
    kappa = excess_agreement(votes, is_rule, np.ones((len(votes.items), 1)), busiest)
    tree = _cluster_by_agreement(kappa)
    # Cut at the widest gap that leaves four groups: any three explain each other, whatever they are.
    n_merges = 1 + np.diff(_merge_heights(tree)).argmax()
    tightest = _cut_tree(tree, int(n_merges), busiest, n_sources)

    group_sizes = np.bincount(tightest)
    unmerged = busiest[group_sizes[tightest[busiest]] == 1]
    if len(unmerged) < MIN_SOURCES or not _err_together(votes, is_rule, first.model, unmerged):
        return first

    second = _merge_unexplained(votes, is_rule, tightest, fit_sources)
    is_tighter = _tightness(kappa, second.groups[busiest]) > _tightness(kappa, first.groups[busiest])
    return second if second.explains_votes and is_tighter else first


def _err_together(votes: Votes, is_rule: np.ndarray, model: SourceModel, sources: np.ndarray) -> bool:
    """Whether these sources agree, on average, more than the model's classes explain."""
    kappa = excess_agreement(votes, is_rule, model.posterior, sources)
    return bool(squareform(kappa.clip(0, 1), checks=False).mean() > NEGLIGIBLE_KAPPA / 2)


def _tightness(kappa: np.ndarray, groups: np.ndarray) -> float:
    """The mean κ in the loosest block, or 0 if there is none."""
    i, j = np.nonzero(np.triu(groups[:, None] == groups, 1))
    return min(pd.Series(kappa[i, j]).groupby(groups[i]).mean(), default=0)


def _merge_unexplained(
    votes: Votes, is_rule: np.ndarray, groups: np.ndarray, fit_sources: Fitter, min_kappa: float = MIN_KAPPA
) -> BlockModel:
    """Fit, merge the groups whose agreement the fit leaves unexplained, and fit again."""
    for _ in range(MAX_ROUNDS):
        merged = merge(votes, groups)
        group_is_rule = np.bincount(groups, ~is_rule) == 0  # It has no worker.
        n_groups = len(group_is_rule)
        model = fit_sources(merged, group_is_rule)
        if n_groups <= MIN_SOURCES:
            return BlockModel(groups, model, explains_votes=not model.cautious)

        busiest = _busiest_sources(merged)
        tree = _cluster_by_agreement(excess_agreement(merged, group_is_rule, model.posterior, busiest))
        kappas = 1 - _merge_heights(tree)
        latest = BlockModel(groups, model, explains_votes=not model.cautious and kappas[0] < NEGLIGIBLE_KAPPA)

        n_merges = np.count_nonzero(kappas > min_kappa)
        if not n_merges:
            break
        groups = _cut_tree(tree, int(n_merges), busiest, n_groups)[groups]
    return latest


def _busiest_sources(votes: Votes) -> np.ndarray:
    """The `MAX_COMPARED` sources with the most votes, busiest first."""
    return np.argsort(-votes.totals.sum(axis=1), kind="stable")[:MAX_COMPARED]


def _cluster_by_agreement(kappa: np.ndarray) -> np.ndarray:
    """Cluster sources by average linkage on 1 − κ, and return the tree as SciPy's linkage matrix."""
    return linkage(squareform(1 - kappa.clip(0, 1), checks=False), "average")


def _merge_heights(tree: np.ndarray) -> np.ndarray:
    """The height, 1 − κ, of each merge that leaves at least `MIN_SOURCES` groups."""
    return tree[: len(tree) - MIN_SOURCES + 1, 2]


def _cut_tree(tree: np.ndarray, n_merges: int, sources: np.ndarray, n_sources: int) -> np.ndarray:
    """The grouping of all sources after the first `n_merges` merges of a tree over some of them."""
    ranked = tree.copy()
    ranked[:, 2] = np.arange(len(tree))  # Merges at one height would otherwise come all or not at all.
    groups = np.arange(n_sources)
    groups[sources] = -fcluster(ranked, n_merges - 0.5, "distance")
    return pd.factorize(groups)[0]


def excess_agreement(votes: Votes, is_rule: np.ndarray, posterior: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """For each pair of `sources`, Cohen's κ given the class, less three standard errors.

    κ = (agreed − expected) / (possible − expected). Two workers could agree on the items that both were handed. A rule
    picks its items, so it could agree on all its votes.
    """
    n_classes = len(votes.classes)
    cast = votes.cast[:, sources]
    are_workers = np.outer(~is_rule[sources], ~is_rule[sources])

    agreed = np.zeros(are_workers.shape)
    for code in range(n_classes):
        votes_for_class = votes.matrix[:, sources * n_classes + code]
        agreed += (votes_for_class.T @ votes_for_class).toarray()

    # Within each true class, sum the agreement that independent sources would have.
    expected = np.zeros(are_workers.shape)
    overlap = np.zeros(are_workers.shape)
    tally_by_class = np.moveaxis(votes.tally(posterior)[sources], 2, 0)
    for counts, item_weights in zip(tally_by_class, posterior.T, strict=True):
        # The chance that a vote of one source and a vote of the other fall on the same item.
        meeting_chance = np.full(are_workers.shape, 1 / max(item_weights.sum(), TINY))
        if are_workers.any():
            n_shared = (cast.T @ (cast * item_weights[:, None])).toarray()
            n_handed = np.maximum(n_shared.diagonal(), TINY)
            meeting_chance[are_workers] = (n_shared / np.outer(n_handed, n_handed))[are_workers]
            overlap += n_shared
        expected += meeting_chance * (counts @ counts.T)

    n_cast = cast.sum(axis=0)
    possible = np.where(are_workers, overlap, (n_cast[:, None] + n_cast) / 2)
    missed = np.maximum(possible - agreed, 0)
    standard_error = np.sqrt(1 + missed * agreed / np.maximum(possible, 1))
    return 1 - (missed + STANDARD_ERRORS * standard_error) / np.maximum(possible - expected, TINY)


def merge(votes: Votes, groups: np.ndarray) -> Votes:
    """Merge each group into one source, which votes as most of its voting members do. A tie splits the vote."""
    n_groups = groups.max() + 1
    n_classes = len(votes.classes)
    if n_groups == len(groups):
        return votes

    membership = sparse.eye_array(n_groups, format="csr")[groups]
    counts = (votes.matrix @ sparse.kron(membership, sparse.eye_array(n_classes))).tocoo()

    # A ballot is one group on one item. It has an entry of `counts` for each class that got a vote.
    _, ballot = np.unique(counts.row.astype(np.int64) * n_groups + counts.col // n_classes, return_inverse=True)
    top_count = np.zeros(len(ballot))
    np.maximum.at(top_count, ballot, counts.data)
    wins = counts.data > top_count[ballot] - TINY
    n_winners = np.bincount(ballot[wins])

    shares = 1 / n_winners[ballot[wins]]
    matrix = sparse.csr_array((shares, (counts.row[wins], counts.col[wins])), shape=counts.shape)
    return Votes(matrix, votes.items, pd.RangeIndex(n_groups), votes.classes)
