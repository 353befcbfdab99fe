"""Accuracy on the unlabelled series with 30 labels, beside aeon's MiniRocket with ridge on the same draws.

Usage: python benchmarks/series_accuracy.py PYTHON_WITH_AEON
"""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from fewlabel import AutoClassifier, SeriesEncoder
from fewlabel.core.protocol.significance import wilcoxon
from fewlabel.data.catalogue import load_dataset

DEVELOPMENT = ["italy_power", "osu_leaf", "swedish_leaf", "racket_sports", "plaid"]
HELD_OUT = ["acsf1", "arrow_head", "gun_point", "japanese_vowels", "cricket_x", "faces_ucr", "epilepsy", "libras"]
N_LABELS, MAX_SERIES, N_DRAWS = 30, 1200, 5


def ask_aeon(python, *job):
    command = [python, Path(__file__).with_name("series_peer.py")]
    return json.loads(subprocess.run(command, input=pickle.dumps(job), stdout=subprocess.PIPE, check=True).stdout)


def sample(name):
    table = load_dataset(name)
    rows = np.sort(np.random.default_rng(0).permutation(len(table.y))[:MAX_SERIES])
    draws = [np.split(np.random.default_rng(draw).permutation(len(rows)), [N_LABELS]) for draw in range(N_DRAWS)]
    return list(table.X["series"].iloc[rows]), table.y.cat.codes.to_numpy()[rows], draws


def accuracy(X, y, labeled, rest):
    model = AutoClassifier(encoder=SeriesEncoder()).fit(X, np.where(np.isin(np.arange(len(y)), labeled), y, np.nan))
    return np.mean(model.transduction_[rest] == y[rest])


def scores(python, name):
    X, y, draws = sample(name)
    found = {"Majority": [np.mean(y[rest] == np.bincount(y[labeled]).argmax()) for labeled, rest in draws]}
    found["MiniRocket"] = ask_aeon(python, "accuracy", X, y, draws)
    found["Auto"] = [accuracy(X, y, *draw) for draw in draws]
    return 100 * pd.DataFrame(found).mean()


def summarise(table):
    print(table.round(1).to_string())
    for part, names in (("development", DEVELOPMENT), ("held out", HELD_OUT), ("all", table.index)):
        own = table.loc[names]
        print(part, own.mean().round(1).to_dict(), wilcoxon((own["Auto"] - own["MiniRocket"]).to_numpy()))


if __name__ == "__main__":
    summarise(pd.DataFrame({name: scores(sys.argv[1], name) for name in DEVELOPMENT + HELD_OUT}).T)
