import gzip

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fewlabel.core.protocol.scores import scores_table
from fewlabel.report.leaders import by_question
from fewlabel.report.page import study_page
from fewlabel.report.render import Contents, write_tables
from fewlabel.report.results import Results, load_results


def scores(levels, n_datasets=8, experiment="e", noise=0.005):
    """`levels` gives each method's score. `SSL-x` has the twin `x`."""
    rng = np.random.default_rng(0)
    common = {"experiment": experiment, "task": "binary", "simulated": False, "variant": "", "setting": "inductive"}
    return scores_table(
        common
        | {"dataset": f"d{d}", "rows_of": f"d{d}", "method": method, "twin": method.partition("SSL-")[2]}
        | {"n_labeled": 50, "repeat": repeat, "metric": "accuracy", "seconds": 0, "status": "ok"}
        | {"value": level + d / 50 + rng.normal(0, noise)}
        for d in range(n_datasets)
        for method, level in levels.items()
        for repeat in range(3)
    )


@pytest.fixture
def answers(tmp_path):
    def of(*frames):
        experiments = [Results(frame["experiment"].iloc[0], frame, views=["summary", "wins"]) for frame in frames]
        contents = write_tables(experiments, tmp_path)
        assert not contents.faults
        return contents.answers

    return of


def test_a_clear_winner_and_its_lead(answers):
    frame = scores({"a": 0.6, "SSL-a": 0.7, "b": 0.65})
    (answer,) = answers(frame)
    means = frame.groupby("method")["value"].mean()
    assert (answer.use, answer.next_best, answer.ties, answer.ahead_on) == ("SSL-a", "b", (), "8 of 8 datasets")
    assert answer.lead == pytest.approx(means["SSL-a"] - means["b"])
    assert answer.helped == f"Yes: SSL-a +{means['SSL-a'] - means['a']:.3f}"
    (as_error,) = answers(frame.assign(metric="error", value=1 - frame["value"]))
    assert as_error.cells() == [cell.replace("accuracy", "error") for cell in answer.cells()]


def test_the_twin_can_be_the_answer_and_wins_an_exact_draw(answers):
    (hurt,) = answers(scores({"a": 0.7, "SSL-a": 0.6}))
    assert hurt.use == "a" and hurt.helped.startswith("They hurt: SSL-a −0.")
    (draw,) = answers(scores({"a": 0.7, "SSL-a": 0.7}, noise=0))
    assert draw.cells()[2:] == ["a", "Level with SSL-a", "0 of 8 datasets", "Ties with SSL-a", "Not shown: SSL-a 0.000"]


def test_a_lead_must_survive_the_correction(answers):
    frame = scores({"a": 0.7, "b": 0.6, "c": 0.5}, n_datasets=6)
    means = frame.pivot_table("value", "dataset", "method")
    assert 0.025 < stats.wilcoxon(means["a"], means["b"]).pvalue < 0.05
    assert answers(frame)[0].ties == ("b", "c")


def test_one_dataset_cannot_carry_a_method_that_is_significantly_worse(answers):
    frame = scores({"lucky": 0.5, "steady": 0.51}, n_datasets=16, noise=0)
    frame.loc[(frame["method"] == "lucky") & (frame["dataset"] == "d0"), "value"] = 1
    (answer,) = answers(frame)
    assert answer.use == "steady" and answer.lead < 0


def test_one_dataset_gets_an_answer_and_no_test(answers):
    (answer,) = answers(scores({"a": 0.6, "SSL-a": 0.7}, n_datasets=1))
    assert (answer.use, answer.ahead_on, answer.significance()) == ("SSL-a", "3 of 3 splits", "No test: 1 dataset")
    assert answer.helped.startswith("No test")


def test_only_common_splits_count(answers):
    frame = scores({"a": 0.6, "b": 0.59, "rare": 0.9}, noise=0)
    # b misses the hardest datasets, which would lift its mean above a's.
    missing = (frame["method"] == "b") & (frame["dataset"] < "d2") | (frame["method"] == "rare") & (
        frame["dataset"] > "d1"
    )
    frame.loc[missing, ["value", "status"]] = [np.nan, "failed: a fault"]
    (answer,) = answers(frame)
    assert (answer.use, answer.methods, answer.datasets) == ("a", 2, 6)


def test_experiments_stay_apart_and_real_tested_evidence_comes_first(answers):
    many = {name: 0.5 + k / 10 for k, name in enumerate("abcde")}
    found = answers(
        scores(many, 9, "simulated").assign(simulated=True), scores(many, 5, "few"), scores({"x": 1, "y": 0}, 6, "real")
    )
    (question,) = by_question(found)
    assert [answer.experiment for answer in question] == ["real", "few", "simulated"]
    assert question[-1].cells()[1] == "Binary (simulated)"


def test_the_page_shows_failures_then_the_answer_with_its_link(tmp_path):
    frame = scores({"a": 0.6, "<b>": 0.7})
    frame.loc[0, "status"] = "failed: a fault"
    results = [Results("e", frame, views=["summary"])]
    page = study_page("mine", results, write_tables(results, tmp_path), Contents(), tmp_path)
    marks = ["a fault", "What should I use?", 'href="#e" title=""><b>&lt;b&gt;</b>', 'id="e"']
    assert sorted(marks, key=page.index) == marks


def test_tables_are_the_same_from_compressed_files_and_under_noise_in_the_last_bits(tmp_path):
    frame = scores({"a": 0.6125, "SSL-a": 0.6130}, noise=0)  # Means and gains that lie on a half.
    described = [{"name": "e", "title": "", "subject": "", "views": ["wilcoxon", "summary"], "published": None}]
    written = []
    for name, shift in (("scores.csv", 1e-15), ("scores.csv.gz", -1e-15)):
        frame.assign(value=frame["value"] + shift * (frame["twin"] != "")).to_csv(tmp_path / name, index=False)
        folder = tmp_path / f"from {name}"
        write_tables(load_results(tmp_path / name, tmp_path, described), folder)
        written.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert len(written[0]) == 6 and written[0] == written[1]


def test_plot_data_may_be_compressed(tmp_path):
    (tmp_path / "e.points.csv.gz").write_bytes(gzip.compress(b"dataset,x\n01,0.1\n"))
    results = Results("e", pd.DataFrame(), plot_folder=tmp_path)
    assert results.plot_data("points").to_numpy().tolist() == [["01", 0.1]]
    assert results.has_plot_data("points") and not results.has_plot_data("lines")
