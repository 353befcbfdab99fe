"""Time and memory of `AutoClassifier` on rows × 50, with an answer for every row, beside a plain random forest.

python benchmarks/auto_speed.py [ROWS] [LABELS]
"""

import pickle
import resource
import sys
import time

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from fewlabel import AutoClassifier
from speed import blobs


def main(n_rows=5000, n_labels=100):
    X, blob = blobs(n_rows)
    AutoClassifier().fit(X[:200], np.where(np.arange(200) < 30, blob[:200], np.nan))  # Loads the compiled trees.
    start = time.process_time()
    model = AutoClassifier().fit(X, np.where(np.arange(n_rows) < n_labels, blob, np.nan))
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    accuracy = np.mean((model.transduction_ == blob)[n_labels:])
    print(f"AutoClassifier: {seconds:.1f} s, peak {peak:.2f} GB, accuracy {accuracy:.3f}, {model.verdict_.answer}")
    print(f"Pickled: {len(pickle.dumps(model)) / 1e6:.0f} MB")
    start = time.process_time()
    found = RandomForestClassifier(random_state=0).fit(X[:n_labels], blob[:n_labels]).predict(X)
    theirs, accuracy = time.process_time() - start, np.mean((found == blob)[n_labels:])
    print(f"Random forest: {theirs:.2f} s, accuracy {accuracy:.3f}; we take {seconds / theirs:.0f} times as long")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
