"""The automatic learners: they blend a portfolio, and say how well they do and whether unlabelled rows help."""

from copy import copy
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.utils.validation import check_is_fitted

from fewlabel.automatic.base import AutoLearner, Candidates, Progress
from fewlabel.automatic.calibration import CalibratedPredictions, Confidences
from fewlabel.automatic.design import Design
from fewlabel.automatic.diagnostics import class_scores, confusion_matrix, doubts_of_classes, doubts_of_numbers
from fewlabel.automatic.estimate import Estimate
from fewlabel.automatic.intervals import Intervals, TargetScale
from fewlabel.automatic.out_of_fold import OutOfFoldScores, batches
from fewlabel.automatic.ranking import Ranking, against_unlabeled, score_ranking
from fewlabel.automatic.shift import Shift
from fewlabel.automatic.verdict import rare_classes
from fewlabel.core.learning.params import Count, Fraction, Seed
from fewlabel.core.learning.targets import Targets
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.methods.base import Classifier, Regressor

Folds = Annotated[int, Field(ge=2)] | None
Coverage = Annotated[float, Field(gt=0, lt=1)]

WORTHWHILE = 0.05


class AutoClassifier(AutoLearner, Classifier):
    """Stacks supervised and semi-supervised classifiers by their cross-validation errors, and reports on the result.

    p(x) = Σ_k w_k·p_k(x), with the weights w ≥ 0, Σw = 1 that minimise the out-of-fold Brier score plus a pull towards
    even weights. Candidates that use unlabelled rows get weight only as far as the labels show that they gain. `X` is
    rows × features. `y` holds classes, several targets with classes, or a label set, and is missing where unknown.

    Parameters
    ----------
    encoder : transformer, default=None
        Embeds `X`, as `TextEncoder()` does. By default a `TableEncoder`, which knows a frame's texts, paths of images,
        molecules and series, and takes a list of them too.
    candidates : list or dict of estimators, default=None
        More scikit-learn estimators for the blend.
    worthwhile : float, default=0.05
        The gain in skill that the verdict "do not help" rules out.
    n_folds : int, default=None
        The folds of the cross-validation. By default 10, or 5 with more than 200 labelled rows.
    n_estimators : int, default=100
        The trees of a forest.
    hierarchy : Hierarchy, default=None
        The class hierarchy of a label set, as a tree or a directed acyclic graph.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.
    random_state : int, RandomState or None, default=0
        The seed. The result does not depend on the number of threads.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,), or a list of them
        The classes of each target, or the labels of a label set.
    answers_ : CalibratedPredictions
        What `answer` gives, for the training rows; out of fold for the labelled ones.
    transduction_ : ndarray of shape (n_rows,) or (n_rows, n_targets)
        The same predictions, in the shape of `y`.
    verdict_ : Verdict
        Whether the unlabelled rows help. `explain` puts this and the next four into words.
    estimate_ : Estimate
        The score to expect, with its interval.
    population_ : Population
        Whether the labelled rows are a fair sample, or differ from the others by a distribution shift.
    smoothness_ : Smoothness
        Whether similar rows have similar labels.
    grouping_ : Grouping
        Which rows shared a fold.
    doubts_ : DataFrame of shape (n_rows, n_targets)
        How strongly the other rows speak against a label; NaN for most.
    blend_ : Series
        The weight of each candidate that has one.
    candidates_ : DataFrame of shape (n_candidates, 4)
        Each candidate's weight, out-of-fold skill and score, and whether it uses unlabelled rows.
    calibration_ : DataFrame
        The stated and the observed share of right answers among the labelled rows.
    label_distributions_ : ndarray of shape (n_rows, n_outputs)
        The probabilities of `transduction_`, with the classes of several targets side by side.
    rankings_ : dict
        By target, the `Ranking` for its rare classes, or for its only class.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, moon = make_moons(300, noise=0.05, random_state=0)
    >>> model = AutoClassifier(n_estimators=10).fit(X, np.where(np.arange(300) < 20, moon, np.nan))
    >>> model.score(X, moon) > 0.95, model.estimate_.metric
    (True, 'accuracy')
    """

    def __init__(
        self,
        *,
        encoder: Any = None,
        candidates: Candidates = None,
        worthwhile: Fraction = WORTHWHILE,
        n_folds: Folds = None,
        n_estimators: Count = 100,
        hierarchy: Hierarchy | None = None,
        unlabeled: Any = None,
        random_state: Seed = 0,
    ) -> None:
        self.encoder = encoder
        self.candidates = candidates
        self.worthwhile = worthwhile
        self.n_folds = n_folds
        self.n_estimators = n_estimators
        self.hierarchy = hierarchy
        self.unlabeled = unlabeled
        self.random_state = random_state

    def class_scores(self, answers: CalibratedPredictions | None = None) -> pd.DataFrame:
        """By target and class: the `labels`, with their out-of-fold `recall`, `precision` and `auroc`.

        `predicted` counts the unlabelled rows that got the class, and `expected` sums their probabilities of it.
        Given the `answers` for new rows, they count those.
        """
        check_is_fitted(self, "answers_")
        return class_scores(self.targets_, self.label_distributions_, answers.scores if answers else None)

    def confusion_matrix(self, target: str | None = None) -> pd.DataFrame:
        """The labelled rows of a target, by default the first, by their label and their out-of-fold prediction."""
        check_is_fitted(self, "answers_")
        return confusion_matrix(self.targets_, self.answers_, target or self.outputs_.names[0])

    def _learn(self, values: Any, targets: Targets, design: Design, progress: Progress) -> None:
        self.ranker_ = None
        if self.outputs_.width == 1 and self.outputs_.kind == "classes" and not targets.labeled.all():
            contrast, ranker = against_unlabeled(targets, self.seed_), copy(self)
            ranker.outputs_ = contrast.outputs
            ranker._learn(values, contrast, replace(design, at_random=np.full(values.shape[0], np.nan)), progress)
            self.ranker_ = ranker
        super()._learn(values, targets, design, progress)
        self.rankings_ = self._rankings()

    def _rankings(self) -> dict[str, Ranking]:
        outputs = self.outputs_
        if self.ranker_ is not None:
            ranking = score_ranking(self.ranker_.labeled_rows_, np.array([1]), outputs.classes[0].tolist())
            return {outputs.names[0]: replace(ranking, positives_only=True)}
        classes = [own for classes in outputs.classes for own in classes.tolist()]
        sought = self._sought().items()
        return {name: score_ranking(self.sample_.rows, at, [classes[j] for j in at]) for name, at in sought}

    def _sought(self) -> dict[str, np.ndarray]:
        """The score columns of each target's rare classes."""
        is_rare = rare_classes(self.labeled_rows_) | rare_classes(self.sample_.rows)
        blocks = zip(self.outputs_.names, self.outputs_.blocks, strict=True)
        return {name: block.start + np.flatnonzero(is_rare[block]) for name, block in blocks if is_rare[block].any()}

    def _calibrator(self, validated: OutOfFoldScores, values: Any) -> Confidences:
        return Confidences(validated)

    def _answers(self, values: Any, scores: np.ndarray, labeled: np.ndarray) -> CalibratedPredictions:
        if self.ranker_ is None:
            answers = self.calibrator_.answers(scores, *self._marks(values, labeled))
            return replace(answers, relevance={name: scores[:, at].sum(axis=1) for name, at in self._sought().items()})
        # Rows unlike the positives are the negatives, and no news.
        answers = self.calibrator_.answers(scores, *np.zeros((2, len(scores)), bool))
        chances = self.ranker_.label_distributions_ if len(labeled) else self.ranker_._scores(values)
        unclaimed = pd.DataFrame(None, answers.predicted.index, answers.predicted.columns)
        return replace(answers, predicted=unclaimed, scores=None, relevance={self.outputs_.names[0]: chances[:, 1]})

    def _doubts(self, targets: Targets) -> np.ndarray:
        return doubts_of_classes(targets, self.label_distributions_)

    def _remarks(self) -> list[str]:
        return [" ".join(ranking.sentences()) for ranking in self.rankings_.values()]

    def compare(self, X: Any, groups: Any = None) -> Shift:
        """Test new rows for a distribution shift, and give the estimate that holds for them, if there is one.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            The new rows.
        groups : array-like of shape (n_rows,), default=None
            Their groups, as in `fit`.

        Returns
        -------
        Shift
            The `columns` in which they differ from the training rows, the share of them that are `novel`, the `cause`
            in words, and the `estimate`, which has no figures if they differ.
        """
        check_is_fitted(self, "answers_")
        if self.ranker_ is None:
            return super().compare(X, groups)
        return replace(self.ranker_.compare(X, groups), estimate=self.estimate_)

    def importances(self) -> pd.DataFrame:
        """Which columns matter: the skill that is lost when one is shuffled, with its 90% interval."""
        check_is_fitted(self, "answers_")
        return super().importances() if self.ranker_ is None else self.ranker_.importances()

    def explain(self) -> list[str]:
        """All findings in plain words, a paragraph each: the verdict, the score, the sample, smoothness, the blend."""
        check_is_fitted(self, "answers_")
        return super().explain() if self.ranker_ is None else self._remarks()


