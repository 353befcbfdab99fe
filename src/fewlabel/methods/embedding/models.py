"""The linear models behind the estimators for embeddings. They take plain arrays, so that folds can share a graph."""

import warnings

import numpy as np
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.preprocessing import normalize

from fewlabel.core.learning.targets import Kind
from fewlabel.methods.embedding.shares import class_factors, class_shares
from fewlabel.methods.embedding.smoothing import SmoothedEmbedding

ROUNDS = 3
PENALTY = 3.0
PENALTIES = np.logspace(-2, 2, 9)
TEMPERATURE = 0.45
# The weight of the first model, which learnt from true labels only, beside the self-trained one.
ANCHOR = 0.5
FIRMNESS = 0.8
LOGISTIC_C = 100


class LinearProbe:
    """Logistic regression for one target's classes, and else ridge regression with its penalty by leave-one-out.

    `labels` are scores in the layout of `Outputs`. Calling gives such scores.
    """

    def __init__(self, points: np.ndarray, labels: np.ndarray, kind: Kind) -> None:
        self.kind, self.mean, self.model = kind, labels.mean(axis=0), None
        if not np.ptp(labels, axis=0).any():
            return
        if kind != "classes":
            self.model = RidgeCV(PENALTIES).fit(points, labels)
            return
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            warnings.filterwarnings("ignore", "The number of unique classes")  # Few labels look like a regression.
            self.model = LogisticRegression(C=LOGISTIC_C, max_iter=200).fit(points, labels.argmax(axis=1))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Score rows."""
        scores = np.tile(self.mean, (len(points), 1))
        if self.model is None:
            return scores
        if self.kind == "classes":
            scores[:, self.model.classes_] = self.model.predict_proba(points)
            return scores
        scores = self.model.predict(points).reshape(scores.shape)
        return scores if self.kind == "numbers" else scores.clip(0, 1)


class SelfTrainedRidge:
    """Learns classes from the one-hot `labels` of the `known` rows of an embedding, and from all its other rows.

    Calling takes what `SmoothedEmbedding.place` gives, and returns probabilities.
    """

    def __init__(self, space: SmoothedEmbedding, known: np.ndarray, labels: np.ndarray, rounds: int = ROUNDS) -> None:
        self.seen = labels.any(axis=0)
        labels = labels[:, self.seen]
        shares = class_shares(space.smoothed[known], labels)
        ridge = Ridge(PENALTY).fit(space.halfway[known], labels)
        first = ridge.coef_.reshape(labels.shape[1], -1).T
        scores = space.halfway @ first + ridge.intercept_
        unit = ANCHOR / (scores.std() or 1)
        self.first, self.intercept, anchor = unit * first, unit * ridge.intercept_, unit * scores
        self.second, scores = np.zeros(first.shape), anchor
        for _ in range(rounds):
            guesses = softmax(scores / (TEMPERATURE * scores.std() or 1), axis=1)
            guesses = normalize(guesses * class_factors(guesses, shares), "l1")
            guesses[known] = labels
            self.second = space.regress(guesses)
            scores = space.points @ self.second
            unit = 1 / (scores.std() or 1)
            self.second, scores = unit * self.second, unit * scores + anchor
        self.temperature = TEMPERATURE * scores.std() or 1
        self.factors = class_factors(softmax(scores / self.temperature, axis=1), shares, FIRMNESS)

    def __call__(self, points: np.ndarray, halfway: np.ndarray) -> np.ndarray:
        """Rows × classes, with 0 for a class that had no label."""
        logits = (points @ self.second + halfway @ self.first + self.intercept) / self.temperature
        scores = np.zeros((len(points), self.seen.size))
        scores[:, self.seen] = softmax(logits + np.log(self.factors), axis=1)
        return scores


class SmoothedRidge:
    """`SelfTrainedRidge` for numbers and label sets, which have no shares to keep: its first model alone."""

    def __init__(self, space: SmoothedEmbedding, known: np.ndarray, labels: np.ndarray, kind: Kind) -> None:
        self.probe = LinearProbe(space.halfway[known], labels, kind)

    def __call__(self, points: np.ndarray, halfway: np.ndarray) -> np.ndarray:
        """Rows × targets."""
        return self.probe(halfway)


def semi_supervised(
    space: SmoothedEmbedding, known: np.ndarray, labels: np.ndarray, kind: Kind, rounds: int = ROUNDS
) -> SelfTrainedRidge | SmoothedRidge:
    """The model that suits the `kind` of target."""
    if kind == "classes":
        return SelfTrainedRidge(space, known, labels, rounds)
    return SmoothedRidge(space, known, labels, kind)
