"""Models of votes: how good their labels are, and how good a classifier trained on these is."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from fewlabel.core.errors import NotApplicable
from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.core.protocol.splits import Split
from fewlabel.core.types.table import Table
from fewlabel.core.types.votes import ABSTAIN, Votes, VoteSet, check_votes
from fewlabel.methods.weak.base import measured_accuracies
from fewlabel.methods.weak.end_model import EndModel
from fewlabel.methods.weak.majority import MajorityVote
from fewlabel.methods.weak.rules import draft_rules
from fewlabel.study.evaluation.capabilities import Capability
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.labels import LabelCoder
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.metrics import Metric
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.experiment import Experiment
from fewlabel.study.method import Method

GOLD, RULE_ROWS = "Gold labels", "Rule rows only"


class WeakLabels(Experiment):
    """Each method is fitted on the votes of the training rows, and sees no gold label.

    The transductive score is that of its labels. With features and test rows, the inductive score is that of an
    `EndModel` trained on them, beside one trained on the gold labels of all training rows.

    A table has no votes, so `rules_per_class` rules are drafted from `rule_rows` of its training rows, and vote on the
    others. An end model trained on those few rows shows what their labels would have bought without any rule.
    """

    tasks = ("votes", "binary", "multiclass")

    rule_rows: PositiveInt = 50
    rules_per_class: PositiveInt = 5
    views: tuple[str, ...] = ("weak_labels", "summary")

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Each method on each split, and then the end models that learn from true labels, and a constant."""
        data = evaluation.data
        for split in evaluation.splits:
            seen = evaluation.shuffled(split)
            with_gold = seen[data.known[seen]]
            drafted_on = with_gold[: self.rule_rows if isinstance(data, Table) else 0]
            train, voted = np.setdiff1d(seen, drafted_on), cache(partial(self._with_votes, data, drafted_on))
            for method in evaluation.methods:
                fit = FitId.of(method, split, n_labeled=len(drafted_on))
                yield Fit(fit, partial(_fit, evaluation, method, split, train, voted))
            for name, rows in {GOLD: with_gold, RULE_ROWS: drafted_on}.items():
                if len(rows) and _has_end_model(data, split):
                    fit = FitId(name, n_labeled=len(drafted_on), repeat=split.repeat)
                    yield Fit(fit, partial(_fit_supervised, data, rows, split))
            fit = FitId(CONSTANT, n_labeled=len(drafted_on), repeat=split.repeat)
            yield Fit(fit, partial(_constant, split, train, voted))

    def _with_votes(self, data: Table | VoteSet, drafted_on: np.ndarray) -> VoteSet:
        if isinstance(data, VoteSet):
            return data
        if not isinstance(data.X, pd.DataFrame):
            raise NotApplicable("rules are drafted on the columns of a dense table")
        labels = LabelCoder(data.y, "classes", drafted_on)
        (classes,) = labels.classes
        rules = draft_rules(data.X.iloc[drafted_on], labels.visible(drafted_on), self.rules_per_class)
        if not rules:
            raise NotApplicable("no column marks a class among the rows that rules are drafted from")
        cast = pd.DataFrame({str(rule): np.where(rule.fires(data.X), rule.label, ABSTAIN) for rule in rules})
        coded = check_votes(cast, range(len(classes)))
        return VoteSet(Votes(coded.matrix, coded.items, coded.sources, np.asarray(classes)), data.y, data.X)


def label_accuracy(probabilities: np.ndarray, votes: Votes, gold: pd.Series) -> float:
    """Accuracy on the items with a vote and a gold label. Classes that tie for the first place share the credit."""
    return Metric(name="accuracy")(_labels(probabilities, votes, gold, np.arange(len(gold))))


def _fit(
    evaluation: Evaluation, method: Method, split: Split, train: np.ndarray, voted: Callable[[], VoteSet]
) -> Iterator[Predictions]:
    data = voted()
    model, votes, gold = evaluation.build(method, split.repeat), data.votes.take(train), data.y.iloc[train]
    end_model = None
    if _has_end_model(data, split):
        end_model = EndModel(label_model=model).fit(take_rows(data.X, train), votes)
        model = end_model.label_model_
    else:
        model.fit(votes)
    yield _labels(model.predict_proba(votes), votes, gold, train)
    if end_model is not None:
        yield _tested(data, split, end_model.predict(take_rows(data.X, split.test)))
    if split.repeat == 0 and Capability.SOURCE_BLOCKS.of(model) is not None:
        _save_sources(evaluation, method, model, votes, gold)


def _fit_supervised(data: Table | VoteSet, rows: np.ndarray, split: Split) -> list[Predictions]:
    """The same learner, with the gold labels as its one source."""
    gold = data.y.iloc[rows].to_numpy(object)
    model = EndModel(label_model=MajorityVote(pd.unique(gold))).fit(take_rows(data.X, rows), gold[:, None])
    return [_tested(data, split, model.predict(take_rows(data.X, split.test)))]


def _constant(split: Split, train: np.ndarray, voted: Callable[[], VoteSet]) -> Iterator[Predictions]:
    """It is told the commonest gold label, so it is the best constant that there is."""
    data = voted()
    votes, gold = data.votes.take(train), data.y.iloc[train]
    commonest = np.array(gold.mode().iloc[:1], object)
    yield _labels(np.tile(votes.classes == commonest, (len(train), 1)).astype(float), votes, gold, train)
    if _has_end_model(data, split):
        yield _tested(data, split, commonest.repeat(len(split.test)))


def _has_end_model(data: Table | VoteSet, split: Split) -> bool:
    return data.X is not None and len(split.test) > 0


def _labels(probabilities: np.ndarray, votes: Votes, gold: pd.Series, rows: np.ndarray) -> Predictions:
    scored = votes.covered & gold.notna().to_numpy()
    return Predictions(
        setting="transductive",
        kind="classes",
        rows=rows[scored],
        truth=gold.to_numpy(object)[scored, None],
        scores=probabilities[scored],
        classes=[votes.classes.astype(object)],
    )


def _tested(data: Table | VoteSet, split: Split, predicted: np.ndarray) -> Predictions:
    truth = data.y.to_numpy(object)[split.test, None]
    return Predictions(setting="inductive", kind="classes", rows=split.test, truth=truth, predicted=predicted[:, None])


def _save_sources(evaluation: Evaluation, method: Method, model: Any, votes: Votes, gold: pd.Series) -> None:
    """Each source's estimated and measured accuracy, and its block as found and as planted."""
    planted = evaluation.data.blocks if isinstance(evaluation.data, VoteSet) else None
    sources = pd.DataFrame({
        "method": method.name,
        "source": votes.sources,
        "gold_votes": votes.cast.T @ gold.notna().to_numpy(),
        "estimated": model.accuracies_.to_numpy(),
        "measured": measured_accuracies(votes, gold),
        "block": _block_numbers(model.blocks_, votes),
        "planted": np.nan if planted is None else _block_numbers(planted, votes),
    })  # fmt: skip
    evaluation.save_plot_data("sources", sources)


def _block_numbers(blocks: list[list[Any]], votes: Votes) -> list[int]:
    numbers = {source: number for number, block in enumerate(blocks, start=1) for source in block}
    return [numbers.get(source, 0) for source in votes.sources]
