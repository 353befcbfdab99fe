"""The model that joins a pair's scores: a logistic regression, and boosted trees for the pairs that it ranks best."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

# The unlinked pairs weigh this many times as much as the hidden links. That makes the top of the ranking count most.
UNLINKED_WEIGHT = 100
# scikit-learn's C. The scores are much alike, and a firm penalty keeps their weights from cancelling each other.
INVERSE_PENALTY = 0.3
# Small trees, a penalty on their leaves and a third of the scores at each split: without these, a hundred hidden links
# are learnt by heart.
TREE_PARAMS = {"max_iter": 100, "max_leaf_nodes": 12, "l2_regularization": 10, "max_features": 0.3}
# The trees see each score in steps of a 16th of its deviation. With at most 255 distinct values, scikit-learn skips
# its weighted quantiles, which take longer than growing the trees.
STEPS_PER_DEVIATION = 16
MAX_STEPS = 127


class LinkStack:
    """A model of hidden links against unlinked pairs, from rows of scores.

    Its outputs are log likelihood ratios: ln of how many times likelier such scores are for a link than for a pair
    without one.
    """

    def __init__(self, values: np.ndarray, is_link: np.ndarray, weights: np.ndarray, seed: int) -> None:
        weights = np.where(is_link, weights / weights[is_link].sum(), weights / weights[~is_link].sum())
        weights[~is_link] *= UNLINKED_WEIGHT
        weights *= is_link.sum()

        # asinh is linear near 0 and a logarithm far from it, which suits counts with a long tail.
        self.units = _nonzero(np.abs(values).mean(axis=0))
        squashed = np.arcsinh(values / self.units)
        self.means = squashed.mean(axis=0)
        self.deviations = _nonzero(squashed.std(axis=0))
        standardized = self._standardize(values).astype(float)

        self.linear = LogisticRegression(C=INVERSE_PENALTY, solver="newton-cholesky")
        self.linear.fit(standardized, is_link, sample_weight=weights)
        self.trees = HistGradientBoostingClassifier(**TREE_PARAMS, early_stopping=False, random_state=seed)
        self.trees.fit(_in_steps(standardized), is_link, sample_weight=weights)

    def _standardize(self, values: np.ndarray) -> np.ndarray:
        """Squash the scores by asinh, and standardise them as the training examples were."""
        return (np.arcsinh(values / self.units) - self.means) / self.deviations

    def linear_output(self, values: np.ndarray) -> np.ndarray:
        """Return the output of the logistic regression alone."""
        return self._standardize(values) @ self.linear.coef_[0] + self.linear.intercept_[0] + np.log(UNLINKED_WEIGHT)

    def output(self, values: np.ndarray) -> np.ndarray:
        """Return the mean output of the logistic regression and the trees."""
        of_trees = self.trees.decision_function(_in_steps(self._standardize(values))) + np.log(UNLINKED_WEIGHT)
        return (self.linear_output(values) + of_trees) / 2

    def contributions(self, values: np.ndarray, usual_values: np.ndarray) -> np.ndarray:
        """Return what each score adds to the linear output, compared with a pair that has the `usual_values`."""
        return (self._standardize(values) - self._standardize(usual_values)) * self.linear.coef_[0]


def _in_steps(standardized: np.ndarray) -> np.ndarray:
    """Round and clip standardised scores to the whole steps that the trees see."""
    return np.round(standardized * STEPS_PER_DEVIATION).clip(-MAX_STEPS, MAX_STEPS)


def _nonzero(scales: np.ndarray) -> np.ndarray:
    """Return the scales, with 1 for a score that never varies."""
    return np.where(scales > np.finfo(np.float32).eps, scales, 1)
