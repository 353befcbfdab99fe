"""CPU time and memory of a default `RelationalForest`, on Carcinogenesis and on a million ratings.

    python -m benchmarks.speed.relational [FILMS [LABELS]]

The yardstick is scikit-learn's forest of 100 trees on the finished features of the labelled rows.
"""

import sys

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from benchmarks.common import cpu_seconds, peak_gigabytes
from fewlabel import RelationalForest
from fewlabel.data.catalogue import Dataset, load_dataset
from fewlabel.methods.relational.table import find_features


def measure(title, X, y):
    """Print the time of the features, which a first fit includes, and of the trees, the choice of w included."""
    forest = RelationalForest()
    features = cpu_seconds(find_features, X.database, X.table, forest.max_steps, forest.max_aggregates)
    trees = cpu_seconds(forest.fit, X, y)
    memory = peak_gigabytes()

    known = y.notna().to_numpy()
    values = np.nan_to_num(forest.features_.values(X[known]), posinf=1e30, neginf=-1e30)
    yardstick = cpu_seconds(RandomForestClassifier(random_state=0).fit, values, y[known])
    print(
        f"{title}: {forest.n_features_in_} features in {features:.1f} s, trees in {trees:.1f} s "
        f"(w = {forest.supervision_}), in all {(features + trees) / yardstick:.1f} yardsticks; peak {memory:.2f} GB"
    )


def main(n_films=100_000, n_labels=5_000):
    """Measure both databases, after a small fit that loads the compiled kernels."""
    small = load_dataset("sim_films")
    RelationalForest(0.5, n_estimators=2).fit(small.X, small.y)

    data = load_dataset("carcinogenesis")
    measure("Carcinogenesis", data.X, data.y)

    sizes = {"n_films": n_films, "n_users": 50_000, "n_ratings": 1_000_000}
    data = Dataset.model_validate({"name": "large", "task": "binary", "reader": "films", **sizes}).load()
    measure(f"1,000,000 ratings, {n_films:,} films, {n_labels:,} labels", data.X, data.y.where(data.y.index < n_labels))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
