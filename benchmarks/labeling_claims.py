"""Is what the automatic learners say true on awkward real data? A line for each kind of case.

    python benchmarks/labeling_claims.py [development | others] [DRAWS] [KIND...]

The defaults were chosen on the `development` tables. A claim is `sound` if no score is stated, or if its 90% interval
holds the true score.
"""

import sys
import warnings
from collections import defaultdict
from contextlib import chdir, redirect_stdout
from functools import cache
from io import StringIO
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.metrics import recall_score, roc_auc_score

from fewlabel import AutoClassifier, AutoRegressor, PCTForestClassifier, label_gain, query
from fewlabel.cli.main import main as command
from fewlabel.core.protocol.metrics import rrmse
from fewlabel.core.protocol.seeds import derive_seed
from fewlabel.data.catalogue import load_dataset

MAX_ROWS = 1500
MANY = {"development": "wine digits segment", "others": "satimage texture penbased"}
TWO = {"development": "phoneme spambase kc1", "others": "magic qsar_biodeg phishing"}


@cache
def table(name):
    found = load_dataset(name)
    y = found.y.iloc[:, 0] if found.y.ndim == 2 else found.y
    return found.X.reset_index(drop=True), (y.to_numpy(float) if y.dtype.kind == "f" else pd.factorize(y)[0])


def drawn(name, rng, n=MAX_ROWS):
    X, y = table(name)
    rows = rng.permutation(len(y))[:n]
    return X.iloc[rows].reset_index(drop=True), y[rows]


def fit(X, y, labeled, **design):
    hidden = np.full(len(y), np.nan)
    hidden[labeled] = y[labeled]
    return (AutoRegressor if y.dtype.kind == "f" else AutoClassifier)().fit(X, hidden, **design), np.isnan(hidden)


def claim(estimate, truth, predicted, model=None):
    if estimate.metric == "log_rrmse":
        true = rrmse(*(np.log(own + model.scale_.shift[0]) for own in (truth, predicted)))
    elif estimate.metric == "balanced_accuracy":
        true = recall_score(truth, predicted.astype(int), labels=np.unique(truth), average="macro")
    else:
        true = rrmse(truth, predicted) if estimate.metric == "rrmse" else np.mean(truth == predicted)
    is_stated = estimate.holds_for_all_rows
    said = {"estimate": estimate.value, "width": estimate.high - estimate.low} if is_stated else {}
    return {"stated": is_stated, "sound": not is_stated or estimate.low <= true <= estimate.high, "true": true, **said}


def own_claim(model, y, rest):
    return claim(model.estimate_, y[rest], model.transduction_[rest], model)


