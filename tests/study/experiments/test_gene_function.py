"""No hidden gene's label reaches a method, in the experiment as it is shipped."""

from dataclasses import replace

import numpy as np
import pytest

from fewlabel.core.protocol.splits import Split
from fewlabel.data.simulators import gene_function
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.shipped import load_registry

pytestmark = pytest.mark.filterwarnings("ignore::fewlabel.InputWarning")
GENES = gene_function.load(gene_function.Options(n_genes=200, second_parents=0.3), None)
LABELED = np.flatnonzero(GENES.known)[:60]
HIDDEN = np.setdiff1d(np.arange(200), LABELED)


def depends_on_hidden_labels(name, seen=LABELED):
    """Whether shuffling the hidden genes' functions changes a score."""
    shuffled, rows = GENES.y.copy(), HIDDEN[GENES.known[HIDDEN]]
    shuffled.iloc[rows] = GENES.y.iloc[np.random.default_rng(0).permutation(rows)].to_numpy()
    split, scores = Split(seen, np.setdiff1d(HIDDEN, seen), HIDDEN[:0]), []
    for genes in (GENES, replace(GENES, y=shuffled)):
        evaluation = Evaluation("genes", genes.task, genes, params={"n_estimators": 5, "steps": 10})
        model = FittedModel(evaluation, load_registry()[name], split)
        assert model.estimator.hierarchy == GENES.hierarchy
        scores.append(model.predict(["transductive"])[0].scores)
    return not np.array_equal(*scores)


@pytest.mark.parametrize("name", ["Network-RF", "Diffusion-vote", "Neighbour-vote", "Harmonic", "GCN", "RF"])
def test_no_score_depends_on_a_hidden_label_until_one_leaks(name):
    assert not depends_on_hidden_labels(name)
    assert depends_on_hidden_labels(name, seen=np.append(LABELED, HIDDEN[GENES.known[HIDDEN]][0]))
