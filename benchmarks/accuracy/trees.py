"""Trees and forests beside CLUS+ on its six sets, and what `supervision="auto"` gains on others.

python -m benchmarks.accuracy.trees [clus] [auto] [sample]
"""

from itertools import product

import numpy as np
import pandas as pd

from benchmarks.accuracy.tree_splits import SIX_SETS, split
from benchmarks.common import chosen

# CLUS+ 2.12.8 on the same five splits with 100 labels. RRMSE is negated, so that higher is better throughout.
CLUS = pd.DataFrame(
    {
        "PCT": [0.804, 0.840, -0.898, -1.000, 0.579, 0.250],
        "SSL-PCT": [0.801, 0.846, -0.968, -1.065, 0.544, 0.313],
        "RF": [0.898, 0.888, -0.793, -0.951, 0.644, 0.626],
        "SSL-RF": [0.905, 0.869, -0.773, -0.951, 0.646, 0.642],
    },
    SIX_SETS,
)
# None of these shares rows with the six sets, or with a set on which the rule of "auto" was chosen.
OTHER_SETS = {
    "classes": ["pima", "credit_data", "qsar_biodeg", "cardiotocography", "soybean", "wall_robot_navigation"],
    "numbers": ["laser", "qsar_fish_toxicity", "stock", "wind", "budget_italy", "star"],
    "label sets": ["birds", "genbase", "church_fun", "pheno_fun"],
}
LARGE_SETS = ["credit_data", "wall_robot_navigation", "letter", "phishing", "wind", "star", "casp", "church_fun"]


def clus():
    """Our scores on the five splits of CLUS+, and how much better they are."""
    rows = []
    for name, repeat in product(SIX_SETS, range(5)):
        case = split(name, 100, repeat)
        models = {"PCT": case.tree(1), "SSL-PCT": case.tree(), "RF": case.forest(1), "SSL-RF": case.forest(0.5)}
        rows.append({"set": name} | {method: case.score(model) for method, model in models.items()})
    ours = pd.DataFrame(rows).groupby("set", sort=False).mean()
    difference = ours - CLUS
    summary = pd.concat([difference, difference.agg(["mean", "min"]).rename({"min": "worst"})])
    table = pd.concat({"ours": ours.abs(), "better than CLUS+ by": summary}, axis=1)
    print(table.round(3).to_string(na_rep=""), end="\n\n")


def _gains(case):
    """Each model's score minus that of the same model at w = 1, in hundredths."""
    grid = {"supervision_grid": [0, 0.25, 0.5, 0.75, 1]}
    makers = {
        "tree": lambda w: case.tree(w, **grid),
        "unpruned tree": lambda w: case.tree(w, prune=False, **grid),
        "forest": lambda w: case.forest(w, n_estimators=50, **grid),
    }
    gains = {}
    for learner, make in makers.items():
        twin = case.score(make(1))
        gains |= {(learner, w): 100 * (case.score(make(w)) - twin) for w in (0.5, "auto")}
    return gains


def auto():
    """What w = 0.5 and "auto" gain over supervised learning, by type of target."""
    gains = {}
    for group, names in OTHER_SETS.items():
        for name, n_labeled, repeat in product(names, (25, 100, 350), range(2)):
            gains[group, name, n_labeled, repeat] = _gains(split(name, n_labeled, repeat, max_rows=2000))

    table = pd.DataFrame(gains.values(), gains.keys())
    summary = table.groupby(level=0, sort=False).mean()
    summary.loc["all"] = table.mean()
    summary.loc["% of fits over 1 better"] = 100 * (table > 1).mean()
    summary.loc["% of fits over 1 worse"] = 100 * (table < -1).mean()
    print(summary.T.round(1).to_string())


def sample():
    """What a forest's default `max_unlabeled` changes against drawing all unlabelled rows, in hundredths."""
    changes = {}
    for name in LARGE_SETS:
        cases = [split(name, 100, repeat, max_rows=6000) for repeat in range(3)]
        scores = [[case.score(case.forest(0.5, max_unlabeled=most)) for most in ("auto", None)] for case in cases]
        changes[name] = 100 * np.subtract(*np.mean(scores, axis=0))
    print(pd.Series(changes | {"mean": np.mean([*changes.values()])}).round(2).to_string())


if __name__ == "__main__":
    for part in chosen([clus, auto, sample]):
        part()
