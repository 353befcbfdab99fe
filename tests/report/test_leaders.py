import gzip
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fewlabel.core.protocol.scores import scores_table
from fewlabel.report import overview
from fewlabel.report.page import study_page
from fewlabel.report.pairs import Outcome
from fewlabel.report.render import PageContents, write_tables
from fewlabel.report.results import Results, load_results
from fewlabel.report.tables import Bold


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
def report(tmp_path):
    def of(*frames, views=("summary", "wins"), **settings):
        experiments = [Results(frame["experiment"].iloc[0], frame, views=views, **settings) for frame in frames]
        contents = write_tables(experiments, tmp_path)
        assert not contents.faults
        return contents

    return of


@pytest.fixture
def leaders(report):
    return lambda *frames: report(*frames).leaders


def summary(contents):
    return list(overview.sentences(contents.twin_gains, contents.leaders))


def test_a_clear_winner_and_its_lead(leaders):
    frame = scores({"a": 0.6, "SSL-a": 0.7, "b": 0.65})
    (leader,) = leaders(frame)
    means = frame.groupby("method")["value"].mean()
    assert (leader.method, leader.next_best, leader.ties, leader.ahead_on) == ("SSL-a", "b", (), "8 of 8 datasets")
    assert leader.lead == pytest.approx(means["SSL-a"] - means["b"])
    (as_error,) = leaders(frame.assign(metric="error", value=1 - frame["value"]))
    assert as_error.cells() == [cell.replace("accuracy", "error") for cell in leader.cells()]


def test_the_twin_wins_an_exact_draw_and_no_winner_is_named(report):
    contents = report(scores({"a": 0.7, "SSL-a": 0.7, "b": 0.1}, noise=0))
    (draw,) = contents.leaders
    assert draw.cells()[1:] == ["a", "Level with SSL-a", "0 of 8 datasets", "Not over SSL-a"]
    assert not isinstance(draw.cells()[1], Bold)
    assert "No test puts one method above all its rivals." in summary(contents)


@pytest.mark.parametrize(
    ("levels", "noise", "outcome", "said"),
    [
        ({"a": 0.6, "SSL-a": 0.7, "Constant": 0.5}, 0.005, Outcome.BETTER, "helped in 1 of 1"),
        ({"a": 0.6, "SSL-a": 0.7, "Constant": 0.8}, 0.005, Outcome.TWIN_ONLY, "not a constant predictor"),
        ({"a": 0.6, "SSL-a": 0.7, "Constant": 0.7}, 0, Outcome.TWIN_ONLY, "helped in none"),
        ({"a": 0.7, "SSL-a": 0.6}, 0.005, Outcome.WORSE, "They hurt in 1"),
        ({"a": 0.7, "SSL-a": 0.7}, 0.002, Outcome.NO_DIFFERENCE, "rules out a gain or loss of 0.01"),
        ({"a": 0.7, "SSL-a": 0.7}, 0.1, Outcome.UNDECIDED, "1 is undecided"),
    ],
)
def test_what_a_test_against_the_twin_shows(report, levels, noise, outcome, said):
    contents = report(scores(levels, noise=noise), views=["wilcoxon", "rivals"])
    assert list(contents.twin_gains["outcome"]) == [outcome]
    assert said in " ".join(summary(contents)) and len(summary(contents)) <= 6
    assert all(table.data["outcome"].iloc[0] == outcome for table in contents.tables["e"])
    assert ("It helps" in contents.findings["e"][0]) == (outcome == Outcome.BETTER)


def test_no_difference_in_a_metric_with_a_unit_needs_a_stated_gain(report):
    frame = scores({"a": 0.7, "SSL-a": 0.7}, noise=0.002).assign(metric="mae")
    assert list(report(frame).twin_gains["outcome"]) == [Outcome.UNDECIDED]
    assert list(report(frame, negligible_gain={"mae": 0.5}).twin_gains["outcome"]) == [Outcome.NO_DIFFERENCE]


def test_a_method_against_each_rival_by_hand(report):
    frame = scores({"a": 0.6, "mine": 0.65, "b": 0.66}, noise=0.03)
    (table,) = report(frame, views=["rivals"], user_methods=["mine"]).tables["e"]
    means = frame.pivot_table("value", "dataset", "method")
    for row in table.data.itertuples():
        gains = means["mine"] - means[row.against]
        assert (row.gain_low, row.gain_high) == pytest.approx(stats.ttest_1samp(gains, 0).confidence_interval())
        assert (row.p, row.rival_mean) == pytest.approx((stats.wilcoxon(gains).pvalue, means[row.against].mean()))
    assert list(table.data["against"]) == ["a", "b"]


