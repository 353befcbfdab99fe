from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from sklearn import metrics as sk

from fewlabel import NotApplicable
from fewlabel.core.protocol.metrics import lower_is_better
from fewlabel.study.evaluation.labels import LabelCoder
from fewlabel.study.evaluation.metrics import METRICS, Metric

RNG = np.random.default_rng(0)
ROWS = np.arange(90)
NAMES = np.array(["ash", "fern", "oak"])
CODES, P = RNG.integers(3, size=90), RNG.dirichlet([1] * 3, 90)
SETS, SCORES = RNG.integers(2, size=(90, 4)), RNG.random((90, 4))
NUMBERS, GUESSES = RNG.normal(size=(2, 90, 2))


def predictions(y, kind, answers, scores=None, labeled=ROWS):
    """Ten more rows have no true label, and wild answers."""
    y = pd.DataFrame(y).reindex(range(100))
    answers, scores = (None if own is None else np.concatenate([own, own[:10]]) for own in (answers, scores))
    return LabelCoder(y, kind, labeled).predictions(
        "inductive", np.arange(100), answers, scores, are_probabilities=True
    )


CLASSES = predictions(NAMES[CODES], "classes", P.argmax(axis=1), P)
LABEL_SETS = predictions(SETS, "label_sets", SCORES > 0.5, SCORES)
TWO_NUMBERS = predictions(NUMBERS, "numbers", GUESSES)


@pytest.mark.parametrize(
    ("found", "metric", "expected"),
    [
        (CLASSES, "accuracy", sk.accuracy_score(CODES, P.argmax(axis=1))),
        (CLASSES, "balanced_accuracy", sk.balanced_accuracy_score(CODES, P.argmax(axis=1))),
        (CLASSES, "macro_f1", sk.f1_score(CODES, P.argmax(axis=1), average="macro")),
        (CLASSES, "auroc", sk.roc_auc_score(CODES, P, multi_class="ovr")),
        (CLASSES, "log_loss", -np.log(P[ROWS, CODES]).mean()),
        (CLASSES, "sklearn.metrics.cohen_kappa_score", sk.cohen_kappa_score(CODES, P.argmax(axis=1))),
        (CLASSES, {"function": "sklearn.metrics.top_k_accuracy_score"}, np.mean(P.argmin(axis=1) != CODES)),
        (TWO_NUMBERS, "mae", np.abs(NUMBERS - GUESSES).mean()),
        (TWO_NUMBERS, "rmse", np.sqrt(((NUMBERS - GUESSES) ** 2).mean(axis=0)).mean()),
        (TWO_NUMBERS, "r2", sk.r2_score(NUMBERS, GUESSES)),
        (TWO_NUMBERS, "sklearn.metrics.max_error", np.abs(NUMBERS - GUESSES).max(axis=0).mean()),
        (LABEL_SETS, "average_precision", sk.average_precision_score(SETS, SCORES, average="micro")),
        (LABEL_SETS, "auroc", sk.roc_auc_score(SETS, SCORES, average="micro")),
        (LABEL_SETS, "hamming_loss", np.mean((SCORES > 0.5) != SETS)),
        (LABEL_SETS, "subset_accuracy", np.mean(((SCORES > 0.5) == SETS).all(axis=1))),
        (LABEL_SETS, "micro_f1", sk.f1_score(SETS.ravel(), SCORES.ravel() > 0.5)),
        (LABEL_SETS, "ranking_loss", sk.label_ranking_loss(SETS, SCORES)),
        (LABEL_SETS, "sklearn.metrics.average_precision_score", sk.average_precision_score(SETS, SCORES)),
    ],
)
def test_a_metric_agrees_with_its_definition_on_the_rows_whose_truth_is_known(found, metric, expected):
    assert Metric.model_validate(metric)(found) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("found", "perfect"),
    [
        (CLASSES, predictions(NAMES[CODES], "classes", CODES, np.eye(3)[CODES])),
        (LABEL_SETS, predictions(SETS, "label_sets", SETS, SETS)),
        (TWO_NUMBERS, predictions(NUMBERS, "numbers", NUMBERS)),
    ],
)
def test_each_name_gives_the_right_direction(found, perfect):
    strata = np.zeros(len(found.rows), int)
    found, perfect = replace(found, strata=strata), replace(perfect, strata=strata)
    for name in METRICS[found.target_type]:
        assert (Metric(name=name)(perfect) < Metric(name=name)(found)) == lower_is_better(name), name


def test_a_class_that_drew_no_label_counts_against_the_method():
    labeled = np.flatnonzero(CODES != 1)
    found = predictions(NAMES[CODES], "classes", CODES // 2, np.eye(2)[CODES // 2], labeled)
    assert Metric(name="balanced_accuracy")(found) == pytest.approx(2 / 3)
    assert Metric(name="log_loss")(found) == pytest.approx(36.04 * np.mean(CODES == 1), rel=1e-3)
    assert Metric(name="auroc")(found) == pytest.approx(
        sk.roc_auc_score(CODES, np.eye(3)[CODES // 2 * 2], multi_class="ovr")
    )


def test_several_targets_have_their_own_classes_and_scores():
    two = CODES % 2
    scores = np.column_stack([P, np.eye(2)[two]])
    found = predictions({"tree": NAMES[CODES], "odd": two}, "classes", np.column_stack([P.argmax(axis=1), two]), scores)
    assert Metric(name="auroc")(found) == pytest.approx((Metric(name="auroc")(CLASSES) + 1) / 2)
    assert found.to_frame()["score:tree:oak"][:90].tolist() == P[:, 2].tolist()


def test_margins_give_no_log_loss():
    with pytest.raises(NotApplicable, match="predict_proba"):
        Metric(name="log_loss")(replace(CLASSES, are_probabilities=False))


@pytest.mark.parametrize(
    ("metric", "message"), [("makro_f1", "did you mean 'macro_f1'"), ("my_module.cost", "name: cost_loss if lower")]
)
def test_an_unknown_name_or_direction_is_refused(metric, message):
    with pytest.raises(ValidationError, match=message):
        Metric.model_validate(metric)
