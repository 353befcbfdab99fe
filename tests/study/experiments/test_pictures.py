import pandas as pd
import pytest

from fewlabel.core.protocol.scores import scores_table
from fewlabel.data.catalogue import load_dataset
from fewlabel.report.results import Results
from fewlabel.report.views import pictures
from fewlabel.study.experiments.pictures import PICTURES, Pictures
from fewlabel.study.job import Job
from fewlabel.study.registry import load_registry


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    experiment = Pictures(name="pictures", datasets=("scenes",), repeats=4, n_labeled=(3, 150))
    job = Job("scenes", "scenes", load_dataset("scenes"), methods=list(load_registry().values()))
    experiment.run(job)
    folder = tmp_path_factory.mktemp("plots")
    for name, parts in job.plot_data.items():
        pd.concat(parts).to_csv(folder / f"pictures.{name}.csv", index=False)
    about = {"experiment": "pictures", "task": "scenes", "dataset": "scenes", "rows_of": "scenes", "simulated": True}
    return Results("pictures", scores_table(about | row for row in job.scores), plot_folder=folder)


@pytest.mark.parametrize("picture", PICTURES, ids=lambda picture: picture.title)
def test_unlabelled_rows_help_where_the_assumption_holds_and_hurt_where_it_fails(results, picture):
    twin, method = results.ok[results.ok["variant"] == picture.title].groupby("method", sort=False)["value"].mean()
    assert (method - twin if picture.holds else twin - method) > 0.02


def test_propagation_and_its_twin_converge(results):
    agreement = results.plot_data("agreement").groupby("n_labeled")["agreement"].mean()
    assert agreement[3] < 0.9
    assert agreement[150] > 0.99


def test_the_view_shows_every_picture(results):
    holds, fails, _ = pictures.figures(results)
    titles = [ax.get_title() for figure in (holds, fails) for ax in figure.drawing.axes if ax.get_title()]
    assert titles == [picture.title for picture in PICTURES]
    assert len(list(pictures.findings(results))) == len(PICTURES)
