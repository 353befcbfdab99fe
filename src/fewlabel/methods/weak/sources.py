"""The models of workers and of rules. Each table here is sources × voted class × true class.

A worker is handed its items, so only its label is evidence. A rule picks its items, so its firing is evidence too.
The priors, and the test that tells the two apart, are ours.
"""

import numpy as np

from fewlabel.core.types.votes import Votes
from fewlabel.methods.weak.base import correct_votes, total_correct_votes

# If one-sided sources cast more than this share of the votes, beyond chance, all sources are rules.
RULE_SHARE = 0.25
# Among workers, a one-sided source is a rule only if a worker is less likely than this to stick to one class.
MAX_CHANCE_ONE_SIDED = 1e-6
# The weights of the priors, in votes: of a worker's confusions for each true class, of its accuracy, and of a rule's
# precision.
WORKER_PRIOR = 4
ACCURACY_PRIOR = 12
RULE_PRIOR = 10
# The precision that is expected of a narrow rule.
RULE_PRECISION = 0.85
# No rule is taken to fire on every item of its class.
MAX_RECALL = 0.995
# Stands in for 0 under a division or a logarithm, and allows for rounding.
TINY = 1e-9


def find_rules(votes: Votes) -> np.ndarray:
    """Mark the sources that are rules. A worker with few votes may stick to one class by chance, and is not one."""
    n_cast = votes.totals.sum(axis=1)
    is_one_sided = np.count_nonzero(votes.totals, axis=1) <= 1

    # The chance that this many votes, drawn from all sources' votes, are of one class.
    shares = votes.totals.sum(axis=0) / n_cast.sum()
    chance = np.minimum(1, (shares ** n_cast[:, None]).sum(axis=1))

    one_sided_beyond_chance = n_cast @ (is_one_sided - chance)
    if is_one_sided.all() or one_sided_beyond_chance > RULE_SHARE * n_cast @ (1 - chance):
        return np.ones(len(n_cast), bool)
    return is_one_sided & (chance < MAX_CHANCE_ONE_SIDED)


def worker_confusions(tally: np.ndarray) -> np.ndarray:
    """Estimate each worker's P(vote | y), shrunk towards the whole crowd's confusions at that worker's accuracy."""
    crowd = tally.sum(axis=0) + 1
    crowd_accuracy = np.trace(crowd) / (crowd.sum() + TINY)
    n_cast = tally.sum(axis=(1, 2))
    accuracy = (total_correct_votes(tally) + ACCURACY_PRIOR * crowd_accuracy) / (n_cast + ACCURACY_PRIOR)
    accuracy = accuracy[:, None, None]

    is_correct = np.eye(len(crowd), dtype=bool)
    prior = crowd * np.where(is_correct, accuracy / crowd_accuracy, (1 - accuracy) / (1 - crowd_accuracy))
    counts = tally + WORKER_PRIOR * prior / prior.sum(axis=1, keepdims=True)
    return counts / counts.sum(axis=1, keepdims=True)


def rule_rates(tally: np.ndarray, class_sizes: np.ndarray, cautious: bool) -> np.ndarray:
    """Estimate each rule's P(vote | y): for a class that it names, one rate where it is right and one where wrong.

    The rule's precision is shrunk towards a prior that falls with its breadth, since a rule that fires more often
    than its class occurs cannot be precise. If `cautious`, the prior weighs as much as the data.
    """
    n_cast = tally.sum(axis=2)
    prior_weight = RULE_PRIOR + n_cast if cautious else RULE_PRIOR
    breadth = np.maximum(1, n_cast / class_sizes)
    precision = (correct_votes(tally) + prior_weight * RULE_PRECISION / breadth) / (n_cast + prior_weight)

    n_items = class_sizes.sum()
    recall = np.minimum(precision * n_cast / class_sizes, MAX_RECALL)
    # At worst a rule fires at random: its vote never counts against the class that it names.
    recall = np.maximum(recall, n_cast / n_items)
    false_rate = (n_cast - recall * class_sizes) / (n_items - class_sizes)

    is_correct = np.eye(len(class_sizes), dtype=bool)
    return np.where(is_correct, recall[..., None], false_rate[..., None]).clip(TINY, 1)
