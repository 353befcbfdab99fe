"""The protocol of the kind `link_prediction`."""

import numpy as np
import pandas as pd
import pytest

from experiments import as_results, run_experiment
from fewlabel import HeterogeneousNetwork
from fewlabel.core.protocol.metrics import matched_auroc
from fewlabel.core.protocol.splits import Split
from fewlabel.core.types.network_tasks import LinkTask
from fewlabel.report.render import draw_figures, write_tables
from fewlabel.report.views.link_prediction import figures
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.experiments.link_prediction import LinkPrediction
from fewlabel.study.shipped import load_registry

REGISTRY = load_registry()
N_NODES = 60


def draw_pairs(n_pairs, seed):
    """Distinct pairs of nodes with uneven degrees, the lower node first."""
    popularity = 1 / np.arange(1, N_NODES + 1)
    pairs = np.random.default_rng(seed).choice(N_NODES, (n_pairs, 2), p=popularity / popularity.sum())
    return {(min(pair), max(pair)) for pair in pairs.tolist() if pair[0] != pair[1]}


def evaluation_of(training, held_out, methods, ends="ab"):
    links = {"l": pd.DataFrame(sorted(training | held_out))}
    network = HeterogeneousNetwork(dict.fromkeys(ends, range(N_NODES)), links, ends={"l": list(ends)})
    is_held_out = np.array([tuple(pair) in held_out for pair in network.links["l"].pairs().tolist()])
    split = Split(np.flatnonzero(~is_held_out), np.zeros(0, int), np.flatnonzero(is_held_out))
    return Evaluation("d", "link_prediction", LinkTask(network, "l"), [split], [REGISTRY[name] for name in methods])


def predictions_of(evaluation, **settings):
    (fit,) = LinkPrediction(name="e", datasets=["d"], **settings).fits(evaluation)
    return next(fit.run())


@pytest.mark.parametrize("ends", ["ab", "aa"])
@pytest.mark.parametrize("method", ["LinkPredictor", "EASE"])
def test_changing_the_held_out_links_changes_no_prediction(method, ends):
    training = draw_pairs(300, 0)
    first = predictions_of(evaluation_of(training, draw_pairs(50, 1) - training, [method], ends))
    second = predictions_of(evaluation_of(training, draw_pairs(90, 2) - training, [method], ends))
    assert (first.truth != second.truth).any() and len(np.unique(first.scores)) > 100
    np.testing.assert_array_equal(first.rows, second.rows)
    np.testing.assert_array_equal(first.scores, second.scores)


def test_by_default_only_pairs_with_a_training_link_at_both_ends_are_ranked():
    evaluation = evaluation_of({(0, 1), (2, 3), (2, 4)}, {(0, 3), (0, 9), (8, 9)}, ["Degree"])
    linked_ends = predictions_of(evaluation)
    assert [divmod(row, N_NODES) for row in linked_ends.rows] == [(0, 3), (0, 4), (2, 1)]
    assert linked_ends.truth.ravel().tolist() == [True, False, False]
    every_pair = predictions_of(evaluation, pairs="all")
    assert (len(every_pair.rows), every_pair.truth.sum()) == (N_NODES**2 - 3, 3)


def test_a_fold_without_such_a_held_out_link_is_skipped():
    evaluation = evaluation_of({(0, 1), (2, 3)}, {(8, 9)}, ["Degree"])
    (status,) = run_experiment(LinkPrediction(name="e", datasets=["d"]), evaluation)["status"]
    assert status.startswith("skipped") and "pairs: all" in status


@pytest.mark.parametrize("ends", ["ab", "aa"])
def test_the_matched_auroc_compares_each_link_with_the_pairs_of_its_degree_bins(ends):
    training = draw_pairs(500, 0)
    evaluation = evaluation_of(training, draw_pairs(200, 1) - training, ["Degree"], ends)
    ranking = predictions_of(evaluation)

    sources, targets = np.array(sorted(training)).T
    if ends == "aa":
        sources = targets = np.append(sources, targets)
    cells = []
    for source, target in zip(*np.divmod(ranking.rows, N_NODES), strict=True):
        bins = [int(3 * np.log2(1 + degree)) for degree in (sum(sources == source), sum(targets == target))]
        cells.append(sorted(bins) if ends == "aa" else bins)

    truth, values = ranking.truth.ravel(), ranking.scores.ravel()
    shares = []
    for link in np.flatnonzero(truth):
        rivals = values[(np.array(cells) == cells[link]).all(axis=1) & ~truth]
        if len(rivals):
            shares.append(np.mean((values[link] > rivals) + (values[link] == rivals) / 2))
    assert matched_auroc(truth, values, ranking.strata) == pytest.approx(np.mean(shares))

    scores = run_experiment(LinkPrediction(name="e", datasets=["d"]), evaluation).set_index("metric")["value"]
    assert scores["matched_auroc"] == pytest.approx(np.mean(shares))
    assert scores["matched_auroc"] < 0.6 < 0.7 < scores["auroc"]


@pytest.mark.parametrize(("score_variants", "n_forms"), [(True, 13), (False, 1)])
def test_variants_are_scored_on_request(score_variants, n_forms):
    training = draw_pairs(300, 0)
    evaluation = evaluation_of(training, draw_pairs(50, 1) - training, ["LP-HCLUS"])
    scores = run_experiment(LinkPrediction(name="e", datasets=["d"], score_variants=score_variants), evaluation)
    assert scores["variant"].nunique() == n_forms


def test_a_system_without_levels_gets_one_curve_for_each_method(tmp_path):
    training = draw_pairs(300, 0)
    evaluation = evaluation_of(training, draw_pairs(50, 1) - training, ["EASE", "LP-HCLUS"])
    scores = run_experiment(LinkPrediction(name="e", datasets=["d"]), evaluation)
    results = [as_results(scores, evaluation, tmp_path, views=["link_prediction"])]
    contents, drawn = write_tables(results, tmp_path), draw_figures(results, tmp_path)
    assert not contents.faults and not drawn.faults
    (figure,) = figures(results[0])
    (plot,) = figure.drawing.axes
    assert [line.get_label() for line in plot.lines] == ["EASE", "LP-HCLUS"]
