import json

import numpy as np
import pytest
from scipy.io import savemat

from fewlabel import InputError
from fewlabel.data.catalogue import Dataset
from fewlabel.methods.weak.base import measured_accuracies


def load(**entry):
    return Dataset.model_validate({"name": "mine", "task": "votes", **entry}).load()


def crowd(tmp_path, votes, gold, **options):
    (tmp_path / "votes.csv").write_text(votes)
    (tmp_path / "gold.csv").write_text(gold)
    return load(reader="crowd", path=tmp_path / "votes.csv", gold=tmp_path / "gold.csv", **options)


@pytest.mark.parametrize(
    ("votes", "gold", "options"),
    [
        ("item,worker,label\n7,al,cat\n7,bo,dog\n3,al,cat\n", "item,label\n9,dog\n3,cat\n3,cat\n", {}),
        ("Label;Task;Worker\ncat;7;al\n\ndog;7;bo\ncat ;3;al\n", "Label;Task\nCat;3.0\n", {}),
        ("7\tal\tcat\n7\tbo\tdog\n3\tal\tcat\n", "3\tcat\n", {"header": False}),
    ],
)
def test_gold_labels_are_joined_to_the_votes_by_item(tmp_path, votes, gold, options):
    data = crowd(tmp_path, votes, gold, **options)
    assert data.votes.counts.tolist() == [[1, 1], [1, 0]]
    assert data.known.tolist() == [False, True]
    assert data.y[1] == data.votes.classes[0] == "cat"


@pytest.mark.parametrize(
    ("gold", "message"),
    [("item,label\n7,a\n7,b\n", "two labels"), ("item,label\n8,a\n", "share no item"), ("item,x\n7,a\n", "'label'")],
)
def test_gold_labels_that_do_not_fit_are_refused(tmp_path, gold, message):
    with pytest.raises(InputError, match=message):
        crowd(tmp_path, "item,worker,label\n7,al,a\n7,bo,b\n", gold)


def test_a_vote_without_an_item_is_refused_by_its_row(tmp_path):
    with pytest.raises(InputError, match=r"votes\.csv: row 4 names no item"):
        crowd(tmp_path, "item,worker,label\n7,al,a\n\n,bo,b\n", "item,label\n7,a\n")


def test_wrench_gives_votes_gold_labels_and_texts(tmp_path):
    path = tmp_path / "train.json"
    items = {str(k): {"label": k % 2, "weak_labels": [k % 2, -1], "data": {"text": f"text {k}"}} for k in range(3)}
    path.write_text(json.dumps(items))
    data = load(reader="wrench", path=path, rows=2)
    assert (data.votes.counts.tolist(), data.y.tolist(), data.X[1]) == ([[1, 0], [0, 1]], [0, 1], "text 1")
    path.write_text('{"0": {"label": 1}}')
    with pytest.raises(InputError, match="weak_labels"):
        load(reader="wrench", path=path)


def test_simulated_sources_have_the_accuracy_and_coverage_asked_for():
    groups = [{"count": 2, "accuracy": [0.5, 0.9], "coverage": 0.6}, {"accuracy": 0.8, "coverage": 0.2, "label": 2}]
    data = load(reader="votes", rows=20_000, balance=[2, 1, 1], groups=groups)
    np.testing.assert_allclose(measured_accuracies(data.votes, data.y), [0.5, 0.9, 0.8], atol=0.02)
    np.testing.assert_allclose(data.votes.cast.mean(axis=0), [0.6, 0.6, 0.2], atol=0.02)
    with pytest.raises(ValueError, match="no rule for class 0"):
        load(reader="votes", groups=[{"accuracy": 0.9, "coverage": 0.9, "label": 0}])


def test_a_matlab_file_gives_votes_and_gold_labels(tmp_path):
    path = tmp_path / "votes.mat"
    savemat(path, {"train_pred": [[0.0, 0.0], [-1.0, 1.0]], "train_labels": [1, 1]})
    data = load(reader="vote_matrix", path=path)
    assert (data.votes.counts.tolist(), data.y.tolist()) == ([[2, 0], [0, 1]], [1, 1])
    savemat(path, {"train_pred": [[0, 1]], "train_labels": [1, 1]})
    with pytest.raises(InputError, match="train_labels has 2"):
        load(reader="vote_matrix", path=path)
