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
from fewlabel.core.typing import ArrayLike, MatrixLike

Balance: TypeAlias = Sequence[float] | Mapping[Any, float] | pd.Series | None
# What a user may pass as votes: items × sources in any form of table, long rows of item, source and label, or `Votes`.
VotesLike: TypeAlias = MatrixLike

# EM stops when a step changes the probabilities by less than this, on average.
TOLERANCE = 1e-5
# A source's accuracy needs this many votes that can be checked. Their standard error is then 11 points at most.
MIN_CHECKED_VOTES = 20
# Without a gold label, a vote can be checked on an item with this many independent votes, its own included. Three fit
# any agreement exactly, and the two more let a model notice sources that err together.
MIN_VOTES_PER_ITEM = 5


class VoteModel(BaseEstimator):
    """Base class of the models that turn votes into class probabilities. A model adds `_fit` and `_posterior`.

    After `fit` it has `classes_`, `sources_`, `class_balance_`, `agreements_` and `accuracies_`. A source's accuracy
    is NaN unless votes or gold labels support it. An item without a vote gets `class_balance_`.
    """

    classes: ArrayLike
    class_balance: Balance
    class_balance_: np.ndarray

    def fit(self, votes: VotesLike, y: ArrayLike = None) -> Self:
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
        checked = check_votes(votes, self.classes)
        gold = np.full(len(checked.items), ABSTAIN)
        if y is not None:
            y = _in_item_order(y, votes, checked.items)
            if self.classes is None:
                checked = _add_gold_classes(y, checked)
            gold = _gold_codes(y, checked)
            _refuse_unknown_classes(y, gold, checked.classes)
        if not checked.covered.any():
            raise InputError("every source abstains on every item")

        self.classes_ = checked.classes
        self.sources_ = checked.sources
        estimates = self._fit(checked, self._given_balance())
        accuracies = _supported_accuracies(estimates, checked, self.n_independent_votes(checked), gold)
        self.accuracies_ = pd.Series(accuracies, self.sources_, float, "accuracy")
        self.agreements_ = pd.Series(agreements(checked), self.sources_, float, "agreement")

        has_gold = gold != ABSTAIN
        has_gold_and_votes = has_gold & checked.covered
        if has_gold_and_votes.any():
            self._calibrate(checked.take(has_gold_and_votes), gold[has_gold_and_votes])

        self.label_distributions_ = self.predict_proba(checked)
        self.label_distributions_[has_gold] = np.eye(len(self.classes_))[gold[has_gold]]
        self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]
        return self

    def _calibrate(self, votes: Votes, gold: np.ndarray) -> None:
        """Correct the fitted model by the items whose `gold` class code is known. The base class does nothing."""

    def _fit(self, votes: Votes, balance: np.ndarray | None) -> np.ndarray:
        """Learn, set `class_balance_`, and return the accuracies that the model implies."""
        raise NotImplementedError

    def n_independent_votes(self, votes: Votes) -> np.ndarray:
        """Count each item's votes, with those that the model takes for one opinion as one."""
        return votes_per_item(votes)

    def _posterior(self, votes: Votes) -> np.ndarray:
        """Compute P(class | votes), as items × classes."""
        raise NotImplementedError

    def predict_proba(self, votes: VotesLike) -> np.ndarray:
        """Predict probabilities, as items × classes. The items of long rows come in the order of first appearance."""
        votes = self._as_fitted(votes)
        return np.where(votes.covered[:, None], self._posterior(votes), self.class_balance_)

    def predict(self, votes: VotesLike) -> np.ndarray:
        """Predict each item's most probable class. A warning counts the items without a vote."""
        votes = self._as_fitted(votes)
        n_uncovered = np.sum(~votes.covered)
        if n_uncovered:
            message = f"{n_uncovered:,} of {len(votes.items):,} items have no vote, and get the commonest class"
            warnings.warn(message, InputWarning, stacklevel=2)
        return self.classes_[self.predict_proba(votes).argmax(axis=1)]

    def summary(self, votes: VotesLike, gold: ArrayLike = None) -> pd.DataFrame:
        """Describe each source.

        Parameters
        ----------
        votes : array-like of shape (n_items, n_sources), or DataFrame
            The votes, with `ABSTAIN` or a missing value for none; or long rows of item, worker and label.
        gold : array-like of shape (n_items,), or dict, default=None
            A label or a missing value for each item, which adds each source's number of votes on these and, from 20
            such votes, its accuracy on them. A Series or dict is matched by item, and for long rows may leave items
            out.

        Returns
        -------
        DataFrame
            A row for each source: its classes, votes, coverage, overlap, conflict, agreement and estimated accuracy.
            Coverage is the share of all items on which it votes, overlap the share on which another votes too, and
            conflict the share on which another disagrees. Agreement is the share of the other votes on its items that
            equal its own. The accuracy is that of `accuracies_`, and NaN where the fit could not tell it.
        """
        checked = self._as_fitted(votes)
        cast = checked.cast
        n_items = len(checked.items)
        is_shared = has_several_votes(checked)
        is_contested = is_shared & (np.count_nonzero(checked.counts, axis=1) > 1)

        columns = {
            "classes": [self.classes_[is_used].tolist() for is_used in checked.totals > 0],
            "votes": cast.sum(axis=0).round().astype(int),
            "coverage": cast.sum(axis=0) / n_items,
            "overlap": cast.T @ is_shared / n_items,
            "conflict": cast.T @ is_contested / n_items,
            "agreement": agreements(checked),
            "accuracy": self.accuracies_.to_numpy(),
        }
        if gold is not None:
            gold = _in_item_order(gold, votes, checked.items)
            n_checked = (cast.T @ (_gold_codes(gold, checked) != ABSTAIN)).round().astype(int)
            columns["gold_votes"] = n_checked
            measured = measured_accuracies(checked, gold)
            columns["measured_accuracy"] = np.where(n_checked >= MIN_CHECKED_VOTES, measured, np.nan)
        return pd.DataFrame(columns, index=self.sources_.rename("source"))

    def _as_fitted(self, given: VotesLike) -> Votes:
        """Read votes with the fitted sources and classes. Sources match by name, or by position if they have none."""
        check_is_fitted(self)
        votes = check_votes(given, self.classes_)
        if not (isinstance(given, Votes) or is_long(given)):
            if len(votes.sources) != len(self.sources_):
                raise InputError(f"the votes have {len(votes.sources)} sources, but had {len(self.sources_)} at fit")
            if not hasattr(given, "columns"):
                votes = replace(votes, sources=self.sources_)
        return votes.recoded(self.sources_, self.classes_)

    def _given_balance(self) -> np.ndarray | None:
        """Check `class_balance`, and return it as shares in the order of `classes_`."""
        given = self.class_balance
        if given is None:
            return None

        classes = self.classes_.tolist()
        if isinstance(given, Mapping | pd.Series):
            shares = np.array([given.get(label, 0) for label in classes], float)
        else:
            shares = np.array(given, float)
        if len(given) != len(classes) or not (np.isfinite(shares) & (shares > 0)).all():
            raise InputError(f"class_balance needs a positive share for each of the classes {classes}, not {given!r}")
        return shares / shares.sum()


