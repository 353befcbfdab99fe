"""Weigh the candidates by their out-of-fold scores."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fewlabel.automatic.scores import errors, guess, losses, trusted
from fewlabel.core.learning.targets import Outputs
from fewlabel.methods.embedding.shares import nearest_mixture

TRUSTS = 2.0 ** np.linspace(-4, 2, 13)
NUMBER_TRUSTS = 2.0 ** np.linspace(-2, 0.5, 11)
# Both priors are in rows' worth of the best candidate's loss.
TRUST_PRIOR = 2.0
EVEN_PRIOR = 8.0
# The unlabelled rows start to count at the first z-score of their gain, and count in full at the second.
DOUBT = (0.5, 1.5)
# On embeddings they help as a rule, so they count in full unless the labels speak against them.
DOUBT_ON_EMBEDDINGS = (-1.0, 0.0)
MAX_LABELS = 50

Side = Literal["supervised", "all", "cautious"]


@dataclass(frozen=True)
class Prior:
    """What is believed of the candidates before any label is seen: their relative `weights`, and the `doubt`."""

    uses_unlabeled: np.ndarray
    weights: np.ndarray
    doubt: tuple[float, float]


@dataclass(frozen=True)
class Blend:
    """A `trust` for each candidate, and three sets of `weights`.

    "supervised" leaves out the candidates that use unlabelled rows, "all" treats them as equals, and "cautious" moves
    from the first to the second as far as the evidence goes.
    """

    outputs: Outputs
    base: np.ndarray
    trust: np.ndarray
    weights: dict[Side, np.ndarray]

    def member(self, index: int, scores: np.ndarray) -> np.ndarray:
        """One candidate's scores, calibrated."""
        return trusted(scores, self.base, self.trust[index], self.outputs)

    def __call__(self, scores: np.ndarray | dict[int, np.ndarray], side: Side = "cautious") -> np.ndarray:
        """Blend the candidates' scores. Those without weight may be absent."""
        weights = self.weights[side]
        blended = np.sum([weights[k] * self.member(k, scores[k]) for k in np.flatnonzero(weights).tolist()], axis=0)
        return self.outputs.under_parents(blended)


def fit_blend(scores: np.ndarray, truth: np.ndarray, groups: np.ndarray, outputs: Outputs, prior: Prior) -> Blend:
    """Learn from candidates × rows × columns `scores`. A NaN score is no evidence: that fold could not have known."""
    base, uses_unlabeled = guess(truth, outputs), prior.uses_unlabeled
    if outputs.kind == "label_sets" and outputs.width > MAX_LABELS:
        # The labels that vary most make up most of the loss.
        main = np.argsort(-base * (1 - base), kind="stable")[:MAX_LABELS]
        narrow = replace(outputs, names=outputs.names[:MAX_LABELS], classes=outputs.classes[:MAX_LABELS])
        blend = fit_blend(scores[:, :, main], truth[:, main], groups, narrow, prior)
        return replace(blend, outputs=outputs, base=base)
    truth, scores = np.where(np.isnan(scores[0]), np.nan, truth), np.nan_to_num(scores)
    # Squared errors in the unit of one independent row of a good supervised candidate.
    plain = losses(trusted(scores[~uses_unlabeled], base, 1, outputs), truth).sum(axis=1).min()
    unit = (plain + 0.04 * losses(base, truth).sum()) / max(len(np.unique(groups)), 1) + 1e-12
    grid = NUMBER_TRUSTS if outputs.kind == "numbers" else TRUSTS
    trust, misses = np.empty(len(scores)), np.empty(scores.shape)
    for k, own in enumerate(scores):
        tried = errors(trusted(own, base, grid[:, None, None], outputs), truth)
        best = np.argmin(np.square(tried).sum(axis=(1, 2)) / unit + TRUST_PRIOR * np.log(grid) ** 2)
        trust[k], misses[k] = grid[best], tried[best]
    flat = misses.reshape(len(misses), -1)
    products = flat @ flat.T / unit + np.diag(EVEN_PRIOR / prior.weights)
    supervised, everything = _stack(products, ~uses_unlabeled), _stack(products, np.ones(len(scores), bool))
    before, after = (np.square(np.tensordot(w, misses, 1)).sum(axis=1) for w in (supervised, everything))
    gains = np.bincount(np.unique(groups, return_inverse=True)[1], before - after)
    z = gains.sum() / (np.sqrt(len(gains)) * gains.std() + 1e-9 * unit) if len(gains) > 2 else 0
    share = np.interp(z, prior.doubt, (0, 1))
    cautious = (1 - share) * supervised + share * everything
    return Blend(outputs, base, trust, {"supervised": supervised, "all": everything, "cautious": cautious})


def _stack(products: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """The weights of the `allowed` candidates, not negative and summing to 1, that minimise wᵀ·products·w."""
    weights = np.zeros(len(products))
    weights[allowed] = nearest_mixture(products[np.ix_(allowed, allowed)])
    return weights
