import sys
import time

import numba
import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import average_precision_score, log_loss, mean_absolute_error

from experiments import run_experiment
from fewlabel.data.catalogue import load_dataset
from fewlabel.study import method as method_module
from fewlabel.study.config import Study
from fewlabel.study.evaluation.clock import Clock
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId, run_fits


def run(dataset="wine", methods=(), listed=(), **settings):
    entry = {"name": "e", "datasets": [dataset], "n_labeled": [20], "repeats": 1, "settings": ["inductive"]} | settings
    study = Study(
        name="s", methods=list(methods), experiments=[entry | {"methods": [*listed, *(m["name"] for m in methods)]}]
    )
    (experiment,), table = study.experiments, load_dataset(dataset)
    evaluation = Evaluation(dataset, table.task, table, experiment.make(table, 0), study.methods_of(experiment))
    return run_experiment(experiment, evaluation).set_index("method"), evaluation


@pytest.fixture
def own(monkeypatch):
    def register(cls, **keys):
        monkeypatch.setattr(method_module, cls.__name__, cls, raising=False)
        return {"name": cls.__name__, "class": f"fewlabel.study.method.{cls.__name__}", "twin": None, **keys}

    return register


@pytest.mark.parametrize(
    ("dataset", "answer", "status"),
    [
        ("wine", lambda n: np.full(n, np.nan), "failed: ValueError: 53 of its 53 predictions, such as nan"),
        ("wine", lambda n: np.full(n, 0.7), "failed: ValueError: 53 of its 53 predictions, such as 0.7"),
        ("wine", lambda n: np.full(n, -1), "failed: ValueError: 53 of its 53 predictions, such as -1"),
        ("wine", lambda n: np.arange(n) % 2 - 1, "ok"),
        ("wine", lambda n: np.zeros(n - 1), "failed: ValueError: its predictions have the shape (52,)"),
        ("wine", lambda n: sys.exit("bad setting"), "failed: SystemExit: bad setting"),
        ("diabetes", lambda n: np.full(n, np.nan), "failed: ValueError: 133 of its 133 inductive predictions are NaN"),
        ("diabetes", lambda n: np.full(n, np.inf), "failed: rrmse: ValueError: it is inf"),
    ],
)
def test_answers_that_are_none_fail_the_fit_with_the_cause(own, dataset, answer, status):
    class Odd:
        def fit(self, X, y):
            pass

        def predict(self, X):
            return answer(len(X))

    scores, _ = run(dataset, [own(Odd)])
    assert scores.loc["Odd", "status"].startswith(status)
    assert scores.loc["Constant", "status"] == "ok"


def test_running_out_of_memory_is_not_scored():
    with pytest.raises(MemoryError):
        list(run_fits([Fit(FitId("m"), lambda: np.zeros(2**55))], Clock()))


def test_compiling_is_not_timed():
    def compile_and_run():
        numba.njit(lambda x: x.sum())(np.ones(2))
        return []

    start = time.process_time()
    (result,) = run_fits([Fit(FitId("m"), compile_and_run)], Clock())
    assert result.status == "ok"
    assert result.fit_seconds < (time.process_time() - start) / 2


def test_a_metric_that_a_method_cannot_give_costs_no_other():
    svm = {"name": "Margins", "class": "sklearn.svm.SVC", "unlabeled": "drop"}
    scores, _ = run(methods=[svm], metrics=["log_loss", "mae", "auroc", "macro_f1"])
    assert scores.loc["Margins", "metric"].tolist() == ["log_loss", "auroc", "macro_f1"]
    assert scores.loc["Margins", "status"].tolist() == [
        "skipped: log_loss: the method has no `predict_proba`",
        "ok",
        "ok",
    ]
    assert scores.loc["Margins", "value"].iloc[1] > 0.9


@pytest.mark.parametrize(
    ("dataset", "metric", "expected"),
    [
        ("wine", "accuracy", lambda y, truth: DummyClassifier().fit(y, y).score(truth, truth)),
        ("wine", "log_loss", lambda y, truth: log_loss(truth, DummyClassifier().fit(y, y).predict_proba(truth))),
        ("sim_mtr", "mae", lambda y, truth: mean_absolute_error(truth, DummyRegressor().fit(y, y).predict(truth))),
        (
            "sim_mlc",
            "average_precision",
            lambda y, truth: average_precision_score(truth, np.tile(y.mean(), (len(truth), 1)), average="micro"),
        ),
    ],
)
def test_the_constant_predictor_is_scikit_learns_dummy(dataset, metric, expected):
    scores, evaluation = run(dataset, listed=["Constant"], metrics=[metric])
    y, (split,) = evaluation.data.y, evaluation.splits
    assert scores.loc["Constant", "value"] == pytest.approx(expected(y.iloc[split.labeled], y.iloc[split.test]))


def test_an_encoder_is_fitted_once_a_repeat_on_the_training_rows_alone(own):
    fitted, given = [], []

    class FirstColumn:
        def fit(self, X):
            fitted.append(X)

        def transform(self, X):
            return X.to_numpy()[:, :1]

    class Encodes:
        def __init__(self, encoder=None):
            self.encoder = encoder

        def fit(self, X, y):
            given.append((type(self.encoder), type(X)))

        def predict(self, X):
            return np.zeros(len(X))

    encoder = own(FirstColumn)["class"]
    scores, evaluation = run(methods=[own(Encodes)], listed=["Harmonic"], encoder=encoder, n_labeled=[10, 20])
    (X,), split = fitted, evaluation.splits[0]
    assert sorted(X.iloc[:, 0]) == sorted(evaluation.data.X.iloc[split.train, 0])
    assert given == [(FirstColumn, pd.DataFrame)] * 2
    assert scores.loc["Harmonic", "value"].max() < run(listed=["Harmonic"])[0].loc["Harmonic", "value"] - 0.1


def test_a_method_that_ignores_unlabelled_rows_gains_nothing_at_any_swept_value():
    sweep, params = {"parameter": "min_samples_leaf", "values": [1, 8]}, {"supervision": 1}
    study = Study(
        name="s", experiments=[{"extends": "supervision", "methods": ["SSL-PCT"], "sweep": sweep, "params": params}]
    )
    (experiment,), table = study.experiments, load_dataset("digits")
    evaluation = Evaluation("d", table.task, table, experiment.make(table, 0)[:1], study.methods_of(experiment), params)
    scores = run_experiment(experiment, evaluation).query("setting == 'inductive'").set_index(["method", "variant"])
    assert scores.loc["SSL-PCT", "twin"].tolist() == ["PCT (1)", "PCT (8)"]
    assert scores.loc["SSL-PCT", "value"].tolist() == scores.loc["PCT", "value"].tolist()
    assert scores.loc["PCT", "value"].nunique() == 2
