from dataclasses import replace

import pandas as pd

from fewlabel.core.protocol.scores import SKIPPED, scores_table
from fewlabel.data.catalogue import load_dataset
from fewlabel.report.results import Results
from fewlabel.report.views import embedding
from fewlabel.study.experiments.embedding import Embedding
from fewlabel.study.job import Job
from fewlabel.study.registry import load_registry


def test_the_same_test_rows_are_mapped_and_drawn_for_a_method_and_its_twin(tmp_path):
    experiment = Embedding(name="e", datasets=["iris"], n_labeled=[15], min_unlabeled=0, n_points=20)
    table, methods = load_dataset("iris"), [load_registry()[name] for name in ("Supervised-net", "FixMatch", "GCN")]
    job = Job("iris", "multiclass", table, experiment.make(table, 0), methods, {"steps": 5})
    experiment.run(job)

    assert [row["status"].split(":")[0] for row in job.scores] == ["ok", "ok", SKIPPED]
    twin, method = job.plot_data["embedding"]
    assert len(twin) == 20
    assert twin["label"].tolist() == method["label"].tolist()

    pd.concat([twin, method]).to_csv(tmp_path / "e.embedding.csv")
    about = {"experiment": "e", "task": "multiclass", "dataset": "iris", "simulated": False, "rows_of": "iris"}
    (figure,) = embedding.figures(Results("e", scores_table(about | row for row in job.scores), plot_folder=tmp_path))
    titles = [ax.get_title().splitlines()[0] for ax in figure.drawing.axes]
    assert titles == ["Supervised-net, labelled rows only", "FixMatch, with unlabelled rows"]


def test_test_rows_without_labels_give_no_score():
    experiment = Embedding(name="e", datasets=["iris"], n_labeled=[15], min_unlabeled=0)
    table = load_dataset("iris")
    (split,) = experiment.make(table, 0)
    table = replace(table, y=table.y.mask(table.y.index.isin(split.test)))
    job = Job("iris", "multiclass", table, [split], [load_registry()["FixMatch"]], {"steps": 5})
    experiment.run(job)
    assert [row["status"] for row in job.scores] == [f"{SKIPPED}: a map needs 4 test rows with a label"]
