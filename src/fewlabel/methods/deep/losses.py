"""The loss terms, as functions of logits (rows × classes). Each is a mean over the rows.

`guess` holds the logits that make the target. No gradient flows into it.
"""

import torch
from torch import Tensor
from torch.nn import functional as F


def entropy(logits: Tensor) -> Tensor:
    """−Σ p log p."""
    return -(logits.softmax(1) * logits.log_softmax(1)).sum(1).mean()


def pseudo_label_loss(logits: Tensor, guess: Tensor, threshold: float) -> Tensor:
    """1[max q ≥ threshold] · −log p(argmax q), with q = softmax(guess)."""
    confidence, label = guess.detach().softmax(1).max(1)
    return (F.cross_entropy(logits, label, reduction="none") * (confidence >= threshold)).mean()


def divergence(logits: Tensor, guess: Tensor, temperature: float = 1, threshold: float = 0) -> Tensor:
    """1[max softmax(guess) ≥ threshold] · KL(q ‖ p), with q = softmax(guess / temperature)."""
    guess = guess.detach()
    by_class = F.kl_div(logits.log_softmax(1), (guess / temperature).log_softmax(1), reduction="none", log_target=True)
    return (by_class.sum(1) * (guess.softmax(1).amax(1) >= threshold)).mean()


def squared_difference(logits: Tensor, guess: Tensor) -> Tensor:
    """‖p − q‖², with q = softmax(guess)."""
    return (logits.softmax(1) - guess.detach().softmax(1)).square().sum(1).mean()


def annealed_cross_entropy(logits: Tensor, y: Tensor, share: float) -> Tensor:
    """−log p(y) over the rows with p(y) ≤ η only. As `share` goes from 0 to 1, η goes from 1/K to 1, for K classes."""
    losses = F.cross_entropy(logits, y, reduction="none")
    kept = (-losses.detach()).exp() <= share + (1 - share) / logits.shape[1]
    return (losses * kept).sum() / kept.sum().clamp(min=1)


def contrastive_loss(z: Tensor, temperature: float = 0.2) -> Tensor:
    """NT-Xent. Rows i and n + i of `z` are two views of one row, and each must pick the other by cosine similarity."""
    z = F.normalize(z, dim=1)
    itself = torch.eye(len(z), dtype=torch.bool, device=z.device)
    partner = torch.arange(len(z), device=z.device).roll(len(z) // 2)
    return F.cross_entropy((z @ z.T / temperature).masked_fill(itself, -torch.inf), partner)
