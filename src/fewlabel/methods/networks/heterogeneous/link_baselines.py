"""Ways to rank missing links without clusters."""

import numpy as np
from scipy import sparse

from fewlabel.core.learning.memory import check_memory
from fewlabel.core.learning.params import Count, Fraction
from fewlabel.core.types.network import HeterogeneousNetwork, Links
from fewlabel.methods.networks.heterogeneous.link_predictor import LinkPredictor
from fewlabel.methods.networks.heterogeneous.strength import OverPaths, pair_strengths


class NodeDegree(LinkPredictor):
    """The product of the two nodes' numbers of known links. It knows nothing of which pairs belong together."""

    def _score(self, network: HeterogeneousNetwork, links: Links) -> np.ndarray:
        matrix = links.undirected()
        return np.outer(matrix.sum(axis=1), matrix.sum(axis=0))


class NoLP(LinkPredictor):
    """The pair strength s of `LpHclus`, without any clustering."""

    def __init__(self, n_paths: Count = 3, max_length: Count = 4, over_paths: OverPaths = "mean") -> None:
        self.n_paths = n_paths
        self.max_length = max_length
        self.over_paths = over_paths

    def _score(self, network: HeterogeneousNetwork, links: Links) -> np.ndarray:
        targets = list(dict.fromkeys([links.source, links.target]))
        strengths = pair_strengths(network, targets, self.n_paths, self.max_length, self.over_paths)
        return strengths.between(links.source, links.target)


class NcPred(LinkPredictor):
    """ncPred's resource transfer through a middle type of node: A · W(Aᵀ, λ₁) · B · W(Bᵀ, λ₂).

        W(X, λ)_ij = (Σ_l X_il X_jl / c_l) / (r_i^(1−λ) · r_j^λ), for the row sums r and column sums c of X

    A links the sources to the middle nodes, and B those to the targets; the known links are not used. Without a
    middle type, A is the identity and B the known links.
    """

    def __init__(self, lambda_1: Fraction = 0.5, lambda_2: Fraction = 0.5) -> None:
        self.lambda_1 = lambda_1
        self.lambda_2 = lambda_2

    def _score(self, network: HeterogeneousNetwork, links: Links) -> np.ndarray:
        check_memory(12 * max(links.matrix.shape) ** 2, "the transfers within a node type", "use a part of the network")
        ends = links.source, links.target
        paths = network.meta_paths(*ends, n=len(network.links) + 1, max_length=2)
        routes = [path.steps for path in paths if path.types[1] not in ends]
        if routes:
            A = sparse.hstack([network.matrix(first) for first, _ in routes], format="csr")
            B = sparse.vstack([network.matrix(second) for _, second in routes], format="csr")
        else:
            A, B = sparse.eye_array(links.matrix.shape[0], format="csr"), links.undirected()
        # Grouped so that no matrix of middle nodes × middle nodes is made.
        left, right = _transfer(A.T, self.lambda_1)
        last_left, last_right = _transfer(B.T, self.lambda_2)
        return (A @ left) @ (right @ B).toarray() @ (last_left @ last_right)


def _transfer(X: sparse.sparray, share: float) -> tuple[sparse.sparray, sparse.sparray]:
    """Two factors whose product is W(X, λ)."""
    r, c = X.sum(axis=1).clip(1).astype(float), X.sum(axis=0).clip(1).astype(float)
    return X.multiply(r[:, None] ** (share - 1)).multiply(1 / c).tocsr(), X.T.multiply(r**-share).tocsr()
