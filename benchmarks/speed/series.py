"""CPU seconds of aeon's MiniRocket over ours, to fit and encode random walks. Set OMP_NUM_THREADS=1.

python -m benchmarks.speed.series PYTHON_WITH_AEON
"""

import sys

import numpy as np

from benchmarks.common import ask_aeon, cpu_seconds
from fewlabel import SeriesEncoder

# MiniRocket rounds down to a multiple of its 84 kernels, and has 10,000 features by default.
N_FEATURES = 4032
MINIROCKET_DEFAULT = 10_000
SHAPES = [(200, 1, 100), (20_000, 1, 24), (3000, 1, 300), (200, 1, 10_000), (1000, 20, 100)]


def speedup(python, X, encoder, n_peer_features):
    """MiniRocket's CPU seconds over the encoder's."""
    encoder.fit_transform(X[:3])  # Loads the compiled kernels.
    return ask_aeon(python, "seconds", X, n_peer_features) / cpu_seconds(encoder.fit_transform, X)


def main(python):
    print(f"{'cases × channels × time':26}{'same features':>16}{'both defaults':>16}")
    for shape in SHAPES:
        X = np.random.default_rng(0).normal(size=shape).cumsum(axis=2)
        with_same_features = speedup(python, X, SeriesEncoder(N_FEATURES, n_components=None), N_FEATURES)
        with_defaults = speedup(python, X, SeriesEncoder(), MINIROCKET_DEFAULT)
        print(f"{shape!s:26}{with_same_features:16.1f}{with_defaults:16.1f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
