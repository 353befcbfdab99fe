"""The two kinds of source. Each table here is sources × voted class × true class.

A worker is handed its items, so only its label is evidence. A rule picks its items, so its firing is.
"""

import numpy as np

from fewlabel.core.types.votes import Votes

RULE_SHARE = 0.25  # of the votes: if one-sided sources cast more, all sources are rules
WORKER_PRIOR = 4  # votes, for each true class
ACCURACY_PRIOR = 12  # votes
RULE_PRIOR = 10  # votes
RULE_PRECISION = 0.85  # expected of a narrow rule
MAX_RECALL = 0.995
TINY = 1e-9


def find_rules(votes: Votes) -> np.ndarray:
    """Which sources are rules. A worker with few votes may stick to one class by chance, and is none."""
    cast = votes.totals.sum(axis=1)
    one_sided = np.count_nonzero(votes.totals, axis=1) <= 1
    chance = np.minimum(1, ((votes.totals.sum(axis=0) / cast.sum()) ** cast[:, None]).sum(axis=1))
    if one_sided.all() or cast @ (one_sided - chance) > RULE_SHARE * cast @ (1 - chance):
        return np.ones(len(cast), bool)
    return one_sided & (chance < 1e-6)


def worker_confusions(tally: np.ndarray) -> np.ndarray:
    """P(vote | y, it votes), shrunk towards the whole crowd's confusions at the worker's own accuracy."""
    crowd = tally.sum(axis=0) + 1
    typical = np.trace(crowd) / (crowd.sum() + TINY)
    own = (np.einsum("jkk->j", tally) + ACCURACY_PRIOR * typical) / (tally.sum(axis=(1, 2)) + ACCURACY_PRIOR)
    own = own[:, None, None]
    prior = crowd * np.where(np.eye(len(crowd)), own / typical, (1 - own) / (1 - typical))
    counts = tally + WORKER_PRIOR * prior / prior.sum(axis=1, keepdims=True)
    return counts / counts.sum(axis=1, keepdims=True)


def rule_rates(tally: np.ndarray, class_sizes: np.ndarray, cautious: bool) -> np.ndarray:
    """P(vote | y): for each class that a rule votes for, one rate where it is right and one where it is wrong.

    The rule's precision is shrunk towards a prior that falls with its breadth, since a rule that fires more often
    than its class occurs cannot be precise. If `cautious`, the prior weighs as much as the data.
    """
    cast, right = tally.sum(axis=2), np.einsum("jkk->jk", tally)
    weight = RULE_PRIOR + cautious * cast
    precision = (right + weight * RULE_PRECISION / np.maximum(1, cast / class_sizes)) / (cast + weight)
    n_items = class_sizes.sum()
    # At worst a rule fires at random: its vote never counts against the class that it names.
    recall = np.maximum(np.minimum(precision * cast / class_sizes, MAX_RECALL), cast / n_items)
    false_rate = (cast - recall * class_sizes) / (n_items - class_sizes)
    return np.where(np.eye(len(class_sizes)), recall[..., None], false_rate[..., None]).clip(TINY, 1)
