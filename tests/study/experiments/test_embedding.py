from dataclasses import replace

from experiments import as_results, run_experiment
from fewlabel.core.protocol.scores import SKIPPED
from fewlabel.data.catalogue import load_dataset
from fewlabel.report.views import embedding
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.experiments.embedding import Embedding
from fewlabel.study.shipped import load_registry


def test_the_same_test_rows_are_mapped_and_drawn_for_a_method_and_its_twin(tmp_path):
    experiment = Embedding(name="e", datasets=["iris"], n_labeled=[15], min_unlabeled=0, n_points=20)
    table, methods = load_dataset("iris"), [load_registry()[name] for name in ("Supervised-net", "FixMatch", "GCN")]
    evaluation = Evaluation("iris", "multiclass", table, experiment.make(table, 0), methods, {"steps": 5})
    scores = run_experiment(experiment, evaluation)

    assert [status.split(":")[0] for status in scores["status"]] == ["ok", "ok", SKIPPED]
    twin, method = evaluation.plot_data["embedding"]
    assert len(twin) == 20
    assert twin["label"].tolist() == method["label"].tolist()

    (figure,) = embedding.figures(as_results(scores, evaluation, tmp_path))
    titles = [ax.get_title().splitlines()[0] for ax in figure.drawing.axes]
    assert titles == ["Supervised-net, labelled rows only", "FixMatch, with unlabelled rows"]


def test_test_rows_without_labels_give_no_score():
    experiment = Embedding(name="e", datasets=["iris"], n_labeled=[15], min_unlabeled=0)
    table = load_dataset("iris")
    (split,) = experiment.make(table, 0)
    table = replace(table, y=table.y.mask(table.y.index.isin(split.test)))
    evaluation = Evaluation("iris", "multiclass", table, [split], [load_registry()["FixMatch"]], {"steps": 5})
    scores = run_experiment(experiment, evaluation)
    assert scores["status"].tolist() == [f"{SKIPPED}: a map needs 4 test rows with a label"]
