"""Each loss against a value worked out by hand, or with SciPy."""

from math import e, log

import numpy as np
import pytest
import torch
from scipy.special import logsumexp
from scipy.stats import entropy as scipy_entropy

from fewlabel.methods.deep import losses


def logits(*rows):
    return torch.tensor(rows, dtype=torch.float64).log().requires_grad_()


P = ([0.5, 0.25, 0.25], [0.1, 0.2, 0.7])
Q = ([0.05, 0.9, 0.05], [0.4, 0.3, 0.3])


def test_entropy():
    assert losses.entropy(logits(*P)).item() == pytest.approx(scipy_entropy(P, axis=1).mean())


@pytest.mark.parametrize(("threshold", "expected"), [(0.95, 0), (0.8, -log(0.25) / 2), (0.3, -log(0.25 * 0.1) / 2)])
def test_pseudo_labels_count_only_confident_rows_but_divide_by_all(threshold, expected):
    assert losses.pseudo_label_loss(logits(*P), logits(*Q), threshold).item() == pytest.approx(expected)


def test_divergence_runs_from_the_guess_to_the_prediction():
    assert losses.divergence(logits(*P), logits(*Q)).item() == pytest.approx(scipy_entropy(Q, P, axis=1).mean())


def test_the_guess_is_sharpened_and_masked_before_sharpening():
    # At temperature ½ the probabilities are squared. The second row would then pass the threshold, with 0.47.
    found = losses.divergence(logits(*P), logits(*Q), temperature=0.5, threshold=0.45)
    assert found.item() == pytest.approx(scipy_entropy(np.square(Q[0]), P[0]) / 2)


def test_squared_difference():
    expected = (0.45**2 + 0.65**2 + 0.2**2 + 0.3**2 + 0.1**2 + 0.4**2) / 2
    assert losses.squared_difference(logits(*P), logits(*Q)).item() == pytest.approx(expected)


@pytest.mark.parametrize(("share", "expected"), [(0, 0), (0.4, -log(0.5)), (1, -log(0.5 * 0.7) / 2)])
def test_annealing_leaves_out_rows_that_are_learnt(share, expected):
    # The limits are 1/3, 0.6 and 1.
    assert losses.annealed_cross_entropy(logits(*P), torch.tensor([0, 2]), share).item() == pytest.approx(expected)


def test_contrastive_loss_of_two_orthogonal_pairs():
    z = torch.tensor([[2.0, 0], [0, 1], [1, 0], [0, 3]])
    assert losses.contrastive_loss(z, temperature=0.5).item() == pytest.approx(-log(e**2 / (e**2 + 2)))


def test_contrastive_loss_against_a_loop():
    z = np.random.default_rng(0).normal(size=(6, 4))
    unit = z / np.linalg.norm(z, axis=1, keepdims=True)
    terms = [
        logsumexp([unit[i] @ unit[k] / 0.2 for k in range(6) if k != i]) - unit[i] @ unit[(i + 3) % 6] / 0.2
        for i in range(6)
    ]
    assert losses.contrastive_loss(torch.tensor(z)).item() == pytest.approx(np.mean(terms))


@pytest.mark.parametrize("loss", [losses.divergence, losses.squared_difference])
def test_no_gradient_flows_into_the_guess(loss):
    prediction = logits(*P)
    guess = logits(*Q)
    loss(prediction, guess).backward()
    assert guess.grad is None
    assert prediction.grad.abs().sum() > 0
