"""Sources of known accuracy that vote on simulated items, alone or in blocks."""

from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from fewlabel.core.learning.params import Fraction
from fewlabel.core.settings import Settings
from fewlabel.core.types.votes import ABSTAIN, VoteSet, check_votes

TASKS = ("votes",)
N_FEATURES = 10


class Group(Settings):
    """A group of simulated sources.

    `count` sources that vote on a share `coverage` of the items, and are right in a share `accuracy` of these.

    A pair of accuracies is spread evenly over the sources. With `label`, they are rules that vote for that class
    alone. With `dependence`, they are a block: on that share of the items each repeats the group's hidden leader.
    """

    accuracy: Fraction | tuple[Fraction, Fraction]
    count: PositiveInt = 1
    coverage: Fraction = 1
    label: NonNegativeInt | None = None
    dependence: Fraction = 0


class Options(Settings):
    """The `groups` of sources, and the number of items (`rows`), whose classes have the proportions `balance`."""

    groups: Annotated[list[Group], Field(min_length=1)]
    rows: PositiveInt = 2000
    balance: Annotated[tuple[PositiveFloat, ...], Field(min_length=2)] = (0.5, 0.5)
    seed: int = 0

    @property
    def shares(self) -> np.ndarray:
        """The share of each class."""
        return np.divide(self.balance, sum(self.balance))

    @model_validator(mode="after")
    def _rules_are_possible(self) -> Self:
        for group in self.groups:
            if group.label is None:
                continue
            if group.label >= len(self.balance):
                raise ValueError(f"the label {group.label} is not among the {len(self.balance)} classes")
            share = self.shares[group.label]
            accuracy = np.array(group.accuracy)
            # These are the chances that the rule fires on an item of its class, and on any other item.
            if np.any(group.coverage * np.maximum(accuracy / share, (1 - accuracy) / (1 - share)) > 1):
                raise ValueError(f"no rule for class {group.label} has both that accuracy and that coverage")
        return self


def load(options: Options, task: str | None = None) -> VoteSet:
    """Draw the votes, the true classes, the planted blocks, and features: a Gaussian cloud for each class."""
    rng = np.random.default_rng(options.seed)
    n_classes = len(options.balance)
    y = rng.choice(n_classes, options.rows, p=options.shares)

    columns: list[np.ndarray] = []
    blocks = []
    for group in options.groups:
        leader_votes = _draw_votes(y, group, float(np.mean(group.accuracy)), options.shares, rng)
        if group.dependence and group.count > 1:
            blocks.append(list(range(len(columns), len(columns) + group.count)))
        for accuracy in np.linspace(np.min(group.accuracy), np.max(group.accuracy), group.count):
            independent_votes = _draw_votes(y, group, accuracy, options.shares, rng)
            follows_leader = rng.random(len(y)) < group.dependence
            columns.append(np.where(follows_leader, leader_votes, independent_votes))
    votes = check_votes(np.column_stack(columns), range(n_classes))

    centres = rng.normal(scale=0.6, size=(n_classes, N_FEATURES))
    X = pd.DataFrame(rng.normal(centres[y])).add_prefix("x")
    return VoteSet(votes, pd.Series(y), X, blocks)


def _draw_votes(
    y: np.ndarray, group: Group, accuracy: float, class_shares: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Draw the votes of one independent source of a group, with `ABSTAIN` where it gives none."""
    if group.label is not None:
        # By Bayes' rule, these rates give the rule its coverage and its accuracy.
        share = class_shares[group.label]
        firing_rate = group.coverage * np.where(y == group.label, accuracy / share, (1 - accuracy) / (1 - share))
        return np.where(rng.random(len(y)) < firing_rate, group.label, ABSTAIN)

    n_classes = len(class_shares)
    wrong_class = (y + rng.integers(1, n_classes, len(y))) % n_classes
    is_covered = rng.random(len(y)) < group.coverage
    is_right = rng.random(len(y)) < accuracy
    return np.where(is_covered, np.where(is_right, y, wrong_class), ABSTAIN)
