"""GCN on the Planetoid splits, beside the published accuracy. The 500 validation labels are not even loaded.

python benchmarks/gcn_planetoid.py [SEEDS]
"""

import sys
import time

import numpy as np
import pandas as pd

from fewlabel import GCN
from fewlabel.core.paths import CONFIG
from fewlabel.data.catalogue import load_dataset


def accuracies(table, n_seeds, **params):
    is_given = np.isin(np.arange(len(table.y)), table.splits[0].labeled)
    is_test = table.known & ~is_given
    assert is_test.sum() == 1000
    for seed in range(n_seeds):
        model = GCN(progress=False, random_state=seed, **params).fit(table.X, table.y.where(is_given), table.graph)
        yield 100 * np.mean(model.transduction_[is_test] == table.y[is_test])


def main(n_seeds):
    print("| Dataset | Labels | GCN | Published | Without edges | CPU seconds a fit |\n|---|---|---|---|---|---|")
    for row in pd.read_csv(CONFIG / "published" / "gcn.csv").itertuples():
        table = load_dataset(row.dataset)
        start = time.process_time()
        ours = pd.Series(accuracies(table, n_seeds))
        seconds = (time.process_time() - start) / n_seeds
        twin = pd.Series(accuracies(table, n_seeds, edges=False))
        print(
            f"| {row.dataset} | {row.n_labeled} | {ours.mean():.1f} ± {ours.std():.1f} | {100 * row.value:.1f} "
            f"| {twin.mean():.1f} ± {twin.std():.1f} | {seconds:.1f} |"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10)
