"""CPU time and memory of `NodeClassifier` on 100,000 nodes and a million links.

    python -m benchmarks.speed.nodes {one_type,two_types} [LABELS]

The nodes have ten classes and 20 of 5,000 words. The yardstick is logistic regression on the words and the links.
"""

import sys

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.common import cpu_seconds, peak_gigabytes
from fewlabel import HeterogeneousNetwork, NodeClassifier
from fewlabel.methods.networks.nodes.baselines import NodeLogistic

N_NODES = 100_000
N_LINKS = 1_000_000
N_CLASSES = 10
N_WORDS = 5000
WORDS_PER_NODE = 20


def partners(nodes, n_others, share_alike, rng):
    """Draw a partner for each node, often of its class, which is its number modulo ten. Low numbers are popular."""
    groups = (rng.random(len(nodes)) ** 2 * (n_others // N_CLASSES)).astype(int)
    is_alike = rng.random(len(nodes)) < share_alike
    return N_CLASSES * groups + np.where(is_alike, nodes % N_CLASSES, rng.integers(N_CLASSES, size=len(nodes)))


def simulate(end_type):
    rng = np.random.default_rng(0)
    writers = np.repeat(np.arange(N_NODES), WORDS_PER_NODE)
    cells = (writers, partners(writers, N_WORDS, 0.1, rng))
    words = sparse.csr_array((np.ones(len(writers)), cells), shape=(N_NODES, N_WORDS))

    sources = rng.integers(N_NODES, size=N_LINKS)
    links = pd.DataFrame({"from": sources, "to": partners(sources, N_NODES, 0.4, rng)})
    nodes = dict.fromkeys(["user", end_type], range(N_NODES))
    return HeterogeneousNetwork(nodes, {"link": links}, ends={"link": ["user", end_type]}, features={"user": words})


def main(shape="one_type", n_labels=500):
    network = simulate({"one_type": "user", "two_types": "item"}[shape])
    classes = np.arange(N_NODES) % N_CLASSES
    is_labeled = np.random.default_rng(1).permutation(N_NODES) < int(n_labels)
    y = np.where(is_labeled, classes, np.nan)

    model = NodeClassifier()
    seconds = cpu_seconds(model.fit, network, y, "user")
    accuracy = np.mean((model.transduction_ == classes)[~is_labeled])
    yardstick = sum(cpu_seconds(NodeLogistic(use).fit, network, y, "user") for use in ("attributes", "links"))
    print(f"{seconds:.1f} s, {seconds / yardstick:.0f} yardsticks, {peak_gigabytes():.2f} GB, accuracy {accuracy:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
