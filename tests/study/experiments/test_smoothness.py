import numpy as np
import pandas as pd
import pytest

from experiments import run_experiment
from fewlabel.core.types.table import Table
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.experiments.smoothness import SmoothnessExperiment


def smoothness(x, y, task="binary"):
    evaluation = Evaluation("d", task, Table(pd.DataFrame({"x": x}), pd.Series(y)))
    families = {"f": {"experiment": "e", "methods": ["m"]}}
    return run_experiment(SmoothnessExperiment(name="s", datasets=("d",), families=families, repeats=1), evaluation)[
        "value"
    ][0]


@pytest.mark.parametrize("flipped", [0, 0.15, 0.5])
def test_labels_flipped_with_chance_p_have_a_smoothness_of_one_less_two_p_squared(flipped):
    rng = np.random.default_rng(0)
    x = rng.random(1000)
    assert smoothness(x, (x > 0.5) ^ (np.arange(1000) < 1000 * flipped)) == pytest.approx(
        (1 - 2 * flipped) ** 2, abs=0.06
    )


def test_a_large_class_does_not_look_smooth_and_rows_without_a_label_are_left_out():
    rng = np.random.default_rng(0)
    x = rng.random(1500)
    y = np.where(x > 0.7, np.nan, rng.random(1500) < 0.1)
    assert smoothness(x, y) == pytest.approx(0, abs=0.05)


def test_for_numbers_it_is_the_share_of_variance_that_the_features_explain():
    rng = np.random.default_rng(0)
    x = rng.normal(size=1000)
    assert smoothness(x, x + rng.normal(size=1000), "regression") == pytest.approx(0.5, abs=0.06)
