"""Models of votes: how good their labels are, and how good a classifier trained on these is."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from fewlabel.core.errors import NotApplicable
from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.protocol.metrics import accuracy
from fewlabel.core.protocol.splits import Split
from fewlabel.core.types.table import Table
from fewlabel.core.types.votes import ABSTAIN, Votes, VoteSet, check_votes
from fewlabel.methods.weak.base import measured_accuracies
from fewlabel.methods.weak.end_model import EndModel
from fewlabel.methods.weak.majority import MajorityVote
from fewlabel.methods.weak.rules import draft_rules
from fewlabel.study.experiment import Experiment
from fewlabel.study.job import Job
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

    def run(self, job: Job) -> None:
        """Fit and score."""
        for split in job.splits:
            seen = np.random.default_rng(job.seed(split.repeat, "order")).permutation(np.sort(split.train))
            drafted_on = seen[job.data.known[seen]][: self.rule_rows if isinstance(job.data, Table) else 0]
            train = np.setdiff1d(seen, drafted_on)
            attempt = partial(job.attempt, repeat=split.repeat, n_labeled=len(drafted_on))
            has_end_model = job.data.X is not None and len(split.test) > 0
            data = None
            for method in job.methods:
                with attempt(method.name, twin=method.twin) as record:
                    data = data or self._with_votes(job.data, drafted_on)
                    model, votes = job.build(method, split.repeat), data.votes.take(train)
                    if has_end_model:
                        end_model = EndModel(label_model=model).fit(take_rows(data.X, train), votes)
                        model = end_model.label_model_
                    else:
                        model.fit(votes)
                    gold = data.y.iloc[train]
                    record("transductive", "accuracy", label_accuracy(model.predict_proba(votes), votes, gold))
                    if has_end_model:
                        record("inductive", "accuracy", _test(end_model, data, split))
                    if split.repeat == 0:
                        _save_sources(job, method, model, votes, gold)
            # Jobs of other families would repeat these rows.
            if has_end_model and any(method.family == "weak" for method in job.methods):
                for name, rows in {GOLD: seen[job.data.known[seen]], RULE_ROWS: drafted_on}.items():
                    if len(rows):
                        with attempt(name) as record:
                            record("inductive", "accuracy", _test(_supervised(job.data, rows), job.data, split))

    def _with_votes(self, data: Table | VoteSet, drafted_on: np.ndarray) -> VoteSet:
        if isinstance(data, VoteSet):
            return data
        if not isinstance(data.X, pd.DataFrame):
            raise NotApplicable("rules are drafted on the columns of a dense table")
        codes, classes = pd.factorize(data.y.iloc[drafted_on].astype(object), sort=True)
        rules = draft_rules(data.X.iloc[drafted_on], codes, self.rules_per_class)
        if not rules:
            raise NotApplicable("no column marks a class among the rows that rules are drafted from")
        cast = pd.DataFrame({str(rule): np.where(rule.fires(data.X), rule.label, ABSTAIN) for rule in rules})
        coded = check_votes(cast, range(len(classes)))
        return VoteSet(Votes(coded.matrix, coded.items, coded.sources, np.asarray(classes)), data.y, data.X)


def label_accuracy(probabilities: np.ndarray, votes: Votes, gold: pd.Series) -> float:
    """Accuracy on the items with a vote and a gold label. Classes that tie for the first place share the credit."""
    scored = votes.covered & gold.notna().to_numpy()
    first = probabilities[scored] >= probabilities[scored].max(axis=1, keepdims=True) - 1e-9
    is_right = gold.to_numpy(object)[scored, None] == votes.classes.astype(object)
    return float(np.mean((first & is_right).sum(axis=1) / first.sum(axis=1)))


def _supervised(data: Table | VoteSet, rows: np.ndarray) -> EndModel:
    """The same learner, with the gold labels as its one source."""
    gold = data.y.iloc[rows].to_numpy(object)
    return EndModel(label_model=MajorityVote(pd.unique(gold))).fit(take_rows(data.X, rows), gold[:, None])


def _test(model: EndModel, data: Table | VoteSet, split: Split) -> float:
    return accuracy(data.y.iloc[split.test], model.predict(take_rows(data.X, split.test)))


def _save_sources(job: Job, method: Method, model: Any, votes: Votes, gold: pd.Series) -> None:
    """Each source's estimated and measured accuracy, and its block as found and as planted."""
    if not hasattr(model, "blocks_"):
        return
    planted = getattr(job.data, "blocks", None)
    sources = pd.DataFrame({
        "method": method.name,
        "source": votes.sources,
        "gold_votes": votes.cast.T @ gold.notna().to_numpy(),
        "estimated": model.accuracies_.to_numpy(),
        "measured": measured_accuracies(votes, gold),
        "block": _block_numbers(model.blocks_, votes),
        "planted": np.nan if planted is None else _block_numbers(planted, votes),
    })  # fmt: skip
    job.save_plot_data("sources", sources)


def _block_numbers(blocks: list[list[Any]], votes: Votes) -> list[int]:
    numbers = {source: number for number, block in enumerate(blocks, start=1) for source in block}
    return [numbers.get(source, 0) for source in votes.sources]
