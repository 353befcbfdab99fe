"""`LinkPredictor` on a simulated network of 100,000 nodes and a million links: CPU time, memory and found links.

python -m benchmarks.speed.links {two_types,one_type,with_context} [NODES]

Run one case a process, since the peak memory is that of the process.
"""

import sys
import time

import numpy as np
import pandas as pd

from benchmarks.common import peak_gigabytes
from fewlabel import HeterogeneousNetwork, LinkPredictor

CASES = ("two_types", "one_type", "with_context")
LINKS_PER_NODE = 10
NODES_PER_COMMUNITY = 100
SHARE_WITHIN_COMMUNITY = 0.7
# Popularity follows a Pareto law with this exponent, so the largest hubs have thousands of links.
PARETO_EXPONENT = 1.5


def draw_links(n_nodes: int, n_links: int, popularity: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """Draw links whose ends are popular, and mostly lie in one block of consecutive nodes."""
    cumulative = np.append(0, popularity.cumsum())
    sources = rng.choice(n_nodes, 2 * n_links, p=popularity / popularity.sum())
    block_start = sources // NODES_PER_COMMUNITY * NODES_PER_COMMUNITY
    is_within = rng.random(len(sources)) < SHARE_WITHIN_COMMUNITY
    low = np.where(is_within, cumulative[block_start], 0)
    high = np.where(is_within, cumulative[block_start + NODES_PER_COMMUNITY], cumulative[-1])
    targets = cumulative.searchsorted(rng.uniform(low, high), side="right") - 1
    links = pd.DataFrame({"from": sources, "to": targets})
    return links[sources != targets].drop_duplicates().head(n_links)


def simulate(case: str, n_nodes: int) -> HeterogeneousNetwork:
    """Return the network of a case. `with_context` adds 16 attributes at both ends, and a second link type."""
    rng = np.random.default_rng(0)
    ends = ["a", "a"] if case == "one_type" else ["a", "b"]
    n_per_type = n_nodes // len(set(ends))
    popularity = 1 + rng.pareto(PARETO_EXPONENT, n_per_type)
    n_links = int(LINKS_PER_NODE * n_nodes / 0.9)  # A tenth is held out.

    links = {"link": draw_links(n_per_type, n_links, popularity, rng)}
    features = {}
    if case == "with_context":
        links["other"] = draw_links(n_per_type, n_links // 5, popularity, rng)
        centers = rng.normal(size=(n_per_type // NODES_PER_COMMUNITY, 16)).repeat(NODES_PER_COMMUNITY, axis=0)
        features = {node_type: rng.normal(centers, 0.5) for node_type in ends}
    nodes = dict.fromkeys(ends, range(n_per_type))
    return HeterogeneousNetwork(nodes, links, ends=dict.fromkeys(links, ends), features=features)


def main(case: str = "", n_nodes: str = "100000") -> None:
    if case not in CASES:
        sys.exit(__doc__)
    LinkPredictor(max_pairs=10_000).fit(simulate(case, 400), "link")  # It compiles the kernels.

    full = simulate(case, int(n_nodes))
    held_out = np.random.default_rng(1).permutation(full.links["link"].pairs())[::10]
    network = full.without_links("link", held_out)

    start = time.process_time()
    model = LinkPredictor().fit(network, "link")
    best = model.new_links(10_000)
    seconds = time.process_time() - start

    is_true = full.links["link"].undirected()[best.iloc[:, 0].to_numpy(), best.iloc[:, 1].to_numpy()]
    print(network)
    print(f"{seconds:.0f} CPU seconds, {peak_gigabytes():.2f} GB at the peak, {model.n_candidates_:,} candidates")
    print(f"{is_true.mean():.1%} of the best {len(best):,} are held-out links")


if __name__ == "__main__":
    main(*sys.argv[1:])
