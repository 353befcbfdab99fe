"""What the automatic learners share: the fit, and the findings that rest on it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import count
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import ThreadpoolController

from fewlabel.automatic.blend import Side
from fewlabel.automatic.calibration import CalibratedPredictions
from fewlabel.automatic.design import Design, check_design
from fewlabel.automatic.estimate import Estimate, Scorer, estimate_score
from fewlabel.automatic.grouping import find_id_column, in_blocks
from fewlabel.automatic.importance import MAX_ROWS as MAX_SHUFFLED
from fewlabel.automatic.importance import column_importances
from fewlabel.automatic.network import LINKS, with_positions
from fewlabel.automatic.novelty import MAX_UNLABELED, Novelty, are_many
from fewlabel.automatic.out_of_fold import (
    OutOfFoldScores,
    assign_folds,
    batches,
    cross_validate,
    folds_of_probes,
    inseparable,
)
from fewlabel.automatic.population import Population, check_population, one_of_each
from fewlabel.automatic.portfolio import Portfolio
from fewlabel.automatic.sample import Sample, fairest_sample
from fewlabel.automatic.shift import Shift, find_shift
from fewlabel.automatic.smoothness import measure_smoothness
from fewlabel.automatic.user_candidates import named
from fewlabel.automatic.verdict import judge, losses_and_guess
from fewlabel.core.errors import InputError
from fewlabel.core.learning.folds import check_groups
from fewlabel.core.learning.inputs import aligned, indexable, take_rows
from fewlabel.core.learning.memory import check_memory
from fewlabel.core.learning.params import Seed
from fewlabel.core.learning.targets import Targets
from fewlabel.methods.base import Learner

Progress = Callable[[int, int, str], None]
Candidates = dict[str, Any] | list[Any] | tuple[Any, ...] | None

# Up to this many labelled rows there are ten folds, and above it five.
FEW_LABELS = 200
# A dozen candidates' scores, raw and calibrated, and the copies made while blending.
BYTES_PER_SCORE = 400
# The score of fewer rows is too coarse for an interval, so theirs is that of so many.
MIN_PREDICTED = 30
# What drifts does not average out: the rows to predict count as so many blocks.
PREDICTED_BLOCKS = 2


class AutoLearner(Learner):
    """A subclass says how scores become answers."""

    _many_targets = True
    _add_ngrams = True
    candidates: Candidates
    worthwhile: float
    n_folds: int | None
    n_estimators: int
    random_state: Seed
    sample_: Sample

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        progress: Progress | None = None,
        *,
        time: Any = None,
        coordinates: Any = None,
        graph: Any = None,
        at_random: Any = None,
    ) -> Self:
        """Learn from the labelled and the unlabelled rows.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            The labelled and the unlabelled rows.
        y : array-like of shape (n_rows,) or (n_rows, n_targets)
            The targets, missing where unknown.
        groups : array-like of shape (n_rows,), default=None
            Rows with one value, such as replicates, share a fold, and so do rows with equal features.
        progress : callable, default=None
            Is called as `progress(done, total, what)` after each step.
        time : array-like of shape (n_rows,), default=None
            Each row's time, which makes folds of whole periods.
        coordinates : array-like of shape (n_rows, n_dimensions), default=None
            Each row's place, which makes folds of whole regions.
        graph : matrix of shape (n_rows, n_rows), default=None
            Links to learn along.
        at_random : array-like of shape (n_rows,), default=None
            True for a row that was drawn at random to be labelled, false for one that a query picked, and missing
            otherwise.

        Returns
        -------
        Self
            The fitted model.
        """
        values, targets = self._check_fit(X, y)
        targets.refuse_empty_target()
        n_labeled, width = int(targets.labeled.sum()), self.outputs_.width
        what = f"the out-of-fold scores of {n_labeled:,} labelled rows for {width:,} classes or targets"
        check_memory(BYTES_PER_SCORE * n_labeled * width, what, "use a forest, such as PCTForestClassifier")
        design = check_design(X, values.shape[0], groups, time, coordinates, graph, at_random)
        self.seed_ = int(check_random_state(self.random_state).randint(2**30))
        self.id_column_ = find_id_column(values, self.columns_, targets)
        if self.id_column_ is not None:
            ids = check_groups(values[:, self.id_column_], len(values))
            design, values = replace(design, groups=inseparable(ids[:, None], design.groups)), self._without_id(values)
        with _repeatably():
            self._learn(
                values if graph is None else with_positions(values), targets, design, progress or (lambda *_: None)
            )
        return self

    def _without_id(self, values: Any) -> Any:
        return values if self.id_column_ is None else np.where(np.arange(values.shape[1]) == self.id_column_, 0, values)

    def _learn(self, values: Any, targets: Targets, design: Design, progress: Progress) -> None:
        seed, self.targets_ = self.seed_, targets
        labeled, unlabeled = _shuffled(targets, seed)
        known, learnt = values[labeled], self._standardised(replace(targets, values=targets.values[labeled]))
        extra = named(self.candidates, self.outputs_)
        self.portfolio_ = portfolio = Portfolio(values, self.columns_, labeled, unlabeled, learnt, extra, design.graph)
        id_column = "" if self.id_column_ is None else self.columns_.names[self.id_column_]
        self.grouping_ = in_blocks(design, id_column, portfolio.labeled_rows[portfolio.widest].ranged, learnt, labeled)
        groups, are_apart = self.grouping_.codes, bool(self.grouping_.blocked_by or id_column)
        probes = unlabeled[one_of_each(groups[unlabeled])]
        # Equal rows of different periods, places or ids are separate cases.
        together = pd.factorize(groups[labeled])[0] if are_apart else inseparable(known, groups[labeled])
        checked = np.concatenate([labeled, probes])
        folds = assign_folds(learnt, together, self.n_folds or (10 if len(labeled) <= FEW_LABELS else 5), seed)
        probe_folds = folds_of_probes(values[checked], groups[checked], folds)
        done, total = count(1), folds.max() + 4 + len(batches(unlabeled, self.outputs_))

        def step(what: str) -> None:
            progress(next(done), int(total), what)

        step("linking similar rows")
        validated, self.weighing_ = cross_validate(
            portfolio, known, together, folds, values[probes], probe_folds, self.n_estimators, seed, step
        )
        used = np.flatnonzero(self.weighing_.weights["cautious"] + self.weighing_.weights["supervised"]).tolist()
        self.models_ = {k: portfolio.fit(k, np.arange(len(labeled)), self.n_estimators, seed) for k in used}
        step("fitting the blend")
        self.calibrator_ = self._calibrator(validated, known)
        self.novelty_ = Novelty(portfolio.points, self.columns_, known, values[unlabeled[:MAX_UNLABELED]], together)
        self._choose_sample(validated, values[checked], groups[checked], design.at_random[labeled])
        self._record_findings(validated)
        everyone = np.random.default_rng(seed).permutation(len(groups))
        self.examples_ = known[:MAX_SHUFFLED], values[everyone[one_of_each(design.groups[everyone])]]
        step("checking the blend")
        scores = np.empty((len(groups), self.outputs_.width))
        scores[labeled] = self.calibrator_(validated.blended["cautious"]) if folds.any() else self._scores(known)
        for batch in batches(unlabeled, self.outputs_):
            scores[batch] = self._scores(values[batch])
            step("predicting")
        self.label_distributions_, self.transduction_ = scores, self.outputs_.decode(scores)
        self.answers_ = self._answers(values, scores, labeled)
        doubts = np.where(self.answers_.out_of_fold[:, None] & (not validated.obstacle), self._doubts(targets), np.nan)
        self.doubts_ = pd.DataFrame(doubts, columns=self.outputs_.names)
        is_novel = self.answers_.novel[probes]
        if are_many(is_novel) and not self.sample_.is_random:
            caveat = f"{self.answers_.novel[unlabeled].mean():.0%} of the unlabelled rows are unlike any labelled one"
            self.sample_ = replace(self.sample_, caveat=self.sample_.caveat or caveat)
        self.estimate_ = self._estimate(len(np.unique(groups[unlabeled])) or np.inf)

    def _choose_sample(
        self, validated: OutOfFoldScores, values: Any, groups: np.ndarray, at_random: np.ndarray
    ) -> None:
        """`values` and `groups` are those of the labelled rows and then of the probes."""
        n_labeled, values = len(at_random), values[:, : len(self.columns_.names)]

        def check(rows: np.ndarray) -> Population:
            both = np.concatenate([rows, np.arange(n_labeled, len(groups))])
            return check_population(values[both], self.columns_, groups[both], validated.take(rows), self.seed_)

        self.population_ = check(np.arange(n_labeled))
        # The candidates' own scores are large, and of no later use.
        self.labeled_rows_ = replace(
            validated, members=validated.members[:0].copy(), probes=validated.probes[:0].copy()
        )
        self.sample_ = fairest_sample(self.labeled_rows_, at_random, self.population_, check)

    def _record_findings(self, validated: OutOfFoldScores) -> None:
        portfolio = self.portfolio_
        pool = portfolio.pools.get(LINKS) or portfolio.pools[portfolio.widest]
        self.verdict_ = judge(validated, bool(portfolio.uses_unlabeled.any()), self.worthwhile)
        self.smoothness_ = measure_smoothness(
            pool.graph.weights_, validated.targets, validated.groups[: pool.n_labeled], self.seed_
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

    def _estimate(self, n_predicted: float) -> Estimate:
        sample = self.sample_
        n_predicted = PREDICTED_BLOCKS if self.grouping_.blocked_by else max(n_predicted, MIN_PREDICTED)
        estimate = estimate_score(sample.rows, sample.caveat, n_predicted)
        return replace(estimate, n_random=sample.is_random * len(sample.rows.groups))

    def _standardised(self, targets: Targets) -> Targets:
        return targets

    def _calibrator(self, validated: OutOfFoldScores, values: Any) -> Any:
        raise NotImplementedError

    def _answers(self, values: Any, scores: np.ndarray, labeled: np.ndarray) -> CalibratedPredictions:
        """`labeled` are the positions of the labelled rows, in the fit's order. New rows have none."""
        raise NotImplementedError

    def _doubts(self, targets: Targets) -> np.ndarray:
        raise NotImplementedError

    def _remarks(self) -> list[str]:
        raise NotImplementedError

    def _marks(self, values: Any, labeled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which rows were predicted out of fold, and how novel each is."""
        is_labeled, novelty = np.isin(np.arange(values.shape[0]), labeled), np.zeros(values.shape[0], int)
        if not self.labeled_rows_.obstacle:
            novelty = np.where(is_labeled, 0, self.novelty_(values))
        return is_labeled & self.labeled_rows_.folds.any(), novelty

    def _check_predict(self, X: Any) -> Any:
        values = super()._check_predict(X)
        if LINKS in self.portfolio_.pools:
            raise InputError(
                "a model with a graph answers for its own rows; fit it again with the new ones and their links"
            )
        return self._without_id(values)

    def _scores(self, values: Any, side: Side = "cautious") -> np.ndarray:
        used, parts = self.weighing_.weights[side] > 0, []
        with _repeatably():
            for batch in batches(np.arange(values.shape[0]), self.outputs_):
                rows = self.portfolio_.place(values[batch], used)
                parts.append(self.weighing_({k: model(rows) for k, model in self.models_.items() if used[k]}, side))
        return self.calibrator_(np.vstack(parts))

    def answer(self, X: Any) -> CalibratedPredictions:
        """Predict new rows, each with a confidence or an interval.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            The new rows.

        Returns
        -------
        CalibratedPredictions
            Frames of shape (n_rows, n_targets): `predicted`, with `confidence` for classes or `low` and `high` for
            numbers. `novel`, of shape (n_rows,), marks the rows that are unlike any labelled one.
        """
        values = self._check_predict(X)
        with _repeatably():
            return self._answers(values, self._faded_scores(values), np.zeros(0, int))

    def predict_supervised(self, X: Any) -> np.ndarray:
        """What `predict` would give had the model been fitted on the labelled rows alone."""
        scores = self._predict_scores(X, "supervised")
        return self.outputs_.decode(scores)

    def compare(self, X: Any, groups: Any = None) -> Shift:
        """Compare new rows with the training rows, and give the estimate that holds for them, if there is one."""
        check_is_fitted(self, "answers_")
        X = indexable(X)
        if groups is None and (name := self.grouping_.id_column):
            groups = X.rename(columns=str)[name] if isinstance(X, pd.DataFrame) else X[:, self.id_column_]
        groups = check_groups(aligned(groups, X, "groups"), X.shape[0])
        order = np.random.default_rng(self.seed_).permutation(len(groups))
        new = self._check_predict(take_rows(X, order[one_of_each(groups[order])]))
        estimate, may_drift = self._estimate(groups.max() + 1), bool(self.grouping_.blocked_by)
        with _repeatably():
            return find_shift(self.examples_[1], new, self.columns_, self.novelty_, may_drift, estimate, self.seed_)

    def importances(self) -> pd.DataFrame:
        """Which columns matter: the skill that is lost when one is shuffled, with its 90% interval.

        This takes three more small fits. Of a wide table, the twenty most promising columns are tried.
        """
        check_is_fitted(self, "answers_")
        with _repeatably():
            return column_importances(
                self.portfolio_, self.weighing_, self.labeled_rows_, self.examples_[0], self.columns_.names, self.seed_
            ).drop(index=self.grouping_.id_column, errors="ignore")

    def explain(self) -> list[str]:
        """All findings in plain words, a paragraph each: the verdict, the score, the sample, smoothness, the blend."""
        check_is_fitted(self, "answers_")
        verdict, sample = self.verdict_.sentences(), self.population_.sentences()
        if self.population_.differs and not self.verdict_.reason:
            verdict.insert(1, "This holds for rows like the labelled ones.")
        elif self.estimate_.caveat and not self.population_.differs:
            sample = [f"{self.estimate_.caveat[0].upper()}{self.estimate_.caveat[1:]}."]
        main = ", ".join(f"{name} {weight:.0%}" for name, weight in self.blend_.items() if weight >= 0.005)
        parts = (verdict, self.estimate_.sentences(), self._remarks(), self.grouping_.sentences(), sample)
        return [*(" ".join(part) for part in (*parts, self.smoothness_.sentences()) if part), f"The blend: {main}."]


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
