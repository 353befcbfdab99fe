"""Is what the automatic learners say true on awkward real data? It prints a line for each case.

    python -m benchmarks.claims.awkward_cases [development | others] [DRAWS] [CASE ...]

The defaults were chosen on the `development` tables. A claim is `sound` if no score is stated, or if its 90% interval
holds the true score. Each case is a function that yields a title and its figures.
"""

import sys
import warnings
from collections import defaultdict
from contextlib import chdir, redirect_stdout
from io import StringIO
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.common import first_labels, keep_labels, load_rows, true_score
from fewlabel import AutoClassifier, AutoRegressor, PCTForestClassifier, label_gain, query
from fewlabel.cli.main import main as command
from fewlabel.core.protocol.metrics import auroc
from fewlabel.core.protocol.seeds import derive_seed
from fewlabel.data.catalogue import load_dataset

MAX_ROWS = 1500
ALL_ROWS = 100_000


def drawn(name, rng, n_rows=MAX_ROWS):
    """So many random rows of a table, and their targets."""
    X, y = load_rows(name, as_frame=True)
    rows = rng.permutation(len(y))[:n_rows]
    return X.iloc[rows].reset_index(drop=True), y[rows]


def fit(X, y, labeled, **design):
    """Fit the automatic learner with these rows' labels. Return it, and the mask of the other rows."""
    visible = keep_labels(y, labeled)
    learner = AutoRegressor if y.dtype.kind == "f" else AutoClassifier
    return learner().fit(X, visible, **design), np.isnan(visible)


def check_estimate(model, estimate, truth, predicted):
    """Set an estimate against the true score."""
    true = true_score(model, estimate.metric, truth, predicted)
    if not estimate.holds_for_all_rows:
        return {"stated": False, "sound": True, "true": true}
    return {
        "stated": True,
        "sound": estimate.low <= true <= estimate.high,
        "true": true,
        "estimate": estimate.value,
        "width": estimate.high - estimate.low,
    }


def check_model(model, y, rest):
    """Set a model's estimate against its true score on the unlabelled rows."""
    return check_estimate(model, model.estimate_, y[rest], model.transduction_[rest])


def other_unit(name, rng):
    """New rows, first as they are, and then with one column 1,000 times as large."""
    X, y = drawn(name, rng, 800)
    model, _ = fit(X[:600], y[:600], slice(100))
    new = X[600:]
    yield "new rows of the same population", {"novel": model.answer(new).novel.mean()}

    varied = X.columns[(X.nunique() > 10) & (X.dtypes != "category")]
    for column in rng.permutation(varied)[:5]:
        spoilt = new.assign(**{column: 1000 * new[column]})
        comparison = model.compare(spoilt)
        figures = check_estimate(model, comparison.estimate, y[600:], model.predict(spoilt))
        figures["named"] = column in comparison.columns
        figures["novel"] = model.answer(spoilt).novel.mean()
        yield "another unit", figures