def new_rows(name, rng):
    """Ten batches from the same population, and each again with one column in another unit."""
    X, y = drawn(name, rng, 100_000)
    n = min(len(y) * 2 // 3, 600)
    model, _ = fit(X[:n], y[:n], np.arange(n if rng.random() < 0.5 and n < 200 else 100))
    varied = X.columns[(X.nunique() > 10) & (X.dtypes != "category")]
    for rows in np.array_split(np.arange(n, len(y))[:2000], max(1, min(10, (len(y) - n) // 100))):
        new = X.iloc[rows]
        shift, answers = model.compare(new), model.answer(new)
        found = claim(shift.estimate, y[rows], answers.predicted["y"].to_numpy(), model)
        yield "same population", found | {"alarm": shift.differs, "novel": answers.novel.mean()}
        if varied.empty:
            continue
        column = rng.choice(varied)
        new = new.assign(**{column: 1000 * new[column]})
        shift, answers = model.compare(new), model.answer(new)
        found = claim(shift.estimate, y[rows], answers.predicted["y"].to_numpy(), model)
        yield "another unit", found | {"named": column in shift.columns, "novel": answers.novel.mean()}


def unseen_class(name, rng):
    X, y = drawn(name, rng)
    is_unseen = y == rng.choice(y)
    model, rest = fit(X, y, np.flatnonzero(~is_unseen)[: min(100, len(y) // 5)])
    marks = {
        "novel": model.answers_.novel[is_unseen].mean(),
        "confidence": model.answers_.confidence["y"][is_unseen].mean(),
    }
    yield "a class without labels", own_claim(model, y, rest) | marks


def rare(name, rng):
    """3% positives and 200 labels."""
    X, y = drawn(name, rng, 100_000)
    is_positive = y == np.bincount(y).argmin()
    others = np.flatnonzero(~is_positive)[:2910]
    rows = rng.permutation(np.append(others, np.flatnonzero(is_positive)[: round(len(others) * 3 / 97)]))
    X, y = X.iloc[rows], is_positive[rows].astype(int)
    if not y[:200].any():
        return
    model, rest = fit(X, y, np.arange(200))
    hidden, ranking = np.where(rest, np.nan, y), model.rankings_["y"]
    true = roc_auc_score(y[rest], model.answers_.relevance["y"][rest])
    yield "rare class: balanced accuracy", own_claim(model, y, rest)
    yield "rare class: AUROC", {
        "stated": not ranking.reason,
        "sound": bool(ranking.reason) or ranking.low <= true <= ranking.high,
        "true": true,
        "estimate": ranking.auroc,
        "doubted": model.doubts_["y"][~rest & (y == 1)].notna().mean(),
        "found ÷ random, find": y[query(X, hidden, 100, random_state=0, find=1)].mean() / y[rest].mean(),
        "found ÷ random, diverse": y[query(X, hidden, 100, "diverse", 0)].mean() / y[rest].mean(),
    }  # fmt: skip


def positives_only(name, rng):
    X, y = drawn(name, rng)
    is_positive = y == np.bincount(y).argmin()
    model, rest = fit(X, is_positive.astype(int), np.flatnonzero(is_positive)[:20])
    true = roc_auc_score(is_positive[rest], model.answers_.relevance["y"][rest])
    yield (
        "positives only: AUROC",
        {"stated": False, "sound": model.answers_.predicted.isna().all(axis=None), "true": true},
    )


def numbers(name, rng):
    X, y = drawn(name, rng)
    X, y = X[~np.isnan(y)], y[~np.isnan(y)].astype(float)
    model, rest = fit(X, y, np.arange(150))
    low, high = (own["y"].to_numpy()[rest] for own in (model.answers_.low, model.answers_.high))
    covered, third = (low <= y[rest]) & (y[rest] <= high), pd.qcut(pd.Series(high - low).rank(method="first"), 3, False)
    yield "positive numbers", own_claim(model, y, rest) | {
        "logged": model.scale_.is_log[0],
        "negative": np.mean(low < 0),
        "covered": covered.mean(),
        "covered, narrowest third": covered[third == 0].mean(),
        "covered, widest third": covered[third == 2].mean(),
        "widest ÷ narrowest": np.mean((high - low)[third == 2]) / np.mean((high - low)[third == 0]),
    }  # fmt: skip


def repeated_id(name, rng):
    """A row for each eighth of a case's columns, as pen strokes have for each point."""
    X, y = drawn(name, rng, 200)
    cells = X.to_numpy(float)[:, : X.shape[1] // 8 * 8].reshape(8 * len(y), -1)
    long = pd.DataFrame(cells).add_prefix("x").assign(step=np.tile(range(8), len(y)), case=np.repeat(range(len(y)), 8))
    model, rest = fit(long.astype({"case": "category"}), y.repeat(8), np.arange(8 * 50))
    yield "a repeated id", own_claim(model, y.repeat(8), rest)


def time_order(name, rng):
    X, y = table(name)
    start = rng.integers(max(len(y) - 5000, 1))
    rows = np.arange(start, min(start + 5000, len(y)))[:: max(min(len(y), 5000) // 1000, 1)]
    X, y, past = X.iloc[rows], y[rows], np.arange(len(rows) * 6 // 10)
    for what, labeled in (("the future", past), ("gaps", rng.permutation(len(y))[:200])):
        for how, time in (("given", rows), ("not given", None)):
            model, rest = fit(X, y, labeled, time=time)
            yield f"{what}, time {how}", own_claim(model, y, rest) | {"blocked": bool(model.grouping_.blocked_by)}
    model, _ = fit(X.iloc[past], y[past], past)
    future = X.iloc[len(past) :]
    yield "the future as new rows", claim(model.compare(future).estimate, y[len(past) :], model.predict(future), model)


def places(name, rng):
    """Labels come from some of forty districts."""
    X, y = drawn(name, rng)
    y, where = y.astype(float), X[[own for own in X if own.lower() in ("latitude", "longitude")]]
    centres = where.to_numpy()[:40]
    district = np.square(where.to_numpy()[:, None] - centres).sum(axis=2).argmin(axis=1)
    model, rest = fit(X, y, np.flatnonzero(district < 15)[:300], coordinates=where)
    yield "other places", own_claim(model, y, rest) | {"blocked": bool(model.grouping_.blocked_by)}


def asked(name, rng):
    """20 labels, four rounds of 20 from `query`, and then 40 at random."""
    X, y = drawn(name, rng)
    at_random, hidden = np.full(len(y), np.nan), np.where(np.arange(len(y)) < 20, y, np.nan)
    for n, strategy in [(20, "diverse")] * 4 + [(40, "random")]:
        rows = query(X, hidden, n, strategy, rng.integers(2**30))
        hidden[rows], at_random[rows] = y[rows], strategy == "random"
    model, rest = fit(X, y, ~np.isnan(hidden), at_random=at_random)
    yield "asked, then drawn at random", own_claim(model, y, rest)


def stopping(name, rng):
    """What twice the labels really add to a forest's accuracy, by what was said."""
    X, y = drawn(name, rng, 3000)
    for n in (n for n in (30, 60, 150, 400) if 2.5 * n < len(y)):
        gain = label_gain(X, np.where(np.arange(len(y)) < n, y, np.nan))
        now, later = (
            PCTForestClassifier(1, random_state=0).fit(X[:m], y[:m]).score(X[2 * n :], y[2 * n :]) for m in (n, 2 * n)
        )
        yield f"more labels: {gain.answer}", {"true": later - now}


def links(name, _):
    """The `fill` command itself, with the published split's labels, on its 1,000 test nodes."""
    found = load_dataset(name)
    is_given = np.isin(np.arange(len(found.y)), found.splits[0].labeled)
    topics = "topic " + found.y.astype(str)
    words = pd.DataFrame((found.X.toarray() > 0).astype(int)).add_prefix("word")
    with TemporaryDirectory() as folder, chdir(folder), redirect_stdout(StringIO()):
        words.assign(topic=topics.where(is_given)).to_csv("papers.csv", index_label="id")
        pd.DataFrame(np.transpose(found.graph.nonzero()), columns=["citing", "cited"]).to_csv("links.csv", index=False)
        command(["fill", "papers.csv", "--target", "topic", "--links", "links.csv", "--out", "filled.csv"])
        filled = pd.read_csv("filled.csv")[found.known & ~is_given]
    right = filled["topic_predicted"] == topics[filled.index]
    yield f"links: {name}", {"true": right.mean(), "confidence": filled["topic_confidence"].mean()}


def both(*parts):
    return {part: " ".join(own[part] for own in parts) for part in MANY}


KINDS = {
    new_rows: both(MANY, TWO),
    unseen_class: MANY,
    rare: TWO,
    positives_only: both(MANY, TWO),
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


def main(part="others", n_draws="3", *only):
    warnings.simplefilter("ignore")
    for kind, names in KINDS.items():
        found = defaultdict(list)
        for name in names[part].split() if not only or kind.__name__ in only else ():
            for draw in range(1 if kind is links else int(n_draws)):
                for case, figures in kind(name, np.random.default_rng(derive_seed(name, draw))):
                    found[case].append(figures)
        for case, lines in found.items():
            means = pd.DataFrame(lines).astype(float).mean()
            print(
                f"{case} ({len(lines)}):", ", ".join(f"{what} {mean:.3f}" for what, mean in means.items()), flush=True
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
