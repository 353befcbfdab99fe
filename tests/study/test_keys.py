"""What each kind of change fits, counted by the calls of `fit`, through the steps that the workflow runs."""

import gzip
import json
import os
import pickle
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import f1_score

from fewlabel import InputError
from fewlabel.core.paths import ROOT
from fewlabel.core.protocol.fits import read_fits
from fewlabel.study import fitting
from fewlabel.study.plan import Plan
from fewlabel.study.running import store
from studies import edit, forget, plot_data_of, run_steps

# Its answers depend on the global generators, which each fit must find in one state.
MODULE = """
import pathlib, random, time
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import GaussianNB

class Bayes(ClassifierMixin, BaseEstimator):
    def __init__(self, name="Bayes", smoothing=1e-9, model=None):
        self.name, self.smoothing, self.model = name, smoothing, model

    def fit(self, X, y):
        with open("calls", "a") as file:
            print(self.name, file=file)
            if pathlib.Path("limit").exists() and file.tell() > int(pathlib.Path("limit").read_text()):
                raise KeyboardInterrupt
        noise = np.random.normal(size=X.shape) * random.random()
        self.model_ = GaussianNB(var_smoothing=self.smoothing).fit(X + noise, y)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X):
        return self.model_.predict(X)

    def predict_proba(self, X):
        return self.model_.predict_proba(X)

class NoProbabilities(Bayes):
    def predict_proba(self, X):
        raise RuntimeError("not written yet")

class SlowToPredict(Bayes):
    def predict(self, X):
        start = time.process_time()
        while time.process_time() < start + 0.05:
            pass
        return super().predict(X)

def wrong_loss(y_true, y_pred):
    return np.mean(y_true != y_pred)
"""
BAYES = {"name": "Bayes", "class": "counted.Bayes", "unlabeled": "drop", "family": "mine"}
RIVAL = BAYES | {"name": "Rival", "params": {"name": "Rival"}}
EXPERIMENT = {"name": "e", "datasets": ["cells"], "methods": ["Bayes"], "n_labeled": [20], "repeats": 2}
REUSE = {"reuse": ["results/first"]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("FEWLABEL_CACHE", str(tmp_path / "cache"))
    load_breast_cancer(as_frame=True).frame.iloc[::2, -4:].to_csv("cells.csv", index=False)
    Path("counted.py").write_text(MODULE)


def plan(name="first", top=None, **changes):
    forget("counted")
    config = {
        "datasets": [{"name": "cells", "path": "cells.csv"}],
        "methods": [BAYES, RIVAL],
        "experiments": [EXPERIMENT | changes],
    }
    return Plan(config | (top or {}), [f"{name}.yaml"])


def run(study):
    """The scores, and how often each method's `fit` was called."""
    Path("calls").write_text("")
    scores = run_steps(study)
    return scores, dict(Counter(Path("calls").read_text().split()))


GROWTH = [
    ({}, {"Bayes": 2}),
    ({"title": "Renamed", "name": "other"}, {}),
    ({"repeats": 3}, {"Bayes": 1}),
    ({"n_labeled": [10, 20]}, {"Bayes": 3}),
    ({"methods": ["Rival", "Bayes"]}, {"Rival": 6}),
    ({"grid": {"Rival": {"smoothing": [0.1]}}}, {"Rival": 6}),
    ({"grid": {"Rival": {"smoothing": [0.5, 0.1]}}}, {"Rival": 6}),
    ({"metrics": ["auroc", "accuracy", "counted.wrong_loss"]}, {}),
    ({"keep_predictions": True}, {}),
]


@pytest.mark.parametrize("through_reuse", [False, True])
def test_a_study_that_grows_fits_only_the_new_cases_and_ends_as_one_that_ran_at_once(through_reuse):
    settings = {}
    for step, (change, expected_calls) in enumerate(GROWTH):
        settings |= change
        name = f"step{step}" if through_reuse else "grown"
        top = {"reuse": [f"results/step{earlier}" for earlier in range(step)]} if through_reuse else {}
        experiment = EXPERIMENT | settings
        grown, calls = run(plan(name, top | {"experiments": [experiment]}))
        assert calls == expected_calls, change

    whole, calls = run(plan("whole", {"experiments": [experiment]}))
    assert calls == {"Bayes": 6, "Rival": 12}
    assert whole["value"].nunique() > 50
    pd.testing.assert_frame_equal(grown, whole, check_exact=True)
    kept = [pd.read_parquet(f"results/{study}/other.cells.parquet") for study in (name, "whole")]
    pd.testing.assert_frame_equal(*kept)


@pytest.mark.parametrize(
    ("experiment", "growth"),
    [
        ({"extends": "quick/pictures", "methods": ["Harmonic"], "n_labeled": [6]}, {"n_labeled": [6, 12]}),
        (
            {"kind": "queries", "datasets": ["cells"], "methods": ["Bayes"], "rounds": 2, "repeats": 1},
            {"strategies": ["margin", "entropy", "stream"], "rounds": 3},
        ),
        (
            {"kind": "harm", "datasets": ["cells"], "methods": ["Bayes"], "repeats": 1, "n_unlabeled": 50, "shift": []},
            {"shift": [1]},
        ),
    ],
    ids=["pictures", "queries", "harm"],
)
def test_other_kinds_grow_and_resume_to_the_same_scores_and_plot_data(experiment, growth):
    def study(name, reuse=(), **changes):
        return plan(name, {"reuse": reuse, "experiments": [EXPERIMENT, {"name": "k", **experiment, **changes}]})

    run(study("grown"))
    cached = sorted(Path("results/grown/work/cache").glob("*/*"), key=os.path.getmtime)
    for path in cached[1::2]:  # So some fits build on one that is found, and has left no model.
        path.unlink()
    grown, whole = study("grown", **growth), study("whole", **growth)
    pd.testing.assert_frame_equal(run(grown)[0], run(whole)[0], check_exact=True)
    assert plot_data_of(grown) == plot_data_of(whole)

    reusing = study("reusing", ["results/whole"], **growth)
    assert list(reusing.jobs()) == []
    pd.testing.assert_frame_equal(run(reusing)[0], run(whole)[0], check_exact=True)
    assert plot_data_of(reusing) == plot_data_of(whole)


def test_a_metric_or_a_rival_that_is_added_to_the_methods_file_refits_nothing():
    run(plan())
    added = """
from sklearn.metrics import f1_score
WEIGHT = 2

def new_score(y_true, y_pred):
    return WEIGHT * f1_score(y_true, y_pred)

class Newcomer(Bayes):
    pass

def wrong_loss("""
    edit("counted.py", "def wrong_loss(", added)
    top = {"methods": [BAYES, RIVAL | {"class": "counted.Newcomer"}]}
    scores, calls = run(plan(top=top, methods=["Bayes", "Rival"], metrics=["counted.new_score"]))
    assert calls == {"Rival": 2}

    edit("counted.py", "WEIGHT = 2", "WEIGHT = 4")
    doubled, calls = run(plan(top=top, methods=["Bayes", "Rival"], metrics=["counted.new_score"]))
    assert calls == {}
    assert doubled["value"].tolist() == (2 * scores["value"]).tolist()


def test_more_rounds_of_queries_go_on_from_the_last_point():
    queries = {"kind": "queries", "repeats": 1, "batch": 5}
    assert run(plan(**queries, rounds=4))[1] == {"Bayes": 1 + 2 * 4}
    # For each of the two strategies, the last model and two new ones.
    assert run(plan(**queries, rounds=6))[1] == {"Bayes": 2 * 3}
    assert run(plan(**queries, rounds=3))[1] == {}


def test_a_killed_job_keeps_its_finished_fits_and_a_damaged_one_is_fitted_again():
    Path("limit").write_text(str(3 * len("Bayes\n")))
    with pytest.raises(KeyboardInterrupt):
        run(plan(repeats=5))
    Path("limit").unlink()
    resumed, calls = run(plan(repeats=5))
    assert calls == {"Bayes": 2}
    pd.testing.assert_frame_equal(resumed, run(plan("whole", repeats=5))[0])

    key = read_fits(Path("results/first")).query("method == 'Bayes'")["key"].iloc[0]
    path = Path("results/first/work/cache/cells", key)
    path.write_bytes(path.read_bytes()[:-9])
    assert run(plan(repeats=5))[1] == {"Bayes": 1}


@pytest.mark.parametrize(
    ("top", "change", "file_edit", "cause"),
    [
        ({"seed": 1}, {}, None, "`seed` is 1 here and 0 there"),
        ({}, {"test_fraction": 0.2}, None, "`test_fraction` is 0.2 here and 0.3 there"),
        ({}, {"encoder": "TableEncoder"}, None, "the class or parameters of Bayes differ"),
        ({}, {}, ("counted.py", "1e-9", "1e-3"), "the code of Bayes differs"),
        ({}, {}, ("cells.csv", ",1\n", ",0\n"), "the entry, files or reader of cells differ"),
        ({}, {}, ("model/weights", "first", "other"), "a file or model folder that Bayes reads differs"),
        ({}, {}, ("words.txt", "first", "other"), "a file or model folder that Bayes reads differs"),
    ],
)
def test_a_change_refits_in_the_study_and_in_one_that_reuses_it_which_says_why(top, change, file_edit, cause):
    Path("model").mkdir()
    for path in ("model/weights", "words.txt"):
        Path(path).write_text("first")
    top = top | {"methods": [BAYES | {"params": {"model": "model"}, "reads": ["words.txt"]}]}
    first = plan(top={"methods": top["methods"]})
    run(first)
    if file_edit:
        edit(*file_edit)

    second = plan("second", top | REUSE, **change)
    assert second.reuse_notes()[1:] == [f"- {cause}"]
    assert run(second)[1] == {"Bayes": 2}
    again = plan(top=top, **change)
    assert again.describe_job("e", "cells", "mine") != first.describe_job("e", "cells", "mine")
    assert run(again)[1] == {"Bayes": 2}


@pytest.mark.parametrize("table", ["leaves.parquet", "leaves.xlsx", "leaves.csv"])
def test_the_images_that_a_table_names_are_part_of_the_keys(table):
    Path("photos").mkdir()
    for number in range(8):
        Image.new("L", (8, 8), number).save(f"photos/leaf {number}.PNG")
    frame = pd.DataFrame({"photo": [f"leaf {number}.PNG" for number in range(8)], "kind": ["oak", "elm"] * 4})
    getattr(frame, {"x": "to_excel", "t": "to_parquet", "v": "to_csv"}[table[-1]])(table, index=False)
    top = {"datasets": [{"name": "cells", "path": table, "image_folder": "photos"}]}

    before = plan(top=top)
    fingerprints, files = before.fingerprints, before.describe_files("cells")
    assert plan(top=top).fingerprints == fingerprints
    Image.new("L", (8, 8), 200).save("photos/leaf 5.PNG")
    after = plan(top=top)
    assert after.fingerprints != fingerprints
    assert after.describe_files("cells") != files


def test_a_model_of_the_hub_refits_once_its_revision_moves(monkeypatch, tmp_path):
    def download(commit):
        repository = tmp_path / "hub/models--lab--model"
        (repository / "snapshots" / commit).mkdir(parents=True)
        (repository / "snapshots" / commit / "config.json").write_text("{}")
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs/main").write_text(commit)

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    top = {"methods": [BAYES | {"params": {"model": "lab/model"}}]}
    job = plan(top=top).describe_job("e", "cells", "mine")
    download("a" * 40)
    run(plan(top=top))
    assert plan(top=top).describe_job("e", "cells", "mine") == job
    assert list(plan("second", top | REUSE).jobs()) == []

    download("b" * 40)
    assert "- the model lab/model@main has another revision here" in plan("second", top | REUSE).reuse_notes()
    assert plan(top=top).describe_job("e", "cells", "mine") != job
    assert run(plan(top=top))[1] == {"Bayes": 2}

    shutil.rmtree(tmp_path / "hub")
    assert list(plan("second", top | REUSE).jobs()) == []


def test_code_that_is_edited_during_a_run_is_not_cached_under_the_old_key():
    study = plan()
    study.job_surroundings("e", "cells", "mine")
    os.utime("counted.py", (0, 0))
    run(study)
    assert not any(path.name in set(read_fits(study.results)["key"]) for path in study.results.rglob("*"))


def test_a_study_without_predictions_gives_the_metrics_that_it_has_and_no_other():
    first, _ = run(plan(top={"cache_predictions": False}, metrics=["accuracy", "auroc"]))
    fewer, calls = run(plan("second", REUSE, metrics=["auroc"]))
    assert calls == {}
    assert fewer["value"].tolist() == first.query("metric == 'auroc'")["value"].tolist()

    other = plan("third", REUSE, metrics=["macro_f1"])
    assert "a metric that it lacks needs a fit" in other.reuse_notes()[1]
    assert run(other)[1] == {"Bayes": 2}

    kept = plan("fourth", REUSE, methods=["Bayes", "Rival"], metrics=["accuracy", "auroc"], keep_predictions=True)
    assert "not in predictions/" in "".join(kept.reuse_notes())
    assert run(kept)[1] == {"Rival": 2}
    assert set(pd.read_parquet("results/fourth/e.cells.parquet")["method"]) == {"Rival"}
    assert not Plan.of_papers().caches_predictions


def test_probabilities_that_no_metric_needs_cannot_fail_a_fit_and_a_failure_is_never_taken_over():
    top = {"methods": [BAYES | {"class": "counted.NoProbabilities"}]}
    assert set(run(plan(top=top))[0]["status"]) == {"ok"}
    assert run(plan(top=top, metrics=["macro_f1"]))[1] == {}

    for study in (plan(top=top, metrics=["auroc"]), plan(top=top, metrics=["auroc"])):
        scores, calls = run(study)
        assert calls == {"Bayes": 2}
        assert set(scores.query("method == 'Bayes'")["status"]) == {"failed: RuntimeError: not written yet"}
    assert run(plan("second", top | REUSE, metrics=["auroc"]))[1] == {"Bayes": 2}


def test_another_studys_cache_runs_no_code():
    class Harmful:
        def __reduce__(self):
            return os.mkdir, ("harmed",)

    run(plan())
    for key in read_fits(Path("results/first"))["key"]:
        path = Path("results/first/work/cache/cells", key)
        header = gzip.decompress(path.read_bytes()).partition(b"\n")[0]
        path.write_bytes(gzip.compress(header + b"\n" + pickle.dumps([Harmful()])))
    assert run(plan("second", REUSE, metrics=["auroc"]))[1] == {"Bayes": 2}
    assert not Path("harmed").exists()


def test_the_provenance_counts_the_fits_taken_over_and_names_the_software_of_earlier_runs(monkeypatch):
    run(plan())
    monkeypatch.setattr(fitting, "environment", lambda: {"python": "newer"})
    run(plan("second", REUSE, repeats=3))
    (source,) = json.loads(Path("results/second/provenance.json").read_text())["reused"]
    assert (source["folder"], source["fits"]) == ("results/first", 4)

    run(plan(repeats=3))
    environments = json.loads(Path("results/first/provenance.json").read_text())["environments"]
    assert [environment["python"] == "newer" for environment in environments] == [False, True]


def test_a_folder_without_a_finished_study_is_refused_and_one_without_keys_says_so():
    with pytest.raises(InputError, match=r"results/absent lacks the scores\.csv"):
        plan(top={"reuse": ["results/absent"]})
    assert plan(top={"reuse": ["results/reference"]}).reused[0].folder == ROOT / "results/reference"

    run(plan())
    Path("results/first/jobs.parquet").unlink()
    (note,) = plan("second", REUSE).reuse_notes()
    assert "an earlier version" in note


def test_each_fit_is_listed_once_with_its_two_times_and_what_its_tuner_chose():
    grid = {"n_neighbors": [3, 5]}
    search = {"estimator": {"class": "sklearn.neighbors.KNeighborsClassifier"}, "param_grid": grid, "cv": 2}
    methods = [
        BAYES | {"class": "counted.SlowToPredict"},
        {"name": "Tuned", "class": "sklearn.model_selection.GridSearchCV", "params": search, "unlabeled": "drop"},
    ]
    study = plan(top={"methods": methods}, methods=["Bayes", "Tuned"], metrics=["accuracy", "macro_f1"])
    run(study)
    fits = read_fits(study.results).set_index("method")
    assert Counter(fits.index) == {"Bayes": 2, "Tuned": 2, "Constant": 2}
    assert (fits.loc["Bayes", "predict_seconds"] >= 0.1).all()
    assert fits.loc["Bayes", "fit_seconds"].min() < 0.1  # The other fit may have paid for collecting garbage.
    assert all(json.loads(tuned)["n_neighbors"] in (3, 5) for tuned in fits.loc["Tuned", "tuned"])
    assert set(fits.loc["Bayes", "tuned"]) == {"{}"}
    assert list(read_fits(Path("results/absent"))) == list(read_fits(study.results))


def test_kept_predictions_give_the_scores():
    study = plan(keep_predictions=True, metrics=["macro_f1"], repeats=1)
    scores = run(study)[0].set_index(["method", "setting"])["value"]
    rows = pd.read_parquet("results/first/e.cells.parquet")
    _, table = store.load("results/first/work/cells")
    assert rows["truth"].tolist() == table.y.iloc[rows["row"]].tolist()
    assert not rows.duplicated(["method", "row"]).any()
    assert np.allclose(rows["score:0"] + rows["score:1"], 1)
    for key, group in rows.groupby(["method", "setting"]):
        assert scores[key] == pytest.approx(f1_score(group["truth"], group["predicted"], average="macro"))


def test_torch_is_seeded_even_if_a_fit_is_the_first_to_import_it():
    program = """
from fewlabel.study.evaluation.seeding import seed_global_generators
seed_global_generators(7)
import torch
first = torch.rand(3)
seed_global_generators(7)
assert torch.equal(first, torch.rand(3)) and torch.initial_seed() == 7
"""
    subprocess.run([sys.executable, "-c", program], check=True)
