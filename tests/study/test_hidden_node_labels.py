"""No hidden label reaches a method that learns on a network."""

from dataclasses import replace

import numpy as np
import pytest

from fewlabel.data.catalogue import load_catalogue
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.experiment import experiment_class
from fewlabel.study.shipped import load_registry

ON_GRAPHS = {"test_fraction": 0, "settings": ["transductive"], "metrics": ["auroc"]}


@pytest.mark.parametrize(
    ("kind", "dataset", "method", "settings"),
    [
        ("node_classification", "sim_rna_classes", "NodeClassifier", {}),
        ("node_classification", "sim_rna_classes", "HENPC-spread", {}),
        ("comparison", "blocks_heterophilous", "Multi-view", ON_GRAPHS),
        ("comparison", "blocks_heterophilous", "Multi-view-supervised", ON_GRAPHS),
        ("comparison", "blocks_heterophilous", "Auto", ON_GRAPHS),
    ],
)
def test_permuting_the_hidden_labels_changes_no_prediction(kind, dataset, method, settings):
    entry = load_catalogue()[dataset]
    data = entry.load()
    experiment = experiment_class(kind)(name=kind, datasets=[dataset], n_labeled=[40], repeats=1, **settings)
    (split,) = experiment.make(data, seed=0)
    permuted = data.y.copy()
    permuted.iloc[split.unlabeled] = np.random.default_rng(0).permutation(data.y.iloc[split.unlabeled])

    predictions = []
    for version in (data, replace(data, y=permuted)):
        methods = [load_registry()[method]]
        evaluation = Evaluation(dataset, entry.task, version, [split], methods, {"n_estimators": 10, "n_folds": 3})
        (fit,) = experiment.fits(evaluation)
        predictions.append(next(iter(fit.run())))
    assert not np.array_equal(predictions[0].truth, predictions[1].truth)
    np.testing.assert_array_equal(predictions[0].scores, predictions[1].scores)
