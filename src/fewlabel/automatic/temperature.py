"""The one temperature scaling (Guo and others, 2017), with a prior that keeps the temperature near 1.

It scales each candidate before blending, then the blend, and last the chance that a whole label set is right.
"""

import math

import numpy as np
from scipy.special import expit

from fewlabel.automatic import defaults
from fewlabel.automatic.losses import n_classes
from fewlabel.core.learning.targets import Outputs

# Keeps logarithms finite.
TINY = 1e-12


def temperature_scale(
    predictions: np.ndarray,
    inverse_temperature: np.ndarray | float,
    outputs: Outputs,
    base: np.ndarray | None = None,
    floor: float = TINY,
) -> np.ndarray:
    """Move predictions on the line from `base` (inverse temperature 0) through themselves (1), in logits for classes.

    `base` is even odds by default. `floor` is added to each probability's ratio to it. The last axis has the layout of
    `outputs`, and the others are broadcast.
    """
    if base is None:
        base = 1 / n_classes(outputs)
    if outputs.target_type == "numbers":
        return base + inverse_temperature * (predictions - base)

    evidence = np.log(np.maximum(predictions, 0) / base + floor)
    if outputs.target_type == "label_sets":
        evidence -= np.log(np.maximum(1 - predictions, 0) / (1 - base) + floor)
        return expit(np.log(base / (1 - base)) + inverse_temperature * evidence)

    # The inverse temperature is small and the evidence is bounded by the floor, so this cannot overflow.
    return normalised(base * np.exp(inverse_temperature * evidence), outputs)


def normalised(odds: np.ndarray, outputs: Outputs) -> np.ndarray:
    """Scale the odds of each target's classes to probabilities, in place."""
    for block in outputs.blocks:
        odds[..., block] /= odds[..., block].sum(axis=-1, keepdims=True)
    return odds


def best_on_grid(losses: np.ndarray, grid: np.ndarray, prior: float) -> np.ndarray:
    """The index of the inverse temperature β with the least loss + prior·(log β)². The last axis is the grid's."""
    return np.argmin(losses + prior * np.log(grid) ** 2, axis=-1)


class TemperatureScaling:
    """Calibrates probabilities by a temperature for each target, or one for a label set. No class changes place.

    It is fitted by maximum likelihood on out-of-fold `probabilities`, of which `n_independent` rows are independent.
    `prior_sd` is the standard deviation of the prior on the temperature's logarithm.
    """

    def __init__(
        self,
        probabilities: np.ndarray,
        truth: np.ndarray,
        outputs: Outputs,
        n_independent: int,
        prior_sd: float = defaults.BLEND_TEMPERATURE_SD,
    ) -> None:
        self.outputs = outputs
        row_weight = n_independent / len(truth)
        is_label_set = outputs.target_type == "label_sets"
        n_known = (~np.isnan(truth)).sum(axis=None if is_label_set else 0)
        self.label_smoothing = _laplace_smoothing(row_weight * n_known)
        if is_label_set:  # A row's labels depend on each other, so they count as fewer observations than they are.
            row_weight /= math.sqrt(outputs.width)

        grid = defaults.BLEND_TEMPERATURES
        losses = row_weight * np.array([self._log_losses(probabilities, truth, value) for value in grid])
        self.inverse_temperature = np.ones(outputs.width)
        for block in [slice(None)] if is_label_set else outputs.blocks:
            best = best_on_grid(losses[:, block].sum(axis=1), grid, _normal_prior(prior_sd))
            self.inverse_temperature[block] = grid[best]

    def transform(self, probabilities: np.ndarray) -> np.ndarray:
        """Calibrate probabilities."""
        return self._scaled(probabilities, self.inverse_temperature)

    def _scaled(self, probabilities: np.ndarray, inverse_temperature: np.ndarray | float) -> np.ndarray:
        scaled = temperature_scale(probabilities, inverse_temperature, self.outputs)
        return (1 - self.label_smoothing) * scaled + self.label_smoothing / n_classes(self.outputs)

    def _log_losses(self, probabilities: np.ndarray, truth: np.ndarray, inverse_temperature: float) -> np.ndarray:
        """The negative log-likelihood of each column."""
        scaled = self._scaled(probabilities, inverse_temperature)
        log_likelihoods = truth * np.log(scaled)
        if self.outputs.target_type == "label_sets":
            log_likelihoods += (1 - truth) * np.log1p(-scaled)
        return -np.nansum(log_likelihoods, axis=0)


def calibrate_joint(products: np.ndarray, labeled_products: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """The chance that all labels of a row are right, from the `products` of their probabilities.

    Labels depend on each other, so the product's logarithm is scaled by a temperature too. It is fitted on the
    out-of-fold `labeled_products`, of whose rows `is_right` says whether all labels were.
    """
    label_smoothing = _laplace_smoothing(len(is_right))

    def scaled(chances: np.ndarray, inverse_temperature: np.ndarray | float) -> np.ndarray:
        return (1 - label_smoothing) * chances**inverse_temperature + label_smoothing / 2

    grid = defaults.JOINT_TEMPERATURES
    chances = scaled(labeled_products, grid[:, None])
    losses = -np.log(np.where(is_right, chances, 1 - chances)).sum(axis=1)
    return scaled(products, grid[best_on_grid(losses, grid, _normal_prior(defaults.LOOSE_TEMPERATURE_SD))])


def _laplace_smoothing(n_rows: np.ndarray | float) -> np.ndarray | float:
    """The weight of even odds in a probability. As in Laplace's rule, n right answers do not vouch for certainty."""
    return 1 / (n_rows + 2)


def _normal_prior(standard_deviation: float) -> float:
    return 1 / (2 * standard_deviation**2)
