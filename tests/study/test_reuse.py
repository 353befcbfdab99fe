"""Reused scores and kept predictions, through the steps that the workflow runs."""

import json
import sys
from pathlib import Path

import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import f1_score

from fewlabel import InputError
from fewlabel.core import sources
from fewlabel.core.paths import ROOT
from fewlabel.core.protocol.scores import read_scores
from fewlabel.study import local_files
from fewlabel.study.plan import Plan
from fewlabel.study.running import store
from fewlabel.study.steps import fit, gather, prepare, score, split

METHODS = [
    {"name": "Bayes", "class": "my_bayes.Bayes", "unlabeled": "drop"},
    {"name": "Mine", "class": "sklearn.semi_supervised.LabelSpreading", "unlabeled": -1},
]
EXPERIMENT = {"name": "e", "datasets": ["own"], "methods": ["Self-training", "Bayes"], "n_labeled": [20], "repeats": 1}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    load_breast_cancer(as_frame=True).frame.iloc[::2, -4:].to_csv("own.csv", index=False)
    Path("my_bayes.py").write_text("from sklearn.naive_bayes import GaussianNB as Bayes\n")
    monkeypatch.delitem(sys.modules, "my_bayes", raising=False)
    forget_files()


def forget_files():
    """As a new run has."""
    for module in (sources, local_files):
        for function in vars(module).values():
            getattr(function, "cache_clear", list)()


def plan(name="second", top=None, **changes):
    config = {
        "datasets": [{"name": "own", "path": "own.csv"}],
        "methods": METHODS,
        "experiments": [EXPERIMENT | changes],
    }
    return Plan(config | (top or {}), [f"{name}.yaml"])


def run(study):
    (name, experiment), outcomes = next(iter(study.experiments.items())), []
    prepare.run(study.describe_dataset("own"), ".", "data")
    split.run("own", "data", study.describe_split(name), study.study.seed, "splits.npz")
    for job in study.jobs():
        outcomes.append(job["family"])
        fit.run(study.describe_job(**job), "data", ["splits.npz"], outcomes[-1])
    if experiment.keep_predictions:
        score.run(study.describe_scoring(name, "own"), outcomes, "scored", "predictions.parquet")
        outcomes = ["scored"]
    study.results.mkdir(parents=True, exist_ok=True)
    outputs = (study.results / file for file in ("scores.csv", "plot_data", "provenance.json"))
    gather.run(outcomes, study.describe_study(), *map(str, outputs))
    return read_scores(study.results / "scores.csv").drop(columns="seconds")


def families(study):
    return [job["family"] for job in study.jobs()]


def test_only_the_new_method_is_fitted_and_the_scores_are_those_of_a_whole_run():
    run(plan("first"))
    more = {"methods": [*EXPERIMENT["methods"], "Mine"], "grid": {"Mine": {"alpha": [0.1, 0.5]}}, "title": "Other"}
    config = {"reuse": ["results/first"], "experiments": [EXPERIMENT | more | {"name": "mine"}]}
    extended = plan(top=config)
    assert families(extended) == ["own-Mine"]
    assert extended.reuse.notes() == ["results/first spares 2 of this study's fit jobs."]
    pd.testing.assert_frame_equal(run(extended), run(plan("whole", config | {"reuse": []})))
    (source,) = json.loads((extended.results / "provenance.json").read_text())["reused"]
    assert (source["folder"], [job["methods"][0] for job in source["jobs"]]) == ("results/first", ["Logistic", "Bayes"])


def test_nothing_is_reused_that_another_split_parameter_file_or_source_gave():
    run(plan("first"))
    reuse, both = {"reuse": "results/first"}, ["classic", "own-Bayes"]
    assert families(plan(top=reuse)) == []
    assert families(plan(top=reuse | {"seed": 1})) == both
    for change in (
        {"test_fraction": 0.2},
        {"metrics": ["auroc"]},
        {"keep_predictions": True},
        {"encoder": "TableEncoder"},
    ):
        assert families(plan(top=reuse, **change)) == both
    assert families(plan(top=reuse, grid={"Bayes": {"var_smoothing": [0.1]}})) == ["own-Bayes"]
    Path("my_bayes.py").write_text("from sklearn.naive_bayes import BernoulliNB as Bayes\n")
    forget_files()
    assert families(plan(top=reuse)) == ["own-Bayes"]
    Path("own.csv").write_text(Path("own.csv").read_text().replace(",1\n", ",0\n", 1))
    forget_files()
    assert families(plan(top=reuse)) == both


def test_a_failure_is_not_taken_over():
    grid = {"grid": {"Bayes": {"priors": [[1]]}}}
    assert run(plan("first", **grid))["status"].str.startswith("failed").any()
    assert "own-Bayes" in families(plan(top={"reuse": "results/first"}, **grid))


def test_a_folder_without_a_finished_study_is_refused_and_the_reference_is_found_from_anywhere():
    with pytest.raises(InputError, match=r"results/absent lacks the scores\.csv"):
        plan(top={"reuse": ["results/absent"]})
    assert plan(top={"reuse": ["results/reference"]}).reuse.studies[0].folder == ROOT / "results/reference"


def test_kept_predictions_give_the_same_scores_and_later_metrics_change_no_fit():
    kept = plan(keep_predictions=True)
    pd.testing.assert_frame_equal(run(kept), run(plan("plain")))
    later = plan(keep_predictions=True, metrics=["macro_f1", "sklearn.metrics.cohen_kappa_score"])
    for job in kept.jobs():
        assert later.describe_job(**job) == kept.describe_job(**job)
        assert later.job_classes("e", job["family"]) == kept.job_classes("e", job["family"])

    scores = run(later).query("metric == 'macro_f1'").set_index(["method", "setting"])["value"]
    rows, (_, table) = pd.read_parquet("predictions.parquet"), store.load("data")
    assert rows["truth"].tolist() == table.y.iloc[rows["row"]].tolist()
    assert not rows.duplicated(["method", "row"]).any()
    assert (rows["score:0"] + rows["score:1"]).to_numpy() == pytest.approx(1)
    for key, group in rows.groupby(["method", "setting"]):
        assert scores[key] == pytest.approx(f1_score(group["truth"], group["predicted"], average="macro"))
