"""CPU seconds of aeon's MiniRocket over ours, to fit and encode random walks. Set OMP_NUM_THREADS=1.

Usage: python benchmarks/series_speed.py PYTHON_WITH_AEON
"""

import sys
import time

import numpy as np

from fewlabel import SeriesEncoder
from series_accuracy import ask_aeon

# MiniRocket rounds down to a multiple of its 84 kernels, and has 10,000 features by default.
N_FEATURES, ITS_DEFAULT = 4032, 10_000
SHAPES = [(200, 1, 100), (20_000, 1, 24), (3000, 1, 300), (200, 1, 10_000), (1000, 20, 100)]


def seconds(encoder, X):
    encoder.fit_transform(X[:3])
    start = time.process_time()
    encoder.fit_transform(X)
    return time.process_time() - start


if __name__ == "__main__":
    print(f"{'cases × channels × time':26}{'same features':>16}{'both defaults':>16}")
    for shape in SHAPES:
        X = np.random.default_rng(0).normal(size=shape).cumsum(axis=2)
        same = ask_aeon(sys.argv[1], "seconds", X, N_FEATURES) / seconds(
            SeriesEncoder(N_FEATURES, n_components=None), X
        )
        defaults = ask_aeon(sys.argv[1], "seconds", X, ITS_DEFAULT) / seconds(SeriesEncoder(), X)
        print(f"{shape!s:26}{same:16.1f}{defaults:16.1f}", flush=True)