def votes_per_item(votes: Votes) -> np.ndarray:
    """Count the sources that vote on each item."""
    # The parts of one split vote may add up to a little over or under 1.
    return votes.counts.sum(axis=1).round()


def has_several_votes(votes: Votes) -> np.ndarray:
    """Mark the items on which two or more sources vote."""
    return votes_per_item(votes) > 1


def agreements(votes: Votes) -> np.ndarray:
    """For each source, the share of the other votes on its items that equal its own; NaN if there are none."""
    with_itself = votes.matrix.power(2).sum(axis=0).reshape(votes.totals.shape).sum(axis=1)
    n_agreeing = np.maximum(total_correct_votes(votes.tally(votes.counts)) - with_itself, 0)
    n_others = votes.cast.T @ (votes_per_item(votes) - 1)
    return np.divide(n_agreeing, n_others, out=np.full(len(n_others), np.nan), where=n_others > 0)


def _supported_accuracies(
    estimates: np.ndarray, votes: Votes, n_independent: np.ndarray, gold: np.ndarray
) -> np.ndarray:
    """Each source's accuracy from a model's `estimates` and the `gold` class codes, or NaN if too little supports it.

    An estimate counts only if enough of the source's votes, and at least half of them, can be checked by other votes.
    It then weighs as much as `MIN_CHECKED_VOTES` gold labels.
    """
    n_witnessed = (votes.cast.T @ (n_independent >= MIN_VOTES_PER_ITEM)).round()
    is_supported = ~np.isnan(estimates) & (n_witnessed >= np.maximum(MIN_CHECKED_VOTES, votes.totals.sum(axis=1) / 2))
    estimate_weight = np.where(is_supported, MIN_CHECKED_VOTES, 0)

    truth = (gold[:, None] == np.arange(len(votes.classes))).astype(float)
    n_correct = total_correct_votes(votes.tally(truth)) + estimate_weight * np.nan_to_num(estimates)
    n_checked = (votes.cast.T @ (gold != ABSTAIN)).round() + estimate_weight
    return np.divide(n_correct, n_checked, out=np.full(len(estimates), np.nan), where=n_checked >= MIN_CHECKED_VOTES)


