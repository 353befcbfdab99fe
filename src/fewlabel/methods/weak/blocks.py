"""Find the sources that vote as a block, and let each block cast one vote.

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
from fewlabel.methods.weak.independent import Fit

Fitter = Callable[[Votes, np.ndarray], Fit]

MAX_ROUNDS = 5
MIN_SOURCES = 3  # Fewer cannot tell who is right.
NEGLIGIBLE_KAPPA = 0.04
MIN_KAPPA = 0.25  # for a block: hard items alone make honest workers agree a little
NEAR_COPY_KAPPA = 0.7
STANDARD_ERRORS = 3
MAX_COMPARED = 1000  # sources: the busiest
MIN_COPIED = 50  # votes: two good workers may well give the same few


def find_copies(votes: Votes, is_rule: np.ndarray) -> np.ndarray:
    """Group the sources that cast exactly the same votes."""
    by_source = votes.matrix.T.reshape((len(votes.sources), -1)).tocsr()
    by_source.sort_indices()
    telling = is_rule | (votes.totals.sum(axis=1) >= min(MIN_COPIED, votes.covered.sum() / 2))
    spans = map(slice, by_source.indptr[:-1], by_source.indptr[1:])
    keys = [by_source.indices[span].tobytes() if telling[j] else j for j, span in enumerate(spans)]
    return pd.factorize(np.array(keys, object))[0]


@dataclass(frozen=True)
class Reading:
    """A grouping of the sources, its fit, and whether that leaves no agreement between the groups unexplained."""

    groups: np.ndarray
    fit: Fit
    explains: bool


def find_blocks(votes: Votes, is_rule: np.ndarray, fit_sources: Fitter) -> Reading:
    """Find the groups of sources that agree more than the class explains.

    A large block can pass for the truth in a first fit, and the good sources then look like a block that errs
    together. So a second search starts with the tightest sources merged. Votes cannot choose between two readings
    that both explain them: the one with the tighter blocks wins.
    """
    first = _merge_unexplained(votes, is_rule, np.arange(len(is_rule)), fit_sources)
    if first.fit.cautious:
        # Merging did not make the rules independent, so only those that are nearly copies stay merged.
        if first.groups.max() + 1 < len(is_rule):
            first = _merge_unexplained(votes, is_rule, np.arange(len(is_rule)), fit_sources, NEAR_COPY_KAPPA)
        return first
    if len(is_rule) <= MIN_SOURCES + 1:
        return first
    busiest = _busiest(votes)
    kappa = excess_agreement(votes, is_rule, np.ones((len(votes.items), 1)), busiest)
    tree = _linkage(kappa)
    # Cut at the widest gap that leaves four groups: any three explain each other, whatever they are.
    merges = 1 + np.diff(tree[: len(tree) - MIN_SOURCES + 1, 2]).argmax()
    start = _cut(tree, int(merges), busiest, len(is_rule))
    others = busiest[np.bincount(start)[start[busiest]] == 1]
    if len(others) < MIN_SOURCES or not _err_together(votes, is_rule, first.fit, others):
        return first
    rival = _merge_unexplained(votes, is_rule, start, fit_sources)
    tighter = _tightness(kappa, rival.groups[busiest]) > _tightness(kappa, first.groups[busiest])
    return rival if rival.explains and tighter else first


def _err_together(votes: Votes, is_rule: np.ndarray, fit: Fit, sources: np.ndarray) -> bool:
    kappa = excess_agreement(votes, is_rule, fit.posterior, sources)
    return bool(squareform(kappa.clip(0, 1), checks=False).mean() > NEGLIGIBLE_KAPPA / 2)


def _tightness(kappa: np.ndarray, groups: np.ndarray) -> float:
    """The mean κ in the loosest block, or 0 if there is none."""
    i, j = np.nonzero(np.triu(groups[:, None] == groups, 1))
    return min(pd.Series(kappa[i, j]).groupby(groups[i]).mean(), default=0)


def _merge_unexplained(
    votes: Votes, is_rule: np.ndarray, groups: np.ndarray, fit_sources: Fitter, least: float = MIN_KAPPA
) -> Reading:
    """Fit, merge the groups whose agreement the fit leaves unexplained, and fit again."""
    for _ in range(MAX_ROUNDS):
        merged, all_rules = merge(votes, groups), np.bincount(groups, ~is_rule) == 0
        fit = fit_sources(merged, all_rules)
        if len(all_rules) <= MIN_SOURCES:
            return Reading(groups, fit, not fit.cautious)
        busiest = _busiest(merged)
        tree = _linkage(excess_agreement(merged, all_rules, fit.posterior, busiest))
        kappas = 1 - tree[: len(tree) - MIN_SOURCES + 1, 2]
        reading = Reading(groups, fit, not fit.cautious and kappas[0] < NEGLIGIBLE_KAPPA)
        merges = np.count_nonzero(kappas > least)
        if not merges:
            break
        groups = _cut(tree, int(merges), busiest, len(all_rules))[groups]
    return reading


def _busiest(votes: Votes) -> np.ndarray:
    return np.argsort(-votes.totals.sum(axis=1), kind="stable")[:MAX_COMPARED]


def _linkage(kappa: np.ndarray) -> np.ndarray:
    return linkage(squareform(1 - kappa.clip(0, 1), checks=False), "average")


def _cut(tree: np.ndarray, merges: int, sources: np.ndarray, n_sources: int) -> np.ndarray:
    """The grouping after the first so many merges of a tree over some of the sources."""
    ranked = tree.copy()
    ranked[:, 2] = np.arange(len(tree))  # Merges at one height would otherwise come all or not at all.
    groups = np.arange(n_sources)
    groups[sources] = -fcluster(ranked, merges - 0.5, "distance")
    return pd.factorize(groups)[0]


def excess_agreement(votes: Votes, is_rule: np.ndarray, posterior: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """For each pair of `sources`, Cohen's κ given the class, less three standard errors.

    κ = (agreed − expected) / (possible − expected). Two workers could agree on the items that both were handed. A rule
    picks its items, so it could agree on all its votes.
    """
    n_classes = len(votes.classes)
    tally, cast = votes.tally(posterior)[sources], votes.cast[:, sources]
    by_class = (votes.matrix[:, sources * n_classes + k] for k in range(n_classes))
    agreed = sum((own.T @ own).toarray() for own in by_class)
    workers = np.outer(~is_rule[sources], ~is_rule[sources])
    overlap, expected = np.zeros((2, *workers.shape))
    for counts, weights in zip(np.moveaxis(tally, 2, 0), posterior.T, strict=True):
        chances = np.full(workers.shape, 1 / max(weights.sum(), 1e-9))
        if workers.any():
            met = (cast.T @ (cast * weights[:, None])).toarray()
            handed = np.maximum(met.diagonal(), 1e-9)
            chances[workers] = (met / np.outer(handed, handed))[workers]
            overlap += met
        expected += chances * (counts @ counts.T)
    totals = cast.sum(axis=0)
    possible = np.where(workers, overlap, (totals[:, None] + totals) / 2)
    missed = np.maximum(possible - agreed, 0)
    error = np.sqrt(1 + missed * agreed / np.maximum(possible, 1))
    return 1 - (missed + STANDARD_ERRORS * error) / np.maximum(possible - expected, 1e-9)


def merge(votes: Votes, groups: np.ndarray) -> Votes:
    """One source for each group, which votes as most of its voting members do. A tie splits the vote."""
    n_groups, n_classes = groups.max() + 1, len(votes.classes)
    if n_groups == len(groups):
        return votes
    entries = (
        votes.matrix @ sparse.kron(sparse.eye_array(n_groups, format="csr")[groups], sparse.eye_array(n_classes))
    ).tocoo()
    _, ballot = np.unique(entries.row.astype(np.int64) * n_groups + entries.col // n_classes, return_inverse=True)
    most = np.zeros(len(ballot))
    np.maximum.at(most, ballot, entries.data)
    wins = entries.data > most[ballot] - 1e-9
    shares = 1 / np.bincount(ballot[wins])[ballot[wins]]
    matrix = sparse.csr_array((shares, (entries.row[wins], entries.col[wins])), shape=entries.shape)
    return Votes(matrix, votes.items, pd.RangeIndex(n_groups), votes.classes)
