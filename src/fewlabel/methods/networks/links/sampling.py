"""Which pairs of nodes `LinkPredictor` scores, and which it learns from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fewlabel.core.types.network import Links
from fewlabel.methods.networks.links.pair_scores import Pairs, PairScore, PathSum

# Where not all pairs are scored, the scores together propose this many partners for each node.
CANDIDATES_PER_NODE = 100
# For each hidden link, this many unlinked pairs are drawn. A small network can afford more.
UNLINKED_PER_LINK = 10
MIN_DRAWS = 2_000
# One round learns from at most this many hidden links, which are plenty for a few dozen weights.
MAX_POSITIVES = 20_000


class TrainingPairs(NamedTuple):
    """Hidden links and unlinked pairs. A weight is the number of pairs that an example stands for."""

    pairs: Pairs
    is_link: np.ndarray
    weights: np.ndarray


def n_pairs(links: Links) -> int:
    """Return the number of pairs that such a link could join."""
    n_sources, n_targets = links.matrix.shape
    return n_sources * (n_sources - 1) // 2 if links.source == links.target else n_sources * n_targets


def candidates(links: Links, pair_scores: Sequence[PairScore], max_pairs: int) -> Pairs:
    """Return all unlinked pairs or, past `max_pairs`, those that some score or the degrees rank high."""
    if n_pairs(links) <= max_pairs:
        return Pairs(*links.candidates().nonzero())

    proposers = [score for score in pair_scores if isinstance(score, PathSum) and not score.is_dense]
    n_proposed = min(max_pairs, CANDIDATES_PER_NODE * max(links.matrix.shape))
    share = n_proposed // (len(proposers) + 1)
    taken = _taken(links)
    proposals = [score.best_pairs(share, taken) for score in proposers]
    proposals.append(_pairs_of_hubs(links, share))

    sources = np.concatenate([pairs.sources for pairs in proposals])
    targets = np.concatenate([pairs.targets for pairs in proposals])
    proposed = sparse.csr_array((np.ones(len(sources), np.float32), (sources, targets)), links.matrix.shape)
    distinct = Pairs(*replace(links, matrix=proposed).pairs().T)
    return distinct[_is_unlinked(distinct, links)]


def _pairs_of_hubs(links: Links, max_pairs: int) -> Pairs:
    """Return each pair of one of the most linked sources and one of the most linked targets."""
    R = links.undirected()
    n_hubs = int(np.sqrt(max_pairs))
    sources = np.argsort(-R.sum(axis=1), kind="stable")[:n_hubs]
    targets = np.argsort(-R.sum(axis=0), kind="stable")[:n_hubs]
    return Pairs(sources.repeat(len(targets)), np.tile(targets, len(sources)))


def examples_among_all(links: Links, visible: Links, hidden: Pairs, rng: np.random.Generator) -> TrainingPairs:
    """Return the `hidden` links, and pairs that none of the `links` joins.

    Each end of such a pair is drawn half evenly and half by its degree among the `visible` links, since the pairs of
    hubs are few, and the hardest to tell from links.
    """
    positives, positive_weight = _at_most(hidden, MAX_POSITIVES, rng)
    R = visible.undirected()
    source_chances = _chances(R.sum(axis=1))
    target_chances = _chances(R.sum(axis=0))

    n_draws = _n_negatives(positives)
    sources = rng.choice(len(source_chances), n_draws, p=source_chances)
    targets = rng.choice(len(target_chances), n_draws, p=target_chances)
    drawn = Pairs(sources, targets)
    negatives = drawn[_is_unlinked(drawn, links)]

    chances = source_chances[negatives.sources] * target_chances[negatives.targets]
    if links.source == links.target:
        chances *= 2  # The pair may be drawn from either end.
    return _as_examples(positives, positive_weight, negatives, 1 / (n_draws * chances))


def examples_among(pairs: Pairs, links: Links, rng: np.random.Generator) -> TrainingPairs:
    """Return those candidate `pairs` that are hidden `links`, and an even sample of the others."""
    is_unlinked = _is_unlinked(pairs, links)
    positives, positive_weight = _at_most(pairs[~is_unlinked], MAX_POSITIVES, rng)
    negatives, negative_weight = _at_most(pairs[is_unlinked], _n_negatives(positives), rng)
    return _as_examples(positives, positive_weight, negatives, np.full(len(negatives), negative_weight))


def _n_negatives(positives: Pairs) -> int:
    """Return how many unlinked pairs to draw for one round."""
    return max(UNLINKED_PER_LINK * len(positives), MIN_DRAWS)


def _chances(degrees: np.ndarray) -> np.ndarray:
    """Return each node's chance to be drawn: half by its degree, and half evenly."""
    degrees = degrees.astype(float)
    return (degrees / degrees.sum() + 1 / len(degrees)) / 2


def _at_most(pairs: Pairs, n: int, rng: np.random.Generator) -> tuple[Pairs, float]:
    """Return an even sample of at most n pairs, and how many pairs each stands for."""
    if len(pairs) <= n:
        return pairs, 1.0
    return pairs[np.sort(rng.choice(len(pairs), n, replace=False))], len(pairs) / n


def _as_examples(
    positives: Pairs, positive_weight: float, negatives: Pairs, negative_weights: np.ndarray
) -> TrainingPairs:
    """Return the hidden links and the unlinked pairs as one set of examples."""
    pairs = Pairs(np.append(positives.sources, negatives.sources), np.append(positives.targets, negatives.targets))
    is_link = np.arange(len(pairs)) < len(positives)
    return TrainingPairs(pairs, is_link, np.append(np.full(len(positives), positive_weight), negative_weights))


def _is_unlinked(pairs: Pairs, links: Links) -> np.ndarray:
    """Mark the pairs of two different nodes that no link joins."""
    if not len(pairs):
        return np.zeros(0, bool)
    return _taken(links)[pairs.sources, pairs.targets] == 0


def _taken(links: Links) -> sparse.csr_array:
    """Return a matrix that marks the pairs that cannot become a new link."""
    if links.source == links.target:
        return links.undirected() + sparse.eye_array(links.matrix.shape[0], format="csr")
    return links.matrix
