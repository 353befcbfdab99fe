import matplotlib.image
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fewlabel.core.protocol.scores import read_scores, scores_table
from fewlabel.report.page import problems, study_page
from fewlabel.report.pairs import twin_tests
from fewlabel.report.render import draw_figures, write_tables
from fewlabel.report.results import Results
from fewlabel.report.tables import Bold, Table
from fewlabel.report.views import ranks, summary, wilcoxon

GAINS = {"twin": 0, "better": 0.05, "same": 0}


def scores(n_datasets=8, noise=0.01):
    rng = np.random.default_rng(0)
    common = {"experiment": "e", "task": "binary", "simulated": False, "variant": "", "setting": "inductive"}
    return scores_table(
        common
        | {"dataset": f"d{d}", "rows_of": f"d{d}", "method": method, "twin": "" if method == "twin" else "twin"}
        | {"n_labeled": count, "repeat": repeat, "metric": "accuracy", "seconds": 0, "status": "ok"}
        | {"value": 0.5 + d / 50 + gain + rng.normal(0, noise)}
        for d in range(n_datasets)
        for method, gain in GAINS.items()
        for count in (50, 100)
        for repeat in range(3)
    )


def with_failure(frame, rows):
    frame.loc[rows, ["setting", "metric", "value", "status"]] = ["", "", np.nan, "failed: ValueError: <script>"]
    return frame


def cells(table):
    return [(cell, isinstance(cell, Bold)) for _, rows in table.sections for row in rows for cell in row]


def test_a_test_takes_one_mean_score_a_dataset():
    frame = scores()
    means = frame[frame["n_labeled"] == 50].pivot_table("value", "dataset", "method")
    tests = twin_tests(Results("e", frame), "inductive").set_index(["method", "n_labeled"])
    assert tests.loc[("same", "50"), "p"] == pytest.approx(stats.wilcoxon(means["same"], means["twin"]).pvalue)
    assert tests.loc[("better", "50"), ["wins", "p", "p_holm"]].tolist() == [8, 2 / 2**8, 4 / 2**8]


def test_accuracy_and_error_give_the_same_ranks_and_wording():
    frame = scores()
    as_accuracy, as_error = Results("e", frame), Results("e", frame.assign(metric="error", value=1 - frame["value"]))
    for view in (wilcoxon, ranks):
        assert [s.replace("accuracy", "error") for s in view.findings(as_accuracy)] == list(view.findings(as_error))
    assert cells(*wilcoxon.tables(as_accuracy)) == cells(*wilcoxon.tables(as_error))
    (first,), (second,) = summary.tables(as_accuracy), summary.tables(as_error)
    pd.testing.assert_frame_equal(first.data[["best", "mean_rank"]], second.data[["best", "mean_rank"]])
    assert set(first.data.loc[first.data["best"], "method"]) == {"better"}


def test_a_method_that_seldom_applies_costs_the_ranking_no_dataset():
    frame = scores()
    rare = frame[(frame["method"] == "same") & (frame["dataset"] == "d0")].assign(method="rare")
    assert list(ranks.findings(Results("e", pd.concat([frame, rare])))) == list(ranks.findings(Results("e", frame)))


def test_all_scores_tied():
    tests = twin_tests(Results("e", scores(noise=0)), "inductive")
    assert tests.loc[tests["method"] == "same", ["ties", "p"]].drop_duplicates().to_numpy().tolist() == [[8, 1]]


def test_shared_rows_count_once_and_simulated_sets_pad_no_test():
    frame = scores().replace({"rows_of": {"d1": "d0"}})
    frame["simulated"] = frame["dataset"].isin(["d6", "d7"])
    results = Results("e", frame)
    tests = twin_tests(results, "inductive")
    assert dict(zip(tests["origin"], tests["datasets"], strict=True)) == {"real": 5, "simulated": 2}
    shown = [cell for cell, _ in cells(*wilcoxon.tables(results))]
    assert {"too few datasets", "gain on d0 + d1", "gain on d2"} <= set(shown)
    assert tests["p"].isna().all()


def test_rows_that_serve_two_tasks_count_once_in_the_headline():
    frame = pd.concat([scores(), scores(1).assign(task="multiclass", dataset="d0_again")])
    headline, _, other_task = next(wilcoxon.findings(Results("e", frame))).splitlines()
    assert headline.startswith("better beats twin on 8 of 8 real datasets")
    assert "on d0_again" in other_task


def test_disagreement_with_published_tests_is_said():
    published = pd.DataFrame({"n_labeled": ["50", "100"], "value": ["0.01", "0.5"]})
    published = published.assign(task="binary", dataset="", method="better", metric="p", source="a paper")
    first, second = wilcoxon.findings(Results("e", scores(), published=published))
    assert "significantly better at 50 and 100 labels" in first
    assert first.endswith("The published outcome, on other datasets, differs at 100 labels.")
    assert "published" not in second


def test_a_failed_cell_is_listed_and_every_view_still_works(tmp_path):
    frame = scores()
    frame = with_failure(frame, (frame["dataset"] == "d0") & (frame["method"] == "better") & (frame["n_labeled"] == 50))
    frame = with_failure(frame, frame.index == len(frame) - 1)
    results = [Results("e", frame, "<i>$1 & $2</i>", ["wilcoxon", "wins", "learning_curves", "summary", "ranks"])]
    tables, figures = write_tables(results, tmp_path), draw_figures(results, tmp_path)
    assert problems(results, tables, figures) == [
        "e: better on d0 (3 fits) failed: ValueError: <script>",
        "e: same on d7 (1 fit) failed: ValueError: <script>",
    ]
    shown = [cell for cell, _ in cells(tables.tables["e"][-1])]
    assert "failed" in shown
    assert any(cell.endswith("(1 failed)") for cell in shown)
    assert len(figures.figures["e"]) == len(list(tmp_path.glob("*.pdf"))) == 3
    assert matplotlib.image.imread(tmp_path / "e_wins.png").std() > 0
    page = study_page("test", results, tables, figures, tmp_path)
    assert "<script>" not in page
    assert "<i>" not in page
    assert page.count('src="data:image/png') == page.count("<img") == 3


def test_an_experiment_without_a_score_is_a_problem():
    skipped = scores(1).assign(status="skipped: too few rows")
    (problem,) = problems([Results("e", skipped)])
    assert problem.startswith("e: nothing was scored: twin on d0 (6 fits) skipped: too few rows")


def test_text_stays_text_in_latex():
    latex = Table("t", "5% of $", pd.DataFrame(), [r"a_b\c"], [("", [[Bold("<0.001 ↑")]])]).latex()
    assert r"\caption{5\% of \$}" in latex
    assert r"a\_b\textbackslash{}c \\" in latex
    assert r"\textbf{$<$0.001 $\uparrow$}" in latex


def test_scores_survive_their_file(tmp_path):
    frame = with_failure(scores().assign(dataset="NA", variant="0.50"), [0])
    frame.to_csv(tmp_path / "scores.csv", index=False)
    pd.testing.assert_frame_equal(read_scores(tmp_path / "scores.csv"), frame, check_exact=True)
