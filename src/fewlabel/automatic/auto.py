"""The automatic learners: they blend a portfolio, and say how well they do and whether unlabelled rows help."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import count
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn import config_context
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import ThreadpoolController

from fewlabel.automatic.blend import Side
from fewlabel.automatic.calibration import CalibratedPredictions, Confidences, Intervals
from fewlabel.automatic.estimate import Scorer, estimate_score
from fewlabel.automatic.out_of_fold import (
    OutOfFoldScores,
    assign_folds,
    batches,
    cross_validate,
    folds_of_probes,
    inseparable,
)
from fewlabel.automatic.population import check_population, one_of_each
from fewlabel.automatic.portfolio import Portfolio
from fewlabel.automatic.smoothness import measure_smoothness
from fewlabel.automatic.user_candidates import named
from fewlabel.automatic.verdict import judge, losses_and_guess
from fewlabel.core.learning.estimator import Classifier, Learner, Regressor
from fewlabel.core.learning.folds import check_groups
from fewlabel.core.learning.inputs import aligned
from fewlabel.core.learning.memory import check_memory
from fewlabel.core.learning.params import Count, Fraction, Seed
from fewlabel.core.learning.targets import Targets
from fewlabel.core.types.hierarchy import Hierarchy

Progress = Callable[[int, int, str], None]
Folds = Annotated[int, Field(ge=2)] | None
Candidates = dict[str, Any] | list[Any] | tuple[Any, ...] | None
Coverage = Annotated[float, Field(gt=0, lt=1)]

WORTHWHILE = 0.05
# Up to this many labelled rows there are ten folds, and above it five.
FEW_LABELS = 200
# A dozen candidates' scores, raw and calibrated, and the copies made while blending.
BYTES_PER_SCORE = 400


class _Auto(Learner):
    _many_targets = True
    _both_views = True
    candidates: Candidates
    worthwhile: float
    n_folds: int | None
    n_estimators: int
    random_state: Seed

    def fit(self, X: Any, y: Any, groups: Any = None, progress: Progress | None = None) -> Self:
        """Learn from the rows of `X`; those whose `y` is missing are unlabelled.

        Rows with one value in `groups`, such as replicates, share a fold, and so do rows with equal features.
        `progress(done, total, what)` is called after each step.
        """
        values, targets = self._check_fit(X, y)
        targets.refuse_empty_target()
        n_labeled, width = int(targets.labeled.sum()), self.outputs_.width
        what = f"the out-of-fold scores of {n_labeled:,} labelled rows for {width:,} classes or targets"
        check_memory(BYTES_PER_SCORE * n_labeled * width, what, "use a forest, such as PCTForestClassifier")
        with _repeatably():
            self._learn(
                values,
                targets,
                check_groups(aligned(groups, X, "groups"), values.shape[0]),
                progress or (lambda *_: None),
            )
        return self

    def _learn(self, values: Any, targets: Targets, groups: np.ndarray, progress: Progress) -> None:
        seed = int(check_random_state(self.random_state).randint(2**30))
        labeled, unlabeled = _shuffled(targets, seed)
        targets = self._standardised(replace(targets, values=targets.values[labeled]))
        probes = unlabeled[one_of_each(groups[unlabeled])]
        together, checked = inseparable(values[labeled], groups[labeled]), np.concatenate([labeled, probes])
        folds = assign_folds(targets, together, self.n_folds or (10 if len(labeled) <= FEW_LABELS else 5), seed)
        probe_folds = folds_of_probes(values[checked], groups[checked], folds)
        done, total = count(1), folds.max() + 4 + len(batches(unlabeled, self.outputs_))

        def step(what: str) -> None:
            progress(next(done), int(total), what)

        extra = named(self.candidates, self.outputs_)
        self.portfolio_ = portfolio = Portfolio(values, self.columns_, labeled, unlabeled, targets, extra)
        step("linking similar rows")
        validated, self.weighing_ = cross_validate(
            portfolio, values[labeled], together, folds, values[probes], probe_folds, self.n_estimators, seed, step
        )
        used = np.flatnonzero(self.weighing_.weights["cautious"] + self.weighing_.weights["supervised"]).tolist()
        self.models_ = {k: portfolio.fit(k, np.arange(len(labeled)), self.n_estimators, seed) for k in used}
        step("fitting the blend")
        self.calibrator_ = self._calibrator(validated)
        self.population_ = check_population(values[checked], self.columns_, groups[checked], validated, seed)
        self._record_findings(validated, seed)
        step("checking the blend")
        scores, out_of_fold = np.empty((len(groups), self.outputs_.width)), np.zeros(len(groups), bool)
        out_of_fold[labeled] = folds.any()
        scores[labeled] = (
            self.calibrator_(validated.blended["cautious"]) if folds.any() else self._scores(values[labeled])
        )
        for batch in batches(unlabeled, self.outputs_):
            scores[batch] = self._scores(values[batch])
            step("predicting")
        self.label_distributions_, self.transduction_ = scores, self.outputs_.decode(scores)
        self.answers_ = self.calibrator_.answers(scores, out_of_fold)

    def _standardised(self, targets: Targets) -> Targets:
        return targets

    def _calibrator(self, validated: OutOfFoldScores) -> Confidences | Intervals:
        return Confidences(validated)

    def _record_findings(self, validated: OutOfFoldScores, seed: int) -> None:
        portfolio, pool = self.portfolio_, self.portfolio_.pools[self.portfolio_.widest]
        self.verdict_ = judge(validated, bool(portfolio.uses_unlabeled.any()), self.worthwhile)
        self.estimate_ = estimate_score(validated, representative=self.population_.differs is not True)
        self.smoothness_ = measure_smoothness(
            pool.graph.weights_, validated.targets, validated.groups[: pool.n_labeled], seed
        )
        self.calibration_ = self.calibrator_.check(validated)
        self.candidates_ = pd.DataFrame(
            {"uses_unlabeled": portfolio.uses_unlabeled, "weight": self.weighing_.weights["cautious"]},
            pd.Index([candidate.name for candidate in portfolio.candidates], name="candidate"),
        ).assign(skill=np.nan, score=np.nan)
        if not validated.obstacle:
            losses, guessed = losses_and_guess(validated, validated.members)
            self.candidates_["skill"] = 1 - losses.sum(axis=1) / guessed.sum()
            self.candidates_["score"] = list(map(Scorer(validated), validated.members))
        self.blend_ = self.candidates_["weight"][lambda weight: weight > 0].sort_values(ascending=False, kind="stable")

    def _scores(self, values: Any, side: Side = "cautious") -> np.ndarray:
        used, parts = self.weighing_.weights[side] > 0, []
        with _repeatably():
            for batch in batches(np.arange(values.shape[0]), self.outputs_):
                rows = self.portfolio_.place(values[batch], used)
                parts.append(self.weighing_({k: model(rows) for k, model in self.models_.items() if used[k]}, side))
        return self.calibrator_(np.vstack(parts))

    def answer(self, X: Any) -> CalibratedPredictions:
        """Predict new rows, each with a confidence or an interval."""
        scores = self._predict_scores(X)
        return self.calibrator_.answers(scores, np.zeros(len(scores), bool))

    def predict_supervised(self, X: Any) -> np.ndarray:
        """What `predict` would give had the model been fitted on the labelled rows alone."""
        scores = self._predict_scores(X, "supervised")
        return self.outputs_.decode(scores)

    def explain(self) -> list[str]:
        """All findings in plain words, a paragraph each: the verdict, the score, the sample, smoothness, the blend."""
        check_is_fitted(self, "answers_")
        verdict = self.verdict_.sentences()
        if self.population_.differs and not self.verdict_.reason:
            verdict.insert(1, "This holds for rows like the labelled ones.")
        main = ", ".join(f"{name} {weight:.0%}" for name, weight in self.blend_.items() if weight >= 0.005)
        parts = (self.estimate_, self.population_, self.smoothness_)
        return [" ".join(verdict), *(" ".join(part.sentences()) for part in parts), f"The blend: {main}."]


def _shuffled(targets: Targets, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The labelled and the unlabelled rows in random order, so that the first of either are a fair sample."""
    random = np.random.default_rng(seed)
    labeled, unlabeled = (random.permutation(np.flatnonzero(own)) for own in (targets.labeled, ~targets.labeled))
    # The rows of a target that few rows know come early, where no candidate's limit cuts them off.
    known = ~np.isnan(targets.values[labeled])
    turn = np.where(known, known.cumsum(axis=0), len(known)).min(axis=1)
    return labeled[np.argsort(turn, kind="stable")], unlabeled


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def _repeatably() -> Iterator[None]:
    """Use one thread, as sums split among threads round differently. Skip scikit-learn's checks of our own calls."""
    with _threads().limit(limits=1), config_context(skip_parameter_validation=True):
        yield


