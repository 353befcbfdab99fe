import subprocess
import sys

import numpy as np
import pytest
import torch
from scipy import sparse
from scipy.special import softmax
from scipy.stats import entropy
from sklearn.datasets import load_digits, make_moons
from torch import nn

from contract import ClassifierContract, keep_first, two_blobs
from fewlabel import DeepClassifier, InputError
from fewlabel.methods.deep.classifier import METHODS
from fewlabel.methods.deep.method import DeepMethod
from fewlabel.methods.deep.self_labeling import UDA, VAT

DIGITS = load_digits()
FEW_DIGITS = DIGITS.images[:80], keep_first(DIGITS.target[:80], 20)


def quick(method="fixmatch", **params):
    usual = {"steps": 4, "batch_size": 8, "unlabeled_batch_size": 8, "device": "cpu", "random_state": 0}
    return DeepClassifier(method, **usual | params)


def digit_scores(method="fixmatch", **params):
    return quick(method, **params).fit(*FEW_DIGITS).predict_proba(DIGITS.images[80:100])


class TestContract(ClassifierContract):
    estimator = quick(steps=25, batch_size=32, learning_rate=0.01)


@pytest.mark.parametrize("method", METHODS)
def test_without_weights_or_pretraining_a_method_is_its_twin(method):
    X, y = FEW_DIGITS
    twin = quick("supervised").fit(X[:20], y[:20]).predict_proba(DIGITS.images[80:100])
    np.testing.assert_array_equal(digit_scores(method, alpha=0, beta=0, pretraining=0), twin)


@pytest.mark.parametrize("method", [name for name in METHODS if name != "supervised"])
def test_a_method_repeats_exactly_and_its_loss_moves_the_network(method):
    piece = METHODS[method]()
    if "threshold" in piece.get_params():
        piece.set_params(threshold=0)
    first = digit_scores(piece)
    np.testing.assert_array_equal(digit_scores(piece), first)
    assert not np.array_equal(digit_scores(piece, alpha=2), first)
    assert vars(piece) == piece.get_params()


@pytest.mark.parametrize("method", METHODS)
def test_a_method_learns_a_table(method):
    X, blob = two_blobs()
    assert quick(method, steps=30).fit(X, keep_first(blob, 10)).score(X, blob) > 0.95


def test_the_objective_is_the_weighted_sum_of_its_three_terms():
    class Constant(DeepMethod):
        def unsupervised_loss(self, network, batch):
            return 7.0

    # Every row is the same, so any batch is, and a tiny step leaves the network as it began.
    X = np.ones((6, 2))
    y = ["a", "b", None, None, None, None]
    ones = {"steps": 1, "learning_rate": 1e-12, "augment": lambda x, strong: x}
    plain, full = (quick(Constant(), alpha=a, beta=b, **ones).fit(X, y) for a, b in [(1e-12, 0), (2, 3)])
    p = softmax(full.network_(torch.zeros(1, 2)).detach().numpy()[0])
    assert -np.log(p.max()) <= plain.loss_curve_[0] <= -np.log(p.min())
    assert full.loss_curve_[0] - plain.loss_curve_[0] == pytest.approx(2 * 7 + 3 * entropy(p), rel=1e-5)


def test_unlabelled_rows_find_the_gap_between_two_moons():
    X, moon = make_moons(400, noise=0.06, random_state=0)
    y = keep_first(moon, 8)
    settings = {"steps": 300, "unlabeled_batch_size": 128, "augment": lambda x, strong: x, "learning_rate": 0.02}
    twin, vat = (quick(method, **settings).fit(X, y).score(X, moon) for method in ("supervised", VAT(radius=0.2)))
    assert vat > twin + 0.05


def test_pretraining_is_part_of_the_steps():
    assert len(quick("three_stage", steps=7).fit(*FEW_DIGITS).loss_curve_) == 7
    assert not np.array_equal(digit_scores("three_stage", alpha=0), digit_scores("supervised"))


def test_a_fit_leaves_the_callers_random_numbers_alone_and_needs_no_gradient_mode():
    state = torch.get_rng_state()
    with torch.no_grad():
        scores = digit_scores()
    assert torch.equal(torch.get_rng_state(), state)
    assert not np.array_equal(digit_scores(random_state=1), scores)


def test_images_may_be_flat_or_sparse_and_in_any_unit():
    X, y = FEW_DIGITS
    flat = sparse.csr_array(16 * X.reshape(80, 64))
    found = quick(image_shape=(8, 8)).fit(flat, y).predict_proba(16 * DIGITS.images[80:100])
    np.testing.assert_allclose(found, digit_scores(), atol=1e-6)


def test_colour_images_of_any_shape():
    X = np.random.default_rng(0).integers(256, size=(12, 9, 14, 3), dtype=np.uint8)
    assert quick().fit(X, keep_first(np.arange(12) % 2, 6)).embed(X).shape == (12, 128)


def test_a_users_module_is_copied_and_its_frozen_layers_stay():
    module = nn.Sequential(nn.Linear(2, 5).requires_grad_(False), nn.Dropout(0.1), nn.Linear(5, 3))
    before = [weight.clone() for weight in module.parameters()]
    X, blob = two_blobs()
    model = quick(network=module).fit(X, keep_first(blob, 10))
    assert model.embed(X).shape == (60, 3)
    assert all(map(torch.equal, module.parameters(), before))
    assert list(map(torch.equal, model.network_.body.parameters(), before)) == [True, True, False, False]


def test_a_methods_settings_are_parameters():
    assert DeepClassifier(UDA()).set_params(method__threshold=0.5).method.threshold == 0.5


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"method": "FixMach"}, "did you mean 'fixmatch'"),
        ({"method": UDA(threshold=2)}, "threshold of UDA"),
        ({"alpha": -1}, "alpha"),
        ({"image_shape": (4, 4)}, "16 values, but X has 2"),
        ({"image_shape": (2,)}, "height, width"),
        ({"network": nn.Linear(3, 3)}, r"cannot take a batch of shape \(2, 2\)"),
        ({"device": "abacus"}, "device 'abacus'"),
        ({"learning_rate": 1e30}, "lower `learning_rate`"),
    ],
)
def test_bad_settings_are_named(params, message):
    with pytest.raises(InputError, match=message):
        quick(**params).fit(*two_blobs())


def test_images_of_another_shape_are_refused():
    with pytest.raises(InputError, match=r"\(4, 16\)"):
        quick().fit(*FEW_DIGITS).predict(DIGITS.images[:3].reshape(3, 4, 16))
    with pytest.raises(InputError, match=r"\(4, 16\)"):
        quick(image_shape=(4, 16)).fit(*FEW_DIGITS)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("method", METHODS)
def test_a_model_from_a_gpu_is_kept_on_the_cpu(method):
    model = quick(method, device="auto").fit(*FEW_DIGITS)
    assert not model.network_.head.weight.is_cuda
    assert np.isfinite(model.predict_proba(DIGITS.images[:5])).all()


def test_importing_the_package_and_fitting_a_tree_does_not_import_torch():
    code = (
        "import sys, fewlabel; fewlabel.PCTClassifier().fit([[0], [1], [2], [3]], [0, 0, 1, None]);"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
