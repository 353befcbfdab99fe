"""What the models of votes share: reading votes, the class balance, predictions and the summary."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from fewlabel.core.errors import InputError, InputWarning, nearest
from fewlabel.core.learning.inputs import aligned, indexable
from fewlabel.core.learning.labels import no_label
from fewlabel.core.learning.params import check_params
from fewlabel.core.types.keys import check_ids, find_rows
from fewlabel.core.types.votes import ABSTAIN, Votes, check_votes, class_codes, is_long

Balance: TypeAlias = Sequence[float] | Mapping[Any, float] | pd.Series | None
TOLERANCE = 1e-5  # of the mean change in a probability


class VoteModel(BaseEstimator):
    """Turns votes into a probability for each item and class. A model adds `_fit` and `_posterior`.

    After `fit` it has `classes_`, `sources_`, `class_balance_` and `accuracies_`, the estimated share of each source's
    votes that are right. An item without a vote gets `class_balance_`.
    """

    classes: Any
    class_balance: Balance
    class_balance_: np.ndarray

    def fit(self, votes: Any, y: Any = None) -> Self:
        """Learn from the votes.

        Parameters
        ----------
        votes : array-like of shape (n_items, n_sources), or DataFrame
            The votes, with `ABSTAIN` or a missing value for none; or long rows of item, worker and label.
        y : array-like of shape (n_items,), or dict, default=None
            Gold labels, as for `summary`. `transduction_` and `label_distributions_` keep them.

        Returns
        -------
        Self
            The fitted model.
        """
        check_params(self)
        given, votes = votes, check_votes(votes, self.classes)
        gold = np.full(len(votes.items), ABSTAIN)
        if y is not None:
            y = _in_item_order(y, given, votes.items)
            votes = votes if self.classes is not None else _with_classes_of(y, votes)
            gold = _gold_codes(y, votes)
            for unknown in np.asarray(indexable(y), object)[gold == len(votes.classes)]:
                raise InputError(f"gold: {nearest('class', unknown, votes.classes.tolist())}")
        if not votes.covered.any():
            raise InputError("every source abstains on every item")
        self.classes_, self.sources_ = votes.classes, votes.sources
        accuracies = self._fit(votes, self._given_balance())
        self.accuracies_ = pd.Series(accuracies, self.sources_, float, "accuracy")
        known = gold != ABSTAIN
        if (telling := known & votes.covered).any():
            self._calibrate(votes.take(telling), gold[telling])
        self.label_distributions_ = self.predict_proba(votes)
        self.label_distributions_[known] = np.eye(len(self.classes_))[gold[known]]
        self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]
        return self

    def _calibrate(self, votes: Votes, gold: np.ndarray) -> None:
        """Learn from the items whose class code is known."""

    def _fit(self, votes: Votes, balance: np.ndarray | None) -> np.ndarray:
        """Learn, set `class_balance_`, and return the accuracies."""
        raise NotImplementedError

    def _posterior(self, votes: Votes) -> np.ndarray:
        raise NotImplementedError

    def predict_proba(self, votes: Any) -> np.ndarray:
        """Items × classes. The items of long rows come in the order in which they first appear."""
        votes = self._as_fitted(votes)
        return np.where(votes.covered[:, None], self._posterior(votes), self.class_balance_)

    def predict(self, votes: Any) -> np.ndarray:
        """Each item's most probable class. A warning counts the items without a vote."""
        votes = self._as_fitted(votes)
        if not votes.covered.all():
            message = (
                f"{np.sum(~votes.covered):,} of {len(votes.items):,} items have no vote, and get the commonest class"
            )
            warnings.warn(message, InputWarning, stacklevel=2)
        return self.classes_[self.predict_proba(votes).argmax(axis=1)]

    def summary(self, votes: Any, gold: Any = None) -> pd.DataFrame:
        """Describe each source.

        Parameters
        ----------
        votes : array-like of shape (n_items, n_sources), or DataFrame
            The votes, with `ABSTAIN` or a missing value for none; or long rows of item, worker and label.
        gold : array-like of shape (n_items,), or dict, default=None
            A label or a missing value for each item, which adds the accuracy measured on these. A Series or dict is
            matched by item, and for long rows may leave items out.

        Returns
        -------
        DataFrame
            A row for each source: its classes, votes, coverage, overlap, conflict and estimated accuracy. Coverage is
            the share of all items on which it votes, overlap the share on which another votes too, and conflict the
            share on which another disagrees.
        """
        given, votes = votes, self._as_fitted(votes)
        cast, n_items = votes.cast, len(votes.items)
        shared = votes.counts.sum(axis=1) > 1.5
        contested = shared & (np.count_nonzero(votes.counts, axis=1) > 1)
        columns = {
            "classes": [self.classes_[used].tolist() for used in votes.totals > 0],
            "votes": cast.sum(axis=0).round().astype(int),
            "coverage": cast.sum(axis=0) / n_items,
            "overlap": cast.T @ shared / n_items,
            "conflict": cast.T @ contested / n_items,
            "accuracy": self.accuracies_.to_numpy(),
        }
        if gold is not None:
            columns["measured_accuracy"] = measured_accuracies(votes, _in_item_order(gold, given, votes.items))
        return pd.DataFrame(columns, index=self.sources_.rename("source"))

    def _as_fitted(self, given: Any) -> Votes:
        """Sources are matched by name, or by position if they have none."""
        check_is_fitted(self)
        votes = check_votes(given, self.classes_)
        if not (isinstance(given, Votes) or is_long(given)):
            if len(votes.sources) != len(self.sources_):
                raise InputError(f"the votes have {len(votes.sources)} sources, but had {len(self.sources_)} at fit")
            if not hasattr(given, "columns"):
                votes = replace(votes, sources=self.sources_)
        return votes.recoded(self.sources_, self.classes_)

    def _given_balance(self) -> np.ndarray | None:
        given, classes = self.class_balance, self.classes_.tolist()
        if given is None:
            return None
        ordered = [given.get(own, 0) for own in classes] if isinstance(given, Mapping | pd.Series) else given
        shares = np.array(ordered, float)
        if len(given) != len(classes) or not (np.isfinite(shares) & (shares > 0)).all():
            raise InputError(f"class_balance needs a positive share for each of the classes {classes}, not {given!r}")
        return shares / shares.sum()


