import numpy as np
import pandas as pd

from experiments import run_experiment
from fewlabel.core.types.table import Table
from fewlabel.methods.trees import tree
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.experiments.comparison import Comparison
from fewlabel.study.experiments.tuning_rules import TuningRules
from fewlabel.study.method import Method


def test_it_scores_as_a_comparison_does_with_half_of_the_trials(monkeypatch):
    random, choices, choose = np.random.default_rng(0), [], tree.choose_supervision
    monkeypatch.setattr(tree, "choose_supervision", lambda *args: choices.append(len(args[0])) or choose(*args))
    X = random.normal(size=(150, 4))
    table = Table(pd.DataFrame(X), pd.Series(X[:, 0] + random.normal(size=150)))
    entries = {
        "twin": {"unlabeled": "drop", "params": {"supervision": 1}},
        "clear": {"twin": "twin"},
        "lowest": {"twin": "twin", "params": {"supervision_rule": "lowest_loss"}},
    }
    methods = [Method.model_validate({"name": n, "class": "fewlabel.PCTRegressor", **e}) for n, e in entries.items()]

    def run(kind):
        experiment = kind(name="rules", datasets=("noisy",), n_labeled=(30,), repeats=6, min_unlabeled=30)
        evaluation = Evaluation("noisy", "regression", table, experiment.make(table, 0), methods)
        choices.clear()
        scores = run_experiment(experiment, evaluation).drop(columns="seconds")
        return scores, sum(grid_size > 1 for grid_size in choices) / 2  # Both rules choose from each set of trials.

    (shared, n_shared), (separate, n_separate) = run(TuningRules), run(Comparison)
    pd.testing.assert_frame_equal(shared, separate)
    assert set(shared.status) == {"ok"} and (n_shared, n_separate) == (6, 12)
    values = shared.groupby("method").value.apply(list)
    assert values["clear"] != values["lowest"]
