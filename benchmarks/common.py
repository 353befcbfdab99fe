"""What the benchmarks share: clocks, hidden labels, samples of real data, printed tables, and the call to aeon."""

import json
import pickle
import resource
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs

from fewlabel.core.protocol import metrics
from fewlabel.data.catalogue import load_dataset

# Datasets that shaped no default of the automatic learners.
HELD_OUT = {
    "classes": ["pima", "mammographic", "wisconsin", "pc1", "cells", "splice", "vehicle", "vowel", "magic"],
    "numbers": [
        "cal_housing", "pol", "elevators", "stock", "wind", "winequality_red", "treasury", "qsar_fish_toxicity",
    ],
    "texts": [
        "clinc150", "election_tweets", "newsgroups20", "reuters_r8", "slovene_opinions", "sms_spam", "sst5",
        "youtube_spam",
    ],
    "series": ["acsf1", "arrow_head", "gun_point", "japanese_vowels", "cricket_x", "faces_ucr", "epilepsy", "libras"],
}  # fmt: skip


def timed(call, *args, **kwargs):
    """Make a call, and return its result and its CPU seconds."""
    start = time.process_time()
    result = call(*args, **kwargs)
    return result, time.process_time() - start


def cpu_seconds(call, *args, **kwargs):
    """The CPU seconds of a call."""
    return timed(call, *args, **kwargs)[1]


def peak_gigabytes():
    """The most memory that this process has held. Linux counts it in KiB."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def keep_labels(y, labeled):
    """`y` as floats, with NaN in all rows but the `labeled` ones, which are a mask, positions or a slice."""
    hidden = np.full(np.shape(y), np.nan)
    hidden[labeled] = np.asarray(y)[labeled]
    return hidden


def first_labels(y, n_labels):
    """`y` as floats, with NaN in all rows but the first."""
    return keep_labels(y, slice(n_labels))


def blobs(n_rows):
    """Ten blobs in 10 dimensions, mapped into 50 by a random matrix and tanh, and each row's blob."""
    hidden, blob = make_blobs(n_rows, 10, centers=10, cluster_std=4, random_state=0)
    return np.tanh(hidden @ np.random.default_rng(0).normal(size=(10, 50)) / 30), blob


@cache
def load_rows(name, as_frame=False):
    """A dataset's features, and its first target as numbers or as whole codes of classes.

    Unless `as_frame`, texts, images and series come as an array with one of them a row.
    """
    table = load_dataset(name)
    y = table.y.iloc[:, 0] if table.y.ndim == 2 else table.y
    y = y.to_numpy(float) if y.dtype.kind == "f" else pd.factorize(y, sort=True)[0]

    X = table.X.reset_index(drop=True)
    if as_frame:
        return X, y
    if table.image_shape:
        return X.to_numpy().reshape(-1, *table.image_shape), y
    if list(X.columns) in (["text"], ["series"]):
        return X.iloc[:, 0].to_numpy(object), y
    return X, y


def true_score(model, metric, truth, predicted):
    """What an automatic learner's predictions really score, by the `metric` that its estimate names."""
    if metric == "log_rrmse":
        shift = model.scale_.shift[0]
        return metrics.rrmse(np.log(truth + shift), np.log(predicted + shift))
    if metric == "balanced_accuracy":  # It speaks of the classes that have a label.
        truth = np.where(np.isin(truth, model.classes_), truth, np.nan)
    return getattr(metrics, metric)(truth, predicted)


def print_header(*headings):
    """Start a Markdown table."""
    print_row(*headings)
    print("|---" * len(headings) + "|")


def print_row(*cells):
    """Print a row of a Markdown table at once, since the next may take minutes."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def chosen(parts):
    """The functions that the command line names, or all of them."""
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:]:
        if name not in by_name:
            sys.exit(f"There is no part {name!r}. The parts are {', '.join(by_name)}.")
    return [by_name[name] for name in sys.argv[1:] or by_name]


def ask_aeon(python, job, *arguments):
    """Run a job of `aeon_peer.py` in another Python, and return its answer."""
    command = [python, Path(__file__).with_name("aeon_peer.py")]
    finished = subprocess.run(command, input=pickle.dumps((job, *arguments)), stdout=subprocess.PIPE, check=True)
    return json.loads(finished.stdout)
