"""The kind `weak_labels`: how good a label model's labels are, and a classifier that is trained on them."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from fewlabel.core.errors import NotApplicable
from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.core.protocol.splits import Split
from fewlabel.core.types.table import Table
from fewlabel.core.types.votes import ABSTAIN, Votes, VoteSet, check_votes
from fewlabel.core.typing import Estimator
from fewlabel.methods.weak.base import VoteModel, agreements, measured_accuracies
from fewlabel.methods.weak.end_model import EndModel
from fewlabel.methods.weak.majority import MajorityVote
from fewlabel.methods.weak.matrix_model import MatrixLabelModel
from fewlabel.methods.weak.rules import draft_rules
from fewlabel.study.evaluation.capabilities import Capability
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.labels import LabelCoder
from fewlabel.study.evaluation.loop import Fit, FitId, split_digest
from fewlabel.study.evaluation.metrics import Metric
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.experiment import Experiment
from fewlabel.study.method import Method

# The baselines that learn from true labels: those of all training rows, and of the rows that rules are drafted from.
GOLD = "Gold labels"
RULE_ROWS = "Rule rows only"


class WeakLabels(Experiment):
    """Experiment that fits each label model on the votes of the training rows, without any gold label.

    The transductive score is that of its labels. With features and test rows, the inductive score is that of an
    `EndModel` trained on them, beside one trained on the gold labels of all training rows.

    A table has no votes, so `rules_per_class` rules are drafted from `rule_rows` of its training rows, and vote on the
    others. An end model trained on those few rows shows what their labels would have bought without any rule.
    """

    tasks = ("votes", "binary", "multiclass")
    derives_twins = False
    default_twin = "MajorityVote"
    example_facts: ClassVar = {"n_classes": 2}

    rule_rows: PositiveInt = 50
    rules_per_class: PositiveInt = 5
    views: tuple[str, ...] = ("weak_labels", "summary")

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield for each split a fit of each method, of the end models with true labels, and of a constant."""
        data = evaluation.data
        for split in evaluation.splits:
            training_rows = evaluation.shuffled(split)
            gold_rows = training_rows[data.known[training_rows]]
            n_rule_rows = self.rule_rows if isinstance(data, Table) else 0
            rule_rows = gold_rows[:n_rule_rows]
            voted_rows = np.setdiff1d(training_rows, rule_rows)
            # Rules are drafted inside the first fit, so that the loop records a failure to draft any.
            get_votes = cache(partial(self._with_votes, data, rule_rows))

            for method in evaluation.methods:
                fit_id = FitId.of(method, split, n_labeled=len(rule_rows))
                yield Fit(fit_id, partial(_fit_label_model, evaluation, method, split, voted_rows, get_votes))

            baseline_id = FitId(
                CONSTANT, n_labeled=len(rule_rows), repeat=split.repeat, methods=(), rows=split_digest(split)
            )
            for name, rows in {GOLD: gold_rows, RULE_ROWS: rule_rows}.items():
                if len(rows) and _has_end_model(data, split):
                    fit_id = replace(baseline_id, method=name)
                    yield Fit(fit_id, partial(_fit_supervised, evaluation, rows, split))

            yield Fit(baseline_id, partial(_fit_constant, split, voted_rows, get_votes))

    def _with_votes(self, data: Table | VoteSet, rule_rows: np.ndarray) -> VoteSet:
        """Give a table the votes of rules that are drafted from `rule_rows`. A dataset of votes stays as it is."""
        if isinstance(data, VoteSet):
            return data
        if not isinstance(data.X, pd.DataFrame):
            raise NotApplicable("rules are drafted on the columns of a dense table")

        labels = LabelCoder(data.y, "classes", rule_rows)
        (classes,) = labels.classes
        rules = draft_rules(data.X.iloc[rule_rows], labels.visible(rule_rows), self.rules_per_class)
        if not rules:
            raise NotApplicable("no column marks a class among the rows that rules are drafted from")

        # The rules vote for codes of classes, which the result names again.
        vote_table = pd.DataFrame({str(rule): np.where(rule.fires(data.X), rule.label, ABSTAIN) for rule in rules})
        coded = check_votes(vote_table, range(len(classes)))
        votes = Votes(coded.matrix, coded.items, coded.sources, np.asarray(classes))
        return VoteSet(votes, data.y, data.X)


def label_accuracy(probabilities: np.ndarray, votes: Votes, gold: pd.Series) -> float:
    """Accuracy on the items with a vote and a gold label. Classes that tie for the first place share the credit."""
    predictions = _label_predictions(probabilities, votes, gold, np.arange(len(gold)))
    return Metric(name="accuracy")(predictions)


