"""GCN on the Planetoid splits, beside the published accuracy. The 500 validation labels are not even loaded.

python -m benchmarks.accuracy.gcn_planetoid [SEEDS]
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.common import print_header, print_row, timed
from fewlabel import GCN
from fewlabel.core.paths import CONFIG
from fewlabel.data.catalogue import load_dataset


def accuracies(table, n_seeds, **params):
    """Yield the accuracy in percent on the test nodes, for each seed."""
    is_given = np.isin(np.arange(len(table.y)), table.splits[0].labeled)
    is_test = table.known & ~is_given
    assert is_test.sum() == 1000
    for seed in range(n_seeds):
        model = GCN(progress=False, random_state=seed, **params).fit(table.X, table.y.where(is_given), table.graph)
        yield 100 * np.mean(model.transduction_[is_test] == table.y[is_test])


def mean_and_spread(scores):
    return f"{np.mean(scores):.1f} ± {np.std(scores, ddof=1):.1f}"


def main(n_seeds=10):
    print_header("Dataset", "Labels", "GCN", "Published", "Without edges", "CPU seconds a fit")
    for published in pd.read_csv(CONFIG / "published" / "gcn.csv").itertuples():
        table = load_dataset(published.dataset)
        ours, seconds = timed(list, accuracies(table, n_seeds))
        twin = list(accuracies(table, n_seeds, edges=False))
        print_row(
            published.dataset,
            published.n_labeled,
            mean_and_spread(ours),
            f"{100 * published.value:.1f}",
            mean_and_spread(twin),
            f"{seconds / n_seeds:.1f}",
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