def unseen_class(name, rng):
    """One class has no label."""
    X, y = drawn(name, rng)
    is_unseen = y == rng.choice(y)
    model, rest = fit(X, y, np.flatnonzero(~is_unseen)[: min(100, len(y) // 5)])

    figures = check_model(model, y, rest)
    figures["novel"] = model.answers_.novel[is_unseen].mean()
    figures["confidence"] = model.answers_.confidence["y"][is_unseen].mean()
    yield "a class without labels", figures


def rare(name, rng):
    """3% of the rows are positive, and 200 have a label."""
    X, y = drawn(name, rng, ALL_ROWS)
    is_positive = y == np.bincount(y).argmin()
    negatives = np.flatnonzero(~is_positive)[:2910]
    positives = np.flatnonzero(is_positive)[: round(len(negatives) * 3 / 97)]
    rows = rng.permutation(np.append(negatives, positives))
    X = X.iloc[rows]
    y = is_positive[rows].astype(int)
    if not y[:200].any():
        return

    model, rest = fit(X, y, slice(200))
    yield "rare class: accuracy", check_model(model, y, rest)
    balanced = model.estimate_.balanced
    yield "rare class: balanced accuracy", check_estimate(model, balanced, y[rest], model.transduction_[rest])

    ranking = model.rankings_["y"]
    true = auroc(y[rest], model.answers_.relevance["y"][rest])
    visible = first_labels(y, 200)
    yield "rare class: AUROC", {
        "stated": not ranking.reason,
        "sound": bool(ranking.reason) or ranking.low <= true <= ranking.high,
        "true": true,
        "estimate": ranking.auroc,
        "doubted": model.doubts_["y"][~rest & (y == 1)].notna().mean(),
        "found ÷ random, find": y[query(X, visible, 100, random_state=0, find=1)].mean() / y[rest].mean(),
        "found ÷ random, diverse": y[query(X, visible, 100, "diverse", 0)].mean() / y[rest].mean(),
    }  # fmt: skip


def positives_only(name, rng):
    """Twenty rows of the smallest class have a label, and no others."""
    X, y = drawn(name, rng)
    is_positive = y == np.bincount(y).argmin()
    model, rest = fit(X, is_positive.astype(int), np.flatnonzero(is_positive)[:20])

    true = auroc(is_positive[rest], model.answers_.relevance["y"][rest])
    predicts_nothing = model.answers_.predicted.isna().all(axis=None)
    yield "positives only: AUROC", {"stated": False, "sound": predicts_nothing, "true": true}


def numbers(name, rng):
    """A positive, often skewed target with 150 labels: do the prediction intervals hold where narrow and where wide?"""
    X, y = drawn(name, rng)
    is_known = ~np.isnan(y)
    X = X[is_known]
    y = y[is_known].astype(float)
    model, rest = fit(X, y, slice(150))

    low = model.answers_.low["y"].to_numpy()[rest]
    high = model.answers_.high["y"].to_numpy()[rest]
    is_covered = (low <= y[rest]) & (y[rest] <= high)
    widths = high - low
    narrowest, _, widest = np.array_split(np.argsort(widths, kind="stable"), 3)
    yield "positive numbers", check_model(model, y, rest) | {
        "logged": model.scale_.is_log[0],
        "negative": np.mean(low < 0),
        "covered": is_covered.mean(),
        "covered, narrowest third": is_covered[narrowest].mean(),
        "covered, widest third": is_covered[widest].mean(),
        "widest ÷ narrowest": widths[widest].mean() / widths[narrowest].mean(),
    }  # fmt: skip


def repeated_id(name, rng):
    """Each case is spread over eight rows with one id, as a pen stroke has a row for each point."""
    n_steps = 8
    X, y = drawn(name, rng, 200)
    n_cases = len(y)
    cells = X.to_numpy(float)[:, : X.shape[1] // n_steps * n_steps].reshape(n_steps * n_cases, -1)
    long = pd.DataFrame(cells).add_prefix("x")
    long["step"] = np.tile(range(n_steps), n_cases)
    long["case"] = pd.Categorical(np.repeat(range(n_cases), n_steps))

    y = y.repeat(n_steps)
    model, rest = fit(long, y, slice(50 * n_steps))
    yield "a repeated id", check_model(model, y, rest)


def time_order(name, rng):
    """About 1,000 rows of a recording, labelled in its first 60% or at random."""
    X, y = load_rows(name, as_frame=True)
    start = rng.integers(max(len(y) - 5000, 1))
    step = max(min(len(y), 5000) // 1000, 1)
    times = np.arange(start, min(start + 5000, len(y)), step)
    X = X.iloc[times]
    y = y[times]
    n_past = len(y) * 6 // 10

    for to_predict, labeled in {"the future": slice(n_past), "gaps": rng.permutation(len(y))[:200]}.items():
        for how, time in {"given": times, "not given": None}.items():
            model, rest = fit(X, y, labeled, time=time)
            figures = check_model(model, y, rest)
            figures["blocked"] = bool(model.grouping_.blocked_by)
            yield f"{to_predict}, time {how}", figures

    model, _ = fit(X.iloc[:n_past], y[:n_past], slice(None))
    future = X.iloc[n_past:]
    estimate = model.compare(future).estimate
    yield "the future as new rows", check_estimate(model, estimate, y[n_past:], model.predict(future))


def places(name, rng):
    """Labels come from fifteen of forty districts."""
    X, y = drawn(name, rng)
    y = y.astype(float)
    coordinates = X[[column for column in X if column.lower() in ("latitude", "longitude")]]
    points = coordinates.to_numpy()
    district = np.square(points[:, None] - points[:40]).sum(axis=2).argmin(axis=1)

    model, rest = fit(X, y, np.flatnonzero(district < 15)[:300], coordinates=coordinates)
    yield "other places", check_model(model, y, rest) | {"blocked": bool(model.grouping_.blocked_by)}


def asked(name, rng):
    """20 labels, four rounds of 20 from `query`, and then 40 at random."""
    X, y = drawn(name, rng)
    visible = first_labels(y, 20)
    at_random = np.full(len(y), np.nan)
    for n_picks, strategy in [(20, "diverse")] * 4 + [(40, "random")]:
        rows = query(X, visible, n_picks, strategy, rng.integers(2**30))
        visible[rows] = y[rows]
        at_random[rows] = strategy == "random"

    model, rest = fit(X, y, ~np.isnan(visible), at_random=at_random)
    yield "asked, then drawn at random", check_model(model, y, rest)


def stopping(name, rng):
    """What twice the labels really add to a forest's accuracy, by what `label_gain` said."""
    X, y = drawn(name, rng, 3000)
    for n_labels in (30, 60, 150, 400):
        if 2.5 * n_labels >= len(y):
            break
        test = slice(2 * n_labels, None)
        forest = PCTForestClassifier(1, random_state=0)
        now = forest.fit(X[:n_labels], y[:n_labels]).score(X[test], y[test])
        later = forest.fit(X[: 2 * n_labels], y[: 2 * n_labels]).score(X[test], y[test])
        yield f"more labels: {label_gain(X, first_labels(y, n_labels)).answer}", {"true": later - now}


def links(name, _):
    """The `fill` command itself, with the published split's labels, on its 1,000 test nodes."""
    network = load_dataset(name)
    is_given = np.isin(np.arange(len(network.y)), network.splits[0].labeled)
    topics = "topic " + network.y.astype(str)
    words = pd.DataFrame((network.X.toarray() > 0).astype(int)).add_prefix("word")
    citations = pd.DataFrame(np.transpose(network.graph.nonzero()), columns=["citing", "cited"])

    with TemporaryDirectory() as folder, chdir(folder), redirect_stdout(StringIO()):
        words.assign(topic=topics.where(is_given)).to_csv("papers.csv", index_label="id")
        citations.to_csv("links.csv", index=False)
        command(["fill", "papers.csv", "--target", "topic", "--links", "links.csv", "--out", "filled.csv"])
        filled = pd.read_csv("filled.csv")[network.known & ~is_given]

    is_right = filled["topic_predicted"] == topics[filled.index]
    yield f"links: {name}", {"true": is_right.mean(), "confidence": filled["topic_confidence"].mean()}


# The tables of each case.
MANY_CLASSES = {"development": "wine digits segment", "others": "satimage texture penbased"}
TWO_CLASSES = {"development": "phoneme spambase kc1", "others": "magic qsar_biodeg phishing"}
TABLES = {
    other_unit: {
        "development": "digits segment phoneme spambase",
        "others": "satimage texture penbased magic qsar_biodeg",
    },
    unseen_class: MANY_CLASSES,
    rare: TWO_CLASSES,
    positives_only: {part: f"{MANY_CLASSES[part]} {TWO_CLASSES[part]}" for part in MANY_CLASSES},
    numbers: {
        "development": "concrete abalone ames communities",
        "others": "cal_housing elevators casp laser treasury",
    },
    repeated_id: {"development": "digits segment", "others": "penbased satimage"},
    time_order: {"development": "eeg_eye_state", "others": "wall_robot_navigation stock wind"},
    places: {"development": "ames", "others": "cal_housing"},
    links: {"development": "citeseer_planetoid", "others": "cora_planetoid"},
    asked: {"development": "digits phoneme", "others": "satimage magic"},
    stopping: {
        "development": "digits segment spambase german",
        "others": "satimage texture phishing banknote_authentication pima",
    },
}


def run_case(case, names, n_draws):
    """Print the mean figures of a case over its tables and draws, for each title that it yields."""
    figures_by_title = defaultdict(list)
    for name in names:
        for draw in range(n_draws):
            for title, figures in case(name, np.random.default_rng(derive_seed(name, draw))):
                figures_by_title[title].append(figures)

    for title, draws in figures_by_title.items():
        means = pd.DataFrame(draws).astype(float).mean()
        summary = ", ".join(f"{figure} {mean:.3f}" for figure, mean in means.items())
        print(f"{title} ({len(draws)}): {summary}", flush=True)


def main(part="others", n_draws="3", *only):
    warnings.simplefilter("ignore")
    for case, tables in TABLES.items():
        if not only or case.__name__ in only:
            run_case(case, tables[part].split(), 1 if case is links else int(n_draws))


if __name__ == "__main__":
    main(*sys.argv[1:])