def vote_shares(votes: Votes) -> np.ndarray:
    """Items × classes: each class's share of an item's votes.

    Items without a vote go to the classes that no source ever names, or if there is none, get the other items' mean.
    """
    shares = votes.counts / np.maximum(votes.counts.sum(axis=1, keepdims=True), 1)
    unnamed = ~shares.any(axis=0)
    shares[~votes.covered] = unnamed / unnamed.sum() if unnamed.any() else shares[votes.covered].mean(axis=0)
    return shares


def class_shares(posterior: np.ndarray) -> np.ndarray:
    """The mean of the items' probabilities, with one item added to each class so that none is impossible."""
    return (posterior.sum(axis=0) + 1) / sum(posterior.shape)


def expected_accuracies(votes: Votes, posterior: np.ndarray) -> np.ndarray:
    """For each source, the mean probability that its vote is right; NaN if it casts none."""
    right, cast = np.einsum("jkk->j", votes.tally(posterior)), votes.totals.sum(axis=1)
    return np.divide(right, cast, out=np.full(len(cast), np.nan), where=cast > 0)


def measured_accuracies(votes: Votes, gold: Any) -> np.ndarray:
    """For each source, the share of its votes that agree with the gold labels, where these are not missing."""
    codes = _gold_codes(gold, votes)
    known = codes != ABSTAIN
    return expected_accuracies(votes.take(known), 1.0 * (codes[known, None] == np.arange(len(votes.classes))))


def _gold_codes(gold: Any, votes: Votes) -> np.ndarray:
    """−1 where an item has no gold label. A class that the votes lack gets the code after the last."""
    gold = np.asarray(indexable(gold), object)
    if len(gold) != len(votes.items):
        raise InputError(f"there are {len(votes.items)} items but {len(gold)} gold labels; an unknown one needs a NaN")
    codes, known = np.full(len(gold), ABSTAIN), ~no_label(gold)
    codes[known] = class_codes(gold[known], votes.classes)
    return codes


def _with_classes_of(gold: Any, votes: Votes) -> Votes:
    """A gold label may be of a class that no source names."""
    unnamed = pd.unique(np.asarray(indexable(gold), object)[_gold_codes(gold, votes) == len(votes.classes)])
    return check_votes(votes, [*votes.classes.tolist(), *unnamed]) if len(unnamed) else votes


def _in_item_order(gold: Any, votes: Any, items: pd.Index) -> Any:
    """Long rows name their items, so gold labels are looked up. The rows of a matrix follow the rule for any `y`."""
    if isinstance(gold, Mapping) or (isinstance(gold, pd.Series) and (is_long(votes) or isinstance(votes, Votes))):
        gold = pd.Series(gold, dtype=object)
        check_ids(ids := gold.index.to_series(), "gold")
        rows = find_rows(items.to_series(), "votes", ids, "gold", allow_dangling=True)
        if (rows < 0).all():
            raise InputError("the index of gold names no item of the votes; pass gold.to_numpy() to match by position")
        return np.where(rows < 0, None, gold.to_numpy()[rows])
    return aligned(gold, votes, "gold")


def converge(step: Callable[[np.ndarray], np.ndarray], posterior: np.ndarray, max_iter: int) -> np.ndarray:
    """Repeat a step of expectation–maximisation until the posterior stands still."""
    for _ in range(max_iter):
        previous, posterior = posterior, step(posterior)
        if np.abs(posterior - previous).mean() < TOLERANCE:
            break
    return posterior
