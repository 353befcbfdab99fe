"""Plain rules that rank missing links: the baselines of `LpHclus` and `LinkPredictor`."""

import numpy as np
from scipy import sparse

from fewlabel.core.learning.memory import check_memory
from fewlabel.core.learning.params import Count, Fraction, Positive
from fewlabel.core.types.network import HeterogeneousNetwork, Links
from fewlabel.methods.networks.heterogeneous.link_predictor import BaseLinkPredictor
from fewlabel.methods.networks.heterogeneous.strength import OverPaths, pair_strengths
from fewlabel.methods.networks.links.link_scores import ease_weights


class NodeDegree(BaseLinkPredictor):
    """Score a pair by the product of its nodes' numbers of known links, whether or not they belong together."""

    def _score_pairs(self, network: HeterogeneousNetwork, links: Links) -> np.ndarray:
        matrix = links.undirected()
        return np.outer(matrix.sum(axis=1), matrix.sum(axis=0))


class Ease(BaseLinkPredictor):
    """EASE (Steck 2019): predict each node's links by a ridge regression on those of the other nodes of its type.

    The paper regresses the items of a recommender. We regress from both ends and add the two predictions. The default
    `penalty` is ours too: 2 Σd² / Σd over the degrees d of the regressed nodes.
    """

    def __init__(self, penalty: Positive | None = None) -> None:
        self.penalty = penalty

    def _score_pairs(self, network: HeterogeneousNetwork, links: Links) -> np.ndarray:
        check_memory(16 * max(links.matrix.shape) ** 2, "the weights within a node type", "use a part of the network")
        R = links.undirected()
        from_sources = ease_weights(R, self.penalty) @ R
        if links.source == links.target:
            return from_sources + from_sources.T
        from_targets = ease_weights(R.T.tocsr(), self.penalty) @ R.T
        return from_sources + from_targets.T


class NoLP(BaseLinkPredictor):
    """Score a pair by the meta-path strength s that `LpHclus` starts from, without any clustering."""

    def __init__(self, n_paths: Count = 3, max_length: Count = 4, over_paths: OverPaths = "mean") -> None:
        self.n_paths = n_paths
        self.max_length = max_length
        self.over_paths = over_paths

    def _score_pairs(self, network: HeterogeneousNetwork, links: Links) -> np.ndarray:
        target_types = list(dict.fromkeys([links.source, links.target]))
        strengths = pair_strengths(network, target_types, self.n_paths, self.max_length, self.over_paths)
        return strengths.between(links.source, links.target)


class NcPred(BaseLinkPredictor):
    """ncPred's resource transfer through a middle type of node: A · W(Aᵀ, λ₁) · B · W(Bᵀ, λ₂).

        W(X, λ)_ij = (Σ_l X_il X_jl / c_l) / (r_i^(1−λ) · r_j^λ), for the row sums r and column sums c of X

    A links the sources to the middle nodes, and B those to the targets; the known links are not used. Without a
    middle type, A is the identity and B the known links.
    """

    def __init__(self, lambda_1: Fraction = 0.5, lambda_2: Fraction = 0.5) -> None:
        self.lambda_1 = lambda_1
        self.lambda_2 = lambda_2

    def _score_pairs(self, network: HeterogeneousNetwork, links: Links) -> np.ndarray:
        check_memory(12 * max(links.matrix.shape) ** 2, "the transfers within a node type", "use a part of the network")
        end_types = (links.source, links.target)
        paths = network.meta_paths(*end_types, n=len(network.links) + 1, max_length=2)
        routes_through_middle = [path.steps for path in paths if path.types[1] not in end_types]

        if routes_through_middle:
            A = sparse.hstack([network.matrix(first) for first, _ in routes_through_middle], format="csr")
            B = sparse.vstack([network.matrix(second) for _, second in routes_through_middle], format="csr")
        else:
            A = sparse.eye_array(links.matrix.shape[0], format="csr")
            B = links.undirected()

        # The product is grouped so that no matrix of middle nodes × middle nodes is made.
        middle_left, middle_right = _transfer_factors(A.T, self.lambda_1)
        target_left, target_right = _transfer_factors(B.T, self.lambda_2)
        return (A @ middle_left) @ (middle_right @ B).toarray() @ (target_left @ target_right)


def _transfer_factors(X: sparse.sparray, lambda_: float) -> tuple[sparse.sparray, sparse.sparray]:
    """Return two sparse factors whose product is ncPred's transfer matrix W(X, λ)."""
    r = X.sum(axis=1).clip(1).astype(float)
    c = X.sum(axis=0).clip(1).astype(float)
    left = X.multiply(r[:, None] ** (lambda_ - 1)).multiply(1 / c)
    right = X.T.multiply(r**-lambda_)
    return left.tocsr(), right.tocsr()