class AutoRegressor(AutoLearner, Regressor):
    """`AutoClassifier` for one or several numbers, by the squared error of the standardised targets.

    Parameters
    ----------
    encoder : transformer, default=None
        Embeds `X`, as `TextEncoder()` does. By default a `TableEncoder`, which knows a frame's texts, paths of images,
        molecules and series, and takes a list of them too.
    candidates : list or dict of estimators, default=None
        More scikit-learn estimators for the blend.
    coverage : float, default=0.9
        The share of true values that the prediction intervals should hold.
    worthwhile : float, default=0.05
        The gain in skill that the verdict "do not help" rules out.
    n_folds : int, default=None
        The folds of the cross-validation. By default 10, or 5 with more than 200 labelled rows.
    n_estimators : int, default=100
        The trees of a forest.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.
    random_state : int, RandomState or None, default=0
        The seed. The result does not depend on the number of threads.

    Attributes
    ----------
    answers_ : CalibratedPredictions
        What `answer` gives, for the training rows; out of fold for the labelled ones.
    transduction_ : ndarray of shape (n_rows,) or (n_rows, n_targets)
        The same predictions, in the shape of `y`.
    verdict_ : Verdict
        Whether the unlabelled rows help. `explain` puts this and the next four into words.
    estimate_ : Estimate
        The score to expect, with its interval.
    population_ : Population
        Whether the labelled rows are a fair sample, or differ from the others by a distribution shift.
    smoothness_ : Smoothness
        Whether similar rows have similar labels.
    grouping_ : Grouping
        Which rows shared a fold.
    doubts_ : DataFrame of shape (n_rows, n_targets)
        How strongly the other rows speak against a label; NaN for most.
    blend_ : Series
        The weight of each candidate that has one.
    candidates_ : DataFrame of shape (n_candidates, 4)
        Each candidate's weight, out-of-fold skill and score, and whether it uses unlabelled rows.
    calibration_ : DataFrame
        For some levels, the share of the labelled rows that their intervals cover.

    Examples
    --------
    >>> X = np.linspace(0, 1, 200)[:, None]
    >>> y = np.where(np.arange(200) % 10 == 0, 10 * X[:, 0], np.nan)
    >>> AutoRegressor(n_estimators=10).fit(X, y).answer([[0.3], [0.7]]).predicted["y"].round().tolist()
    [3.0, 7.0]
    """

    def __init__(
        self,
        *,
        encoder: Any = None,
        candidates: Candidates = None,
        coverage: Coverage = 0.9,
        worthwhile: Fraction = WORTHWHILE,
        n_folds: Folds = None,
        n_estimators: Count = 100,
        unlabeled: Any = None,
        random_state: Seed = 0,
    ) -> None:
        self.encoder = encoder
        self.candidates = candidates
        self.coverage = coverage
        self.worthwhile = worthwhile
        self.n_folds = n_folds
        self.n_estimators = n_estimators
        self.unlabeled = unlabeled
        self.random_state = random_state

    def _standardised(self, targets: Targets) -> Targets:
        self.scale_ = TargetScale(targets.values)
        return replace(targets, values=self.scale_.transform(targets.values))

    def _calibrator(self, validated: OutOfFoldScores, values: Any) -> Intervals:
        return Intervals(validated, self.portfolio_.points(values), self.scale_, self.coverage)

    def _estimate(self, n_predicted: float) -> Estimate:
        estimate = super()._estimate(n_predicted)
        return replace(estimate, metric="log_rrmse") if self.scale_.is_log.any() else estimate

    def _answers(self, values: Any, scores: np.ndarray, labeled: np.ndarray) -> CalibratedPredictions:
        spreads = np.vstack([
            self.calibrator_.spreads_of(self.portfolio_.points(values[batch]), scores[batch])
            for batch in batches(np.arange(len(scores)), self.outputs_)
        ])  # fmt: skip
        spreads[labeled] = self.calibrator_.spreads[: len(labeled)]
        return self.calibrator_.answers(scores, *self._marks(values, labeled), spreads)

    def _doubts(self, targets: Targets) -> np.ndarray:
        parts = (targets.values, self.answers_.predicted, self.answers_.low, self.answers_.high)
        return doubts_of_numbers(*(self.scale_.transform(np.asarray(own)) for own in parts))

    def _remarks(self) -> list[str]:
        logged = ", ".join(
            repr(name) for name, is_log in zip(self.outputs_.names, self.scale_.is_log, strict=True) if is_log
        )
        return [f"The skewed {logged} is learnt as its logarithm, so a prediction is a median and no mean."] * bool(
            logged
        )
