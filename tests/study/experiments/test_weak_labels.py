from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fewlabel.core.protocol.scores import scores_table
from fewlabel.core.types.votes import check_votes
from fewlabel.data.catalogue import load_dataset
from fewlabel.report.results import Results
from fewlabel.report.views import weak_labels as view
from fewlabel.study.experiments.weak_labels import GOLD, RULE_ROWS, WeakLabels, label_accuracy
from fewlabel.study.job import Job
from fewlabel.study.registry import load_registry

METHODS = [load_registry()[name] for name in ("MajorityVote", "LabelModel")]


def run(data, task="votes", splits=None, **settings):
    experiment = WeakLabels(name="w", datasets=("d",), repeats=1, **settings)
    job = Job("d", task, data, splits or experiment.make(data, 0), METHODS)
    experiment.run(job)
    return job


def values(job):
    return pd.DataFrame(job.scores).set_index(["method", "setting"])["value"]


def test_ties_share_the_credit_and_only_covered_items_with_a_gold_label_count():
    votes = check_votes([[0, 0], [0, 1], [-1, -1], [1, 1]])
    assert label_accuracy(votes.counts, votes, pd.Series([0, 1, 0, None])) == 0.75


def test_gold_labels_of_training_rows_reach_only_the_gold_end_model():
    data = load_dataset("sim_votes_block")
    job = run(data)
    is_train = np.isin(np.arange(len(data.y)), job.splits[0].train)
    honest, flipped = values(job), values(run(replace(data, y=data.y ^ is_train), splits=job.splits))
    assert flipped["LabelModel", "inductive"] == honest["LabelModel", "inductive"]
    assert flipped["LabelModel", "transductive"] == pytest.approx(1 - honest["LabelModel", "transductive"])
    assert flipped[GOLD, "inductive"] < 0.5 < honest[GOLD, "inductive"]


def test_a_table_gets_rules_and_the_labels_behind_them_are_counted():
    job = run(load_dataset("breast_cancer"), "binary", rule_rows=40)
    assert {row["n_labeled"] for row in job.scores} == {40}
    assert values(job).index.unique("method").tolist() == ["MajorityVote", "LabelModel", GOLD, RULE_ROWS]
    assert values(job).min() > 0.85


def test_the_report_counts_planted_blocks(tmp_path):
    job = run(load_dataset("sim_votes_block"), test_fraction=0)
    pd.concat(job.plot_data["sources"]).to_csv(tmp_path / "w.sources.csv", index=False)
    about = {"experiment": "w", "task": "votes", "dataset": "d", "rows_of": "d", "simulated": True}
    results = Results("w", scores_table(about | row for row in job.scores), plot_folder=tmp_path)
    first, _, last = view.findings(results)
    assert first.startswith("LabelModel beats MajorityVote in the accuracy of its labels on 1 of 1 simulated dataset")
    assert last == "Of 10 pairs of sources planted in one block, LabelModel finds 10. It joins 0 other pairs."