def correct_votes(table: np.ndarray) -> np.ndarray:
    """From a table of sources × voted class × true class, take the entries where both agree, as sources × classes."""
    return np.einsum("jkk->jk", table)


def total_correct_votes(table: np.ndarray) -> np.ndarray:
    """Sum each source's `correct_votes` over the classes."""
    return np.einsum("jkk->j", table)


def vote_shares(votes: Votes) -> np.ndarray:
    """Compute each class's share of an item's votes, as items × classes.

    Items without a vote go to the classes that no source ever names, or if there is none, get the other items' mean.
    """
    shares = votes.counts / np.maximum(votes.counts.sum(axis=1, keepdims=True), 1)
    is_never_named = ~shares.any(axis=0)
    if is_never_named.any():
        shares[~votes.covered] = is_never_named / is_never_named.sum()
    else:
        shares[~votes.covered] = shares[votes.covered].mean(axis=0)
    return shares


def class_shares(posterior: np.ndarray) -> np.ndarray:
    """Average the items' probabilities, with one item added to each class so that none is impossible."""
    n_items, n_classes = posterior.shape
    return (posterior.sum(axis=0) + 1) / (n_items + n_classes)


def expected_accuracies(votes: Votes, posterior: np.ndarray) -> np.ndarray:
    """For each source, the mean probability that its vote is right; NaN if it casts none."""
    n_correct = total_correct_votes(votes.tally(posterior))
    n_cast = votes.totals.sum(axis=1)
    return np.divide(n_correct, n_cast, out=np.full(len(n_cast), np.nan), where=n_cast > 0)


def measured_accuracies(votes: Votes, gold: ArrayLike) -> np.ndarray:
    """For each source, the share of its votes that agree with the gold labels, where these are not missing."""
    codes = _gold_codes(gold, votes)
    has_gold = codes != ABSTAIN
    one_hot = codes[has_gold, None] == np.arange(len(votes.classes))
    return expected_accuracies(votes.take(has_gold), one_hot.astype(float))


def _gold_codes(gold: ArrayLike, votes: Votes) -> np.ndarray:
    """Turn gold labels into class codes: −1 if missing, and the code after the last for a class that the votes lack."""
    gold = np.asarray(indexable(gold), object)
    if len(gold) != len(votes.items):
        raise InputError(f"there are {len(votes.items)} items but {len(gold)} gold labels; an unknown one needs a NaN")

    codes = np.full(len(gold), ABSTAIN)
    has_gold = ~no_label(gold)
    codes[has_gold] = class_codes(gold[has_gold], votes.classes)
    return codes


def _refuse_unknown_classes(gold: ArrayLike, codes: np.ndarray, classes: np.ndarray) -> None:
    """Raise `InputError` for the first gold label that is not one of the classes."""
    unknown = np.asarray(indexable(gold), object)[codes == len(classes)]
    if len(unknown):
        raise InputError(f"gold: {nearest('class', unknown[0], classes.tolist())}")


def _add_gold_classes(gold: ArrayLike, votes: Votes) -> Votes:
    """Add to the votes' classes those of the gold labels that no source names."""
    is_new = _gold_codes(gold, votes) == len(votes.classes)
    new_classes = pd.unique(np.asarray(indexable(gold), object)[is_new])
    if not len(new_classes):
        return votes
    return check_votes(votes, [*votes.classes.tolist(), *new_classes])


def _in_item_order(gold: ArrayLike, votes: VotesLike, items: pd.Index) -> ArrayLike:
    """Put gold labels in the order of the items: by name if both have names, or else as any `y` is aligned.

    Matched by name, an item without a gold label gets None. Repeated names, and names that match no item at all, are
    refused.
    """
    by_name = isinstance(gold, Mapping) or (
        isinstance(gold, pd.Series) and (is_long(votes) or isinstance(votes, Votes))
    )
    if not by_name:
        return aligned(gold, votes, "gold")

    gold = pd.Series(gold, dtype=object)
    ids = gold.index.to_series()
    check_ids(ids, "gold")
    rows = find_rows(items.to_series(), "votes", ids, "gold", allow_dangling=True)
    if (rows < 0).all():
        raise InputError("the index of gold names no item of the votes; pass gold.to_numpy() to match by position")
    return np.where(rows < 0, None, gold.to_numpy()[rows])


def converge(step: Callable[[np.ndarray], np.ndarray], posterior: np.ndarray, max_iter: int) -> np.ndarray:
    """Repeat a step of expectation–maximisation until the posterior stands still."""
    for _ in range(max_iter):
        previous = posterior
        posterior = step(previous)
        if np.abs(posterior - previous).mean() < TOLERANCE:
            break
    return posterior
