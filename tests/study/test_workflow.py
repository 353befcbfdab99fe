"""Snakemake itself, on a user's own table and estimator, in a folder outside the checkout."""

import subprocess
import sys

import numpy as np
import pandas as pd

from fewlabel.core.paths import ROOT
from fewlabel.core.protocol.scores import read_scores

MODEL = """
import numpy as np

class Centroids:
    def fit(self, X, y):
        if np.isfinite(y).sum() == FAILS_AT:
            raise RuntimeError("<b>out of luck</b>")
        self.centres = np.array([X[y == k].mean(axis=0) for k in (0, 1)])

    def predict(self, X):
        return ((X[:, None] - self.centres) ** 2).sum(axis=2).argmin(axis=1)
"""
CONFIG = """
datasets:
  - {name: plants, path: my plants.csv, targets: [kind]}
methods:
  - {name: Centroids, class: my_model.Centroids}
  - {name: Bayes, class: sklearn.naive_bayes.GaussianNB, unlabeled: drop}
experiments:
  - {name: mine, datasets: [plants], methods: [Centroids, Bayes], n_labeled: [20, 40], repeats: 2, views: [wilcoxon]}
"""


def test_a_users_study_survives_a_failed_fit_and_reruns_only_what_changed(tmp_path):
    folder = tmp_path / "my study"
    folder.mkdir()
    rng = np.random.default_rng(0)
    tall = rng.random(300) < 0.5
    plants = {
        "height": rng.normal(6 * tall),
        "soil": np.where(tall, "clay", "sand"),
        "kind": np.where(tall, "oak", "fern"),
    }
    pd.DataFrame(plants).to_csv(folder / "my plants.csv", index=False)
    (folder / "study.yaml").write_text(CONFIG)
    results = folder / "results/study"

    def run():
        command = [sys.executable, "-m", "snakemake", "-c2", "-s", ROOT / "Snakefile", "--configfile", "study.yaml"]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)

    (folder / "my_model.py").write_text(MODEL + "FAILS_AT = 40")
    failing = run()
    first = read_scores(results / "scores.csv")
    page = (results / "report.html").read_text(encoding="utf-8")
    assert failing.returncode != 0
    assert "out of luck" in failing.stderr
    assert page.index("&lt;b&gt;out of luck") < page.index("Findings")
    assert (first["status"] != "ok").sum() == 4
    assert set(first["method"]) == {"Centroids", "Centroids-supervised", "Bayes"}
    assert first["value"].min() > 0.8

    untouched = results / "work/fits/mine/plants/own-Bayes.pickle"
    fitted_at = untouched.stat().st_mtime_ns
    (folder / "my_model.py").write_text(MODEL + "FAILS_AT = None")
    mended = run()
    second = read_scores(results / "scores.csv")
    assert mended.returncode == 0, mended.stderr
    assert untouched.stat().st_mtime_ns == fitted_at
    assert len(second) == 3 * 2 * 2 * 2
    assert len(first.drop(columns="seconds").merge(second)) == len(first) - 4

    assert "Nothing to be done" in run().stderr
