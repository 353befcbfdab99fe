"""Time and memory of `AutoClassifier` on rows × 50, with an answer for every row, beside a plain random forest.

python -m benchmarks.speed.automatic [ROWS] [LABELS]
"""

import pickle
import sys

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from benchmarks.common import blobs, first_labels, peak_gigabytes, timed
from fewlabel import AutoClassifier


def main(n_rows=5000, n_labels=100):
    X, blob = blobs(n_rows)
    AutoClassifier().fit(X[:200], first_labels(blob[:200], 30))  # Loads the compiled trees.

    model, ours = timed(AutoClassifier().fit, X, first_labels(blob, n_labels))
    accuracy = np.mean((model.transduction_ == blob)[n_labels:])
    verdict = model.verdict_.answer
    print(f"AutoClassifier: {ours:.1f} s, peak {peak_gigabytes():.2f} GB, accuracy {accuracy:.3f}, {verdict}")
    print(f"Pickled: {len(pickle.dumps(model)) / 1e6:.0f} MB")

    forest = RandomForestClassifier(random_state=0)
    predicted, theirs = timed(lambda: forest.fit(X[:n_labels], blob[:n_labels]).predict(X))
    accuracy = np.mean((predicted == blob)[n_labels:])
    print(f"Random forest: {theirs:.2f} s, accuracy {accuracy:.3f}; we take {ours / theirs:.0f} times as long")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
