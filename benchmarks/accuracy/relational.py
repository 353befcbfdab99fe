"""Accuracy of the relational methods under Re3py's ten folds, with all labels.

python -m benchmarks.accuracy.relational [SEEDS]
"""

import sys
from dataclasses import replace

import numpy as np

from fewlabel import Database, RelationalBoosting, RelationalForest, RelationalTree
from fewlabel.data.catalogue import load_dataset

MOLECULE_COLUMNS = ["ind1", "inda", "logp", "lumo"]
MODELS = {
    "forest": RelationalForest(),
    "supervised forest": RelationalForest(1),
    "supervised forest, one step": RelationalForest(1, max_steps=1),
    "supervised forest, own table": RelationalForest(1, max_steps=0),
    "supervised tree": RelationalTree(1),
    "boosting": RelationalBoosting(),
}


def without_molecule_columns(data):
    """Mutagenesis with its structure alone."""
    tables = dict(data.X.database.tables)
    tables["molecules"] = tables["molecules"].drop(columns=MOLECULE_COLUMNS)
    database = Database(tables, [key.addresses for key in data.X.database.links])
    return replace(data, X=replace(data.X, database=database))


def mean_accuracy(model, data):
    """The accuracy over the official folds."""
    scores = []
    for split in data.splits:
        model.fit(data.X.without(split.test)[split.labeled], data.y.iloc[split.labeled])
        scores.append(model.score(data.X[split.test], data.y.iloc[split.test]))
    return np.mean(scores)


def main(n_seeds=2):
    """Print the mean accuracy over the folds, and its range over the seeds."""
    mutagenesis = load_dataset("mutagenesis")
    datasets = {
        "Mutagenesis": mutagenesis,
        "Mutagenesis, no molecule columns": without_molecule_columns(mutagenesis),
        "Carcinogenesis": load_dataset("carcinogenesis"),
    }
    for title, data in datasets.items():
        print(f"{title} (majority rate {data.y.value_counts(normalize=True).max():.3f})")
        for name, model in MODELS.items():
            seeds = range(n_seeds if name.endswith("forest") else 1)
            means = np.array([mean_accuracy(model.set_params(random_state=seed), data) for seed in seeds])
            spread = f"  ({means.min():.3f} to {means.max():.3f})" if len(means) > 1 else ""
            print(f"  {name:30}{means.mean():.3f}{spread}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
