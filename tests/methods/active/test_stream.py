import pickle

import numpy as np
import pytest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from contract import mixed_frame
from fewlabel import InputError, StreamSampler

X = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
Y = np.where(X[:, 0] > 0, "high", "low")


def taught(**params):
    return StreamSampler(LogisticRegression(), random_state=0, **params).teach_each(X[:100], Y[:100])


@pytest.mark.parametrize("budget", [0.01, 0.1, 0.5, 1])
def test_it_never_overspends_and_spends_nearly_all(budget):
    asked = taught(budget=budget).ask_each(X).cumsum()
    assert (asked <= np.ceil(np.round(budget * np.arange(1, 2001), 9))).all()
    assert asked[-1] >= budget * 2000 - 8


def test_it_stops_at_max_labels():
    assert taught(max_labels=7).ask_each(X).sum() == 7


def test_it_asks_near_the_boundary():
    assert np.median(np.abs(X[taught().ask_each(X), 0])) < 0.15  # Random questions give 0.5.


def test_a_decision_does_not_depend_on_later_rows():
    one_by_one = taught()
    assert [one_by_one.ask(x) for x in X[:150]] == taught().ask_each(X)[:150].tolist()


def test_it_resumes_from_a_pickle():
    sampler = taught()
    sampler.ask_each(X[:500])
    assert (pickle.loads(pickle.dumps(sampler)).ask_each(X[500:]) == sampler.ask_each(X[500:])).all()


def test_it_starts_without_labels_on_raw_rows_and_takes_a_late_class():
    frame, blob = mixed_frame()
    sampler = StreamSampler(budget=0.3, random_state=0)
    for (_, row), own in zip(frame.iterrows(), blob, strict=True):
        if sampler.ask(row):
            sampler.teach(row, "ab"[own])
    assert np.mean(sampler.predict(frame) == np.array(["a", "b"])[blob]) > 0.9
    late = {"a": -50, "b": -50, "colour": "green"}
    for _ in range(3):
        sampler.teach(late, "c")
    assert sampler.predict(frame[:1].assign(**late)).tolist() == ["c"]


def test_it_learns_several_numbers():
    sampler = StreamSampler(budget=0.2, random_state=0)
    for rows in np.split(X[:500], 5):
        asked = rows[sampler.ask_each(rows)]
        sampler.teach_each(asked, asked * [1, 100])
    assert (np.abs(sampler.predict(X) / [1, 100] - X).mean(axis=0) < 0.15).all()


def test_a_fitted_model_answers_in_its_own_classes_whichever_were_taught():
    rows, classes = np.arange(3.0)[:, None], ["a", "b", "c"]
    sampler = StreamSampler(FrozenEstimator(KNeighborsClassifier(1).fit(rows, classes)))
    assert sampler.teach_each(rows[1:], classes[1:]).predict(rows).tolist() == classes


def test_a_class_that_only_partly_labelled_rows_have_shifts_no_other():
    rows, labels = np.arange(3.0)[:, None], [["a", None], ["b", "x"], ["c", "y"]]
    sampler = StreamSampler(KNeighborsClassifier(1)).teach_each(rows, labels)
    assert sampler.predict(rows[1:]).tolist() == labels[1:]


def test_misuse_is_refused_with_the_cause():
    with pytest.raises(InputError, match="budget"):
        StreamSampler(budget=50).ask(X[0])
    with pytest.raises(InputError, match="give one row"):
        StreamSampler().ask(X)
    with pytest.raises(InputError, match="no label"):
        StreamSampler().predict(X)


def test_the_fits_of_a_stream_grow_with_the_logarithm_of_its_labels():
    sampler, sizes = taught(budget=0.5), set()
    for x, label in zip(X[:600], Y, strict=False):
        if sampler.ask(x):
            sampler.teach(x, label)
        sizes.add(len(sampler.learner_.labeled))
    assert len(sizes) <= np.log(4) / np.log(1.1) + 1
    assert max(sizes) * 1.1 + 1 >= len(sampler.y_) > 380
