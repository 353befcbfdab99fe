"""The network systems beside their baselines, through the experiments that the studies run.

python -m benchmarks.accuracy.networks {autocorrelation,genes,social} [DATASET ...]

`autocorrelation` needs the package esda.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.common import peak_gigabytes, timed
from fewlabel import morans_i
from fewlabel.data.catalogue import load_catalogue, load_dataset
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import run_fits, scores_of
from fewlabel.study.experiment import experiment_class
from fewlabel.study.shipped import load_registry

GENES = [
    *(f"dream4_{k}" for k in range(1, 6)),
    *(f"syntren_{name}" for name in ("ecoli_100", "ecoli_300", "yeast_100", "yeast_300", "sam_0", "sam_1", "sam_2")),
]


def run(kind: str, datasets: list[str], methods: list[str], **settings: object) -> pd.DataFrame:
    """The scores of an experiment, with each fit's CPU time as one more metric."""
    experiment = experiment_class(kind)(name=kind, datasets=datasets, **settings)
    catalogue = load_catalogue()
    registry = load_registry()

    parts = []
    for name in sys.argv[2:] or datasets:
        data = catalogue[name].load()
        splits = experiment.make(data, seed=0) if experiment.uses_splits else []
        evaluation = Evaluation(name, catalogue[name].task, data, splits, [registry[method] for method in methods])
        results = run_fits(experiment.fits(evaluation), evaluation.clock)
        parts.append(
            scores_of(results, experiment.metrics_for(evaluation.task), {"dataset": name, "task": evaluation.task})
        )
    scores = pd.concat(parts)

    failed = scores[scores["status"].str.startswith("failed")]
    if len(failed):
        sys.exit(failed.to_string())
    scores = scores[scores["status"] == "ok"]
    times = scores[scores["variant"] == ""].assign(metric="seconds", value=lambda fits: fits["seconds"])
    return pd.concat([scores, times])


def show(scores: pd.DataFrame, rows: list[str], columns: list[str]) -> None:
    print(scores.pivot_table("value", rows, columns, sort=False).round(3).to_string(), end="\n\n")


def genes() -> None:
    """GENERE and Borda, beside the median variant of TopK and the best base method."""
    scores = run("gene_network", GENES, ["GENERE", "GENERE-1VI", "Borda", "TopK", "Base-method"], repeats=1)
    fits = ["dataset", "setting", "metric", "method"]
    varied = scores[scores["variant"] != ""]
    scores = pd.concat([
        scores[(scores["variant"] == "") & scores["method"].isin(["GENERE", "GENERE-1VI", "Borda"])],
        varied[varied["method"] == "TopK"].groupby(fits, as_index=False)["value"].median(),
        varied[varied["method"] == "Base-method"].groupby(fits, as_index=False)["value"].max(),
    ])  # fmt: skip
    show(scores[scores["method"].isin(["GENERE", "Borda"])], ["setting", "dataset"], ["metric", "method"])
    show(scores, ["method"], ["setting", "metric"])


def social() -> None:
    datasets = ["sim_social", "sinanet", "blogcatalog", "flickr", "tolokers", "twitch_pt"]
    scores = run("node_classification", datasets, ["SAIRUS", "Joined-views-RF"], n_labeled=[200], repeats=3)
    show(scores, ["metric", "setting", "method", "variant"], ["dataset"])


def autocorrelation() -> None:
    """Moran's I and its permutation test, beside those of esda."""
    from esda import Moran
    from libpysal import weights

    georgia = load_dataset("georgia")
    counties = load_dataset("us_counties")
    places = georgia.X[["X", "Y"]].to_numpy()
    cases = {
        "georgia": (georgia.y, {"coordinates": places}, weights.KNN(places, k=8)),
        "georgia, rural share": (georgia.X["PctRural"], {"coordinates": places}, weights.KNN(places, k=8)),
        "us_counties": (counties.y, {"graph": counties.graph}, weights.W(dict(enumerate(counties.graph.tolil().rows)))),
    }
    rows = {}
    for name, (y, neighbors, peer_weights) in cases.items():
        ours, our_seconds = timed(morans_i, y, **neighbors, alternative="greater")
        peer, their_seconds = timed(Moran, np.asarray(y), peer_weights)
        ratio = our_seconds / their_seconds
        rows[name] = [ours.statistic, peer.I, ours.p_value, peer.p_sim, ours.null.std(), peer.seI_sim, ratio]
    columns = ["I", "esda's I", "p", "esda's p", "SD of null", "esda's", "time ÷ esda's"]
    print(pd.DataFrame.from_dict(rows, orient="index", columns=columns).round(9).to_string())


def main(topic: str = "") -> None:
    topics = {function.__name__: function for function in (autocorrelation, genes, social)}
    if topic not in topics:
        sys.exit(__doc__)
    topics[topic]()
    print(f"Peak memory: {peak_gigabytes():.2f} GB")


if __name__ == "__main__":
    main(*sys.argv[1:2])
