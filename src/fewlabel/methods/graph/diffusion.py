"""A vote of the labelled nodes a few links away, which learns from the labels how much each distance counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from fewlabel.columns.table_encoder import Scale
from fewlabel.core.learning.params import Count, Positive
from fewlabel.core.learning.targets import Targets
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.methods.base import Classifier
from fewlabel.methods.graph.base import GraphLearner
from fewlabel.methods.graph.builder import N_NEIGHBORS, Neighbors
from fewlabel.methods.graph.solver import without_loops

N_STEPS = 4
# The standard deviation of a normal prior on log β, which decides where few labels meet.
PRIOR_SPREAD = 2
MAX_TRIAL_NODES = 2000
BLOCK_VALUES = 2**22


class DiffusionVote(GraphLearner, Classifier):
    """A vote of the labelled nodes a few links away, which learns from the labels how much each distance counts.

    p_i = (ȳ + Σ_j K_ij·y_j) / (1 + Σ_j K_ij) over labelled nodes j ≠ i, with K = Σ_t β_t·S^t and S = D^−½ W D^−½.

    The weights β_t of walks of each length maximise the leave-one-out likelihood of the labels. A node that few labels
    reach stays near their mean ȳ, so scores can be compared between nodes and between rare and common classes. As p is
    a mean of label vectors, no class of a hierarchy is more probable than its parent.

    Parameters
    ----------
    n_steps : int, default=4
        The longest walk.
    normalize : bool, default=True
        False takes S = W, which lets hubs dominate longer walks. With one step it is the neighbours' vote.
    hierarchy : Hierarchy, default=None
        The class hierarchy of a label set, as a tree or a directed acyclic graph.
    n_neighbors : int or "all", default=10
        The neighbours of a row in the `NeighborGraph`, or "all" for the complete graph.
    sigma : float, default=None
        The width of that graph's Gaussian kernel. By default it follows the distances between neighbours.
    scale : {"range", "standard"} or None, default="range"
        How numeric columns are scaled before distances are taken, as in `TableEncoder`.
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
    unreached_ : ndarray of shape (n_rows,)
        Marks the unlabelled nodes with no label within `n_steps` links. They get ȳ.
    graph_ : NeighborGraph
        The graph.
    votes_ : ndarray of shape (n_rows, n_outputs)
        The vote p for all nodes. For a labelled node it is what the others say, which points to missing annotations.

    Examples
    --------
    >>> two_triangles = np.kron(np.eye(2), np.ones((3, 3)))
    >>> functions = [["transport/ion"], ["transport/ion"], None, ["repair"], ["repair"], None]
    >>> model = DiffusionVote(hierarchy=Hierarchy.from_paths(["transport/ion", "repair"]))
    >>> model.fit(None, functions, graph=two_triangles).transduction_[[2, 5]].tolist()
    [[1, 1, 0], [0, 0, 1]]
    """

    _many_targets = True

    def __init__(
        self,
        n_steps: Count = N_STEPS,
        *,
        normalize: bool = True,
        hierarchy: Hierarchy | None = None,
        n_neighbors: Neighbors = N_NEIGHBORS,
        sigma: Positive | None = None,
        scale: Scale = "range",
        unlabeled: Any = None,
    ) -> None:
        super().__init__(n_neighbors, sigma=sigma, scale=scale, unlabeled=unlabeled)
        self.n_steps = n_steps
        self.normalize = normalize
        self.hierarchy = hierarchy

    def _transduce(self, values: Any, targets: Targets) -> np.ndarray:
        self.votes_ = self.outputs_.under_parents(super()._transduce(values, targets))
        truth = targets.as_scores()
        return np.where(np.isnan(truth), self._from_votes(values, truth), truth)

    def _from_votes(self, values: Any, truth: np.ndarray) -> np.ndarray:
        return self.votes_

    def _spread(self, weights: sparse.csr_array, known: np.ndarray, labels: np.ndarray) -> np.ndarray:
        weights = without_loops(weights)
        walks = Walks(_normalized(weights) if self.normalize else weights, known, self.n_steps)
        # The last column counts the voters.
        ballots = np.column_stack([labels, np.ones(len(labels))])
        trial = np.random.default_rng(0).permutation(len(labels))[:MAX_TRIAL_NODES]
        nodes = np.flatnonzero(known)[trial]
        others = (labels.sum(axis=0) - labels[trial] + 0.5) / len(labels)
        beta = _step_weights(np.array([tally[nodes] for tally in walks.tallies(ballots)]), labels[trial], others)
        tally = np.zeros((len(known), ballots.shape[1]))
        for weight, own in zip(beta, walks.tallies(ballots), strict=True):
            tally += weight * own
        scores = (labels.mean(axis=0) + tally[:, :-1]) / (1 + tally[:, -1:])
        scores[(tally[:, -1] == 0) & ~known] = np.nan
        return scores.clip(0, 1)

    def _fall_back(self, values: Any, known: np.ndarray, labels: np.ndarray, unreached: np.ndarray) -> np.ndarray:
        return labels.mean(axis=0)


def _normalized(weights: sparse.csr_array) -> sparse.csr_array:
    out, into = (1 / np.sqrt(np.where(own > 0, own, 1)) for own in (weights.sum(axis=1), weights.sum(axis=0)))
    return sparse.csr_array(weights * out[:, None] * into)


class Walks:
    """The walks of 1 to `n_steps` links from each node to the `known` nodes other than itself."""

    def __init__(self, step: sparse.csr_array, known: np.ndarray, n_steps: int) -> None:
        self.step, self.known = step, known
        nodes, back, size = np.flatnonzero(known), self.step.T.tocsr(), BLOCK_VALUES // len(known) + 1
        blocks = (nodes[start : start + size] for start in range(0, len(nodes), size))
        self.returns = np.hstack([self._returns(block, back, n_steps) for block in blocks])

    def _returns(self, nodes: np.ndarray, back: sparse.csr_array, n_steps: int) -> np.ndarray:
        """Steps × nodes, the diagonal of S^t. The two halves of a round trip meet, and each stays sparse."""
        there = home = sparse.eye_array(len(self.known), format="csr")[nodes]
        returns = []
        for step in range(n_steps):
            there, home = (there, home @ back) if step % 2 else (there @ self.step, home)
            returns.append(there.multiply(home).sum(axis=1))
        return np.array(returns)

    def tallies(self, ballots: np.ndarray) -> Iterator[np.ndarray]:
        """For each t, Σ_j S^t_ij · ballots_j over the known nodes j ≠ i, in units of the mean Σ_j S^t_ij."""
        spread = np.zeros((len(self.known), ballots.shape[1]))
        spread[self.known] = ballots
        unit = 1.0 * self.known
        for returns in self.returns:
            spread, unit = self.step @ spread, self.step @ unit
            tally, whole = spread.copy(), spread[self.known]
            rest = whole - returns[:, None] * ballots
            # What rounding leaves of a node's own ballot would give its label away.
            tally[self.known] = np.where(rest > 1e-9 * whole, rest, 0)
            tally /= unit.mean() or 1
            yield tally


def _step_weights(tallies: np.ndarray, labels: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """The most probable β, from steps × nodes × (labels + 1) tallies, and each node's `prior` without its own label."""
    votes, voters = np.ascontiguousarray(tallies[..., :-1]), tallies[..., -1]

    def loss_and_gradient(log_beta: np.ndarray) -> tuple[float, np.ndarray]:
        beta = np.exp(log_beta)
        total = 1 + (beta @ voters)[:, None]
        p = (prior + np.tensordot(beta, votes, 1)) / total
        likelihood = np.where(labels > 0, p, 1 - p)
        slope = (1 - 2 * labels) / (likelihood * total)
        gradient = beta * (np.tensordot(votes, slope) - voters @ (slope * p).sum(axis=1))
        shrink = log_beta / PRIOR_SPREAD**2
        return shrink @ log_beta / 2 - np.log(likelihood).sum(), shrink + gradient

    start = np.zeros(len(tallies))
    return np.exp(minimize(loss_and_gradient, start, jac=True, bounds=[(-10, 10)] * len(start), tol=1e-6).x)
