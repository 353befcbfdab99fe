"""Whole fits on a stand-in for a GPU give the CPU's predictions."""

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_digits

from contract import keep_first, two_blobs
from fewlabel import GCN, DeepClassifier, GCNRegressor
from fewlabel.methods.deep import inputs
from fewlabel.methods.deep.classifier import METHODS
from pretend_gpu import GPU, PretendGpu

DIGITS = load_digits()
DATA = {
    "table": two_blobs(),
    "images": (DIGITS.images[:40], keep_first(DIGITS.target[:40], 20)),
    "sparse": (sparse.csr_array(DIGITS.data[:40]), keep_first(DIGITS.target[:40], 20)),
}


def deep(method):
    return DeepClassifier(method, steps=2, batch_size=8, unlabeled_batch_size=8, random_state=0)


def assert_same_on_both_devices(model, X, y):
    predict = "predict_proba" if hasattr(model, "predict_proba") else "predict"
    expected = getattr(clone(model).set_params(device="cpu").fit(X, y), predict)(X)
    with PretendGpu() as gpu:
        predicted = getattr(clone(model).set_params(device=GPU.type).fit(X, y), predict)(X)
    assert gpu.n_operations > 10
    np.testing.assert_allclose(predicted, expected, atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("data", ["table", "images"])
def test_each_method(method, data):
    assert_same_on_both_devices(deep(method), *DATA[data])


def test_sparse_rows():
    assert_same_on_both_devices(deep("fixmatch"), *DATA["sparse"])


@pytest.mark.parametrize("cls", [GCN, GCNRegressor])
@pytest.mark.parametrize("data", ["table", "sparse"])
def test_graph_networks(cls, data):
    assert_same_on_both_devices(cls(steps=2, random_state=0), *DATA[data])


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (lambda x, side: x @ torch.eye(x.shape[-1]), "mixes devices"),
        (lambda x, side: x + torch.rand(x.shape), "mixes devices"),
        (lambda x, side: torch.as_tensor(x.numpy(), device=x.device), "no NumPy array"),
        (lambda x, side: x.double().float(), "float64"),
    ],
    ids=["product", "noise", "numpy", "float64"],
)
def test_a_planted_fault_is_caught(faulty, message, monkeypatch):
    monkeypatch.setattr(inputs, "cut_out", faulty)
    with pytest.raises((RuntimeError, TypeError), match=message):
        assert_same_on_both_devices(deep("fixmatch"), *DATA["images"])