def test_binary_and_multi_class_sets_are_tested_together(report):
    frame = scores({"a": 0.6, "SSL-a": 0.7})
    frame.loc[frame["dataset"] < "d4", "task"] = "multiclass"
    contents = report(frame, views=["wilcoxon"])
    outcomes = dict(contents.tables["e"][0].data[["task", "outcome"]].to_numpy())
    assert outcomes == {"classification": Outcome.BETTER, "binary": Outcome.UNTESTED, "multiclass": Outcome.UNTESTED}
    assert list(contents.twin_gains["datasets"]) == [8]


def test_a_lead_must_survive_the_correction(leaders):
    frame = scores({"a": 0.7, "b": 0.6, "c": 0.5}, n_datasets=6)
    means = frame.pivot_table("value", "dataset", "method")
    assert 0.025 < stats.wilcoxon(means["a"], means["b"]).pvalue < 0.05
    assert leaders(frame)[0].ties == ("b", "c")


def test_one_dataset_cannot_carry_a_method_that_is_significantly_worse(leaders):
    frame = scores({"lucky": 0.5, "steady": 0.51}, n_datasets=16, noise=0)
    frame.loc[(frame["method"] == "lucky") & (frame["dataset"] == "d0"), "value"] = 1
    (leader,) = leaders(frame)
    assert leader.method == "steady" and leader.lead < 0


def test_one_dataset_gets_a_leader_and_no_test(leaders):
    (leader,) = leaders(scores({"a": 0.6, "SSL-a": 0.7}, n_datasets=1))
    assert (leader.method, leader.ahead_on, leader.significance()) == ("SSL-a", "3 of 3 splits", "No test: 1 dataset")


def test_only_common_splits_count(leaders):
    frame = scores({"a": 0.6, "b": 0.59, "rare": 0.9}, noise=0)
    # b misses the hardest datasets, which would lift its mean above a's.
    missing = (frame["method"] == "b") & (frame["dataset"] < "d2") | (frame["method"] == "rare") & (
        frame["dataset"] > "d1"
    )
    frame.loc[missing, ["value", "status"]] = [np.nan, "failed: a fault"]
    (leader,) = leaders(frame)
    assert (leader.method, leader.methods, leader.datasets) == ("a", 2, 6)


def test_the_page_shows_failures_then_the_overview_and_links_each_table(tmp_path):
    frame = scores({"a": 0.6, "SSL-a": 0.7, "<b>": 0.5})
    frame.loc[0, "status"] = "failed: a fault"
    results, code = [Results("e", frame, views=["summary"])], {"version": "1", "commit": "abcdef"}
    tables = write_tables(results, tmp_path / "tables")
    page = study_page("mine", results, tables, PageContents(), tmp_path / "scores.csv", code)
    marks = ["abcdef", "a fault", "Unlabelled rows helped in 1", 'id="e"', "<th>&lt;b&gt;</th>"]
    assert sorted(marks, key=page.index) == marks
    assert set(re.findall('href="tables/(.*?)"', page)) == {path.name for path in tmp_path.glob("tables/*")}


def test_tables_are_the_same_from_compressed_files_and_under_noise_in_the_last_bits(tmp_path):
    frame = scores({"a": 0.6125, "SSL-a": 0.6130}, noise=0)  # Means and gains that lie on a half.
    described = [{"name": "e", "title": "", "subject": "", "views": ["wilcoxon", "summary"], "published": None}]
    described[0] |= {"user_methods": [], "roles": {}, "negligible_gain": {}}
    written = []
    for name, shift in (("scores.csv", 1e-15), ("scores.csv.gz", -1e-15)):
        frame.assign(value=frame["value"] + shift * (frame["twin"] != "")).to_csv(tmp_path / name, index=False)
        folder = tmp_path / f"from {name}"
        write_tables(load_results(tmp_path / name, tmp_path, described), folder)
        written.append({path.name: path.read_bytes() for path in folder.iterdir()})
    assert len(written[0]) == 8 and written[0] == written[1]


def test_plot_data_may_be_compressed(tmp_path):
    (tmp_path / "e.points.csv.gz").write_bytes(gzip.compress(b"dataset,x\n01,0.1\n"))
    results = Results("e", pd.DataFrame(), plot_folder=tmp_path)
    assert results.plot_data("points").to_numpy().tolist() == [["01", 0.1]]
    assert results.has_plot_data("points") and not results.has_plot_data("lines")