class AutoClassifier(_Auto, Classifier):
    """Blends supervised and semi-supervised classifiers by their out-of-fold errors, and reports on the result.

    p(x) = Σ_k w_k·p_k(x), with the weights w ≥ 0, Σw = 1 that minimise the out-of-fold Brier score plus a pull towards
    even weights. Candidates that use unlabelled rows get weight only as far as the labels show that they gain. `X` is
    rows × features. `y` holds classes, several targets with classes, or a label set, and is missing where unknown.

    Parameters
    ----------
    encoder : a transformer that embeds `X`, such as `ImageEncoder()`. By default a `TableEncoder`, which knows a
        frame's texts, paths of images, molecules and series, and takes a list of them too.
    candidates : more scikit-learn estimators for the blend, as a list or by name.
    worthwhile : the gain in skill that "do not help" rules out, 0.05 by default.
    n_folds : by default 10, or 5 with more than 200 labelled rows.
    n_estimators : the trees of a forest, 100 by default.
    hierarchy : the class hierarchy of a label set.
    unlabeled : a value that marks a missing label, such as −1.
    random_state : the seed, 0 by default. The result does not depend on the number of threads.

    Attributes
    ----------
    verdict_, estimate_, population_, smoothness_ : the findings, which `explain` puts into words.
    answers_ : the `CalibratedPredictions` for the training rows, out of fold for the labelled ones.
    transduction_, label_distributions_ : the same predictions in the shape of `y`, and their scores.
    blend_ : the weight of each candidate that has one.
    candidates_ : each candidate's weight, out-of-fold skill and score, and whether it uses unlabelled rows.
    calibration_ : the stated and the observed share of right answers among the labelled rows.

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


class AutoRegressor(_Auto, Regressor):
    """`AutoClassifier` for one or several numbers, by the squared error of the standardised targets.

    `coverage` is the share of true values that the intervals of `answer` and `answers_` should hold, 0.9 by default.
    The other parameters and the attributes are those of `AutoClassifier`.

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
        values = targets.values
        self.centre_ = np.nanmean(values, axis=0)
        self.unit_ = np.where(np.nanmax(values, axis=0) > np.nanmin(values, axis=0), np.nanstd(values, axis=0), 1)
        return replace(targets, values=(values - self.centre_) / self.unit_)

    def _calibrator(self, validated: OutOfFoldScores) -> Intervals:
        return Intervals(validated, self.centre_, self.unit_, self.coverage)
