"""Accuracy of the relational methods under Re3py's ten folds, with all labels.

python benchmarks/relational_accuracy.py [SEEDS]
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


def main(n_seeds):
    """Print the mean accuracy over the folds, and its range over the seeds."""
    mutagenesis = load_dataset("mutagenesis")
    datasets = {
        "Mutagenesis": mutagenesis,
        "Mutagenesis, no molecule columns": without_molecule_columns(mutagenesis),
        "Carcinogenesis": load_dataset("carcinogenesis"),
    }
    for title, data in datasets.items():
        scores = {name: [] for name in MODELS}
        for split in data.splits:
            train = data.X.without(split.test)[split.labeled], data.y.iloc[split.labeled]
            test = data.X[split.test], data.y.iloc[split.test]
            for name, model in MODELS.items():
                seeds = range(n_seeds if name.endswith("forest") else 1)
                scores[name].append([model.set_params(random_state=seed).fit(*train).score(*test) for seed in seeds])
        print(f"{title} (majority rate {data.y.value_counts(normalize=True).max():.3f})")
        for name, values in scores.items():
            means = np.mean(values, axis=0)
            spread = f"  ({means.min():.3f} to {means.max():.3f})" if len(means) > 1 else ""
            print(f"  {name:30}{means.mean():.3f}{spread}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2)