def _fit_label_model(
    evaluation: Evaluation, method: Method, split: Split, rows: np.ndarray, get_votes: Callable[[], VoteSet]
) -> Iterator[Predictions]:
    """Fit a label model to the votes on `rows`. Yield its labels, and its end model's predictions if there is one.

    In the first repeat, it also saves what the model found about each source.
    """
    data = get_votes()
    votes = data.votes.take(rows)
    gold = data.y.iloc[rows]

    label_model = evaluation.build(method, split.repeat, n_classes=len(votes.classes))
    if not isinstance(label_model, VoteModel):
        label_model = MatrixLabelModel(label_model)

    end_model = None
    if _has_end_model(data, split):
        end_model = EndModel(label_model=label_model).fit(take_rows(data.X, rows), votes)
        label_model = end_model.label_model_
    else:
        label_model.fit(votes)

    evaluation.last_estimator = label_model
    with evaluation.clock.predicting():
        yield _label_predictions(label_model.predict_proba(votes), votes, gold, rows)
        if end_model is not None:
            yield _test_predictions(data, split, end_model.predict(take_rows(data.X, split.test)))

    if split.repeat == 0 and Capability.SOURCE_BLOCKS.of(label_model) is not None:
        _save_sources(evaluation, method, label_model, votes, gold)


def _fit_supervised(evaluation: Evaluation, rows: np.ndarray, split: Split) -> list[Predictions]:
    """Fit the same end model with the gold labels of `rows` as its one source, and predict the test rows."""
    data = evaluation.data
    gold = data.y.iloc[rows].to_numpy(object)
    model = EndModel(label_model=MajorityVote(pd.unique(gold))).fit(take_rows(data.X, rows), gold[:, None])
    with evaluation.clock.predicting():
        return [_test_predictions(data, split, model.predict(take_rows(data.X, split.test)))]


def _fit_constant(split: Split, rows: np.ndarray, get_votes: Callable[[], VoteSet]) -> Iterator[Predictions]:
    """Predict the commonest gold label of `rows` everywhere, which is the best constant that there is."""
    data = get_votes()
    votes = data.votes.take(rows)
    gold = data.y.iloc[rows]

    commonest = np.array(gold.mode().iloc[:1], object)
    probabilities = np.tile(votes.classes == commonest, (len(rows), 1)).astype(float)
    yield _label_predictions(probabilities, votes, gold, rows)
    if _has_end_model(data, split):
        yield _test_predictions(data, split, commonest.repeat(len(split.test)))


def _has_end_model(data: Table | VoteSet, split: Split) -> bool:
    """Whether there are features to train an end model on, and test rows to score it on."""
    return data.X is not None and len(split.test) > 0


def _label_predictions(probabilities: np.ndarray, votes: Votes, gold: pd.Series, rows: np.ndarray) -> Predictions:
    """Pair a label model's probabilities with the truth, for the rows that have both a vote and a gold label."""
    is_scored = votes.covered & gold.notna().to_numpy()
    return Predictions(
        setting="transductive",
        target_type="classes",
        rows=rows[is_scored],
        truth=gold.to_numpy(object)[is_scored, None],
        scores=probabilities[is_scored],
        classes=[votes.classes.astype(object)],
    )


def _test_predictions(data: Table | VoteSet, split: Split, predicted: np.ndarray) -> Predictions:
    """Pair the predicted classes of the test rows with the truth."""
    truth = data.y.to_numpy(object)[split.test, None]
    return Predictions(
        setting="inductive", target_type="classes", rows=split.test, truth=truth, predicted=predicted[:, None]
    )


def _save_sources(evaluation: Evaluation, method: Method, model: Estimator, votes: Votes, gold: pd.Series) -> None:
    """Save each source's agreement, its estimated and measured accuracy, and its block as found and as planted."""
    planted_blocks = evaluation.data.blocks if isinstance(evaluation.data, VoteSet) else None
    columns = {
        "method": method.name,
        "source": votes.sources,
        "gold_votes": votes.cast.T @ gold.notna().to_numpy(),
        "estimated": model.accuracies_.to_numpy(),
        "agreement": agreements(votes),
        "measured": measured_accuracies(votes, gold),
        "block": _block_numbers(model.blocks_, votes),
        "planted": np.nan if planted_blocks is None else _block_numbers(planted_blocks, votes),
    }
    evaluation.save_plot_data("sources", pd.DataFrame(columns))


def _block_numbers(blocks: Sequence[Sequence[Hashable]], votes: Votes) -> list[int]:
    """Number each source's block from 1. A source in no block gets 0."""
    numbers = {source: number for number, block in enumerate(blocks, start=1) for source in block}
    return [numbers.get(source, 0) for source in votes.sources]
