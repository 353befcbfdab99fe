"""Join the results of all jobs, and record where they come from."""

import json
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import pandas as pd

from fewlabel.core.paths import ROOT
from fewlabel.core.protocol.scores import FAILED
from fewlabel.study.reuse import FinishedStudy
from fewlabel.study.running import store

# The columns that together identify a score.
_SCORE_KEY = ["experiment", "dataset", "method", "variant", "n_labeled", "repeat", "setting", "metric"]


def run(outcomes: list[str], study: str, scores: str, plot_data: str, provenance: str) -> None:
    """Write `scores.csv`, a CSV file for each table of plot data, and `provenance.json`."""
    record = json.loads(study)
    all_outcomes = list(_reused_outcomes(record["reused"]))
    all_outcomes += [store.load(path) for path in outcomes]

    table = _join_scores(all_outcomes, record["config"]["experiments"])
    table.to_csv(scores, index=False)
    _write_plot_data(all_outcomes, Path(plot_data))

    has_failed = table["status"].str.startswith(FAILED)
    for experiment in set(table["experiment"][has_failed]):
        del record["fingerprints"][experiment]  # No other study is to take over a failure.
    record = {"code": _code_version(), "environments": _count_environments(all_outcomes), **record}
    Path(provenance).write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _reused_outcomes(sources: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Yield the outcome of each job that a finished study spares."""
    for source in sources:
        finished_study = FinishedStudy(Path(source["folder"]))
        for job in source["jobs"]:
            yield finished_study.outcome(job)


def _join_scores(outcomes: list[dict[str, Any]], experiments: list[dict[str, Any]]) -> pd.DataFrame:
    """Join the scores of all jobs, in the config's order of experiments and datasets."""
    table = pd.concat(outcome["scores"] for outcome in outcomes)
    table = table.drop_duplicates(_SCORE_KEY, keep="last")  # Every job scores the baselines.

    pairs = [(experiment["name"], dataset) for experiment in experiments for dataset in experiment["datasets"]]
    config_order = pd.MultiIndex.from_tuples(pairs)
    positions = config_order.get_indexer(pd.MultiIndex.from_frame(table[["experiment", "dataset"]]))
    return table.iloc[positions.argsort(kind="stable")]


def _write_plot_data(outcomes: list[dict[str, Any]], folder: Path) -> None:
    """Join the jobs' plot data of the same name, and write each table to a file."""
    frames_by_name = defaultdict(list)
    for outcome in outcomes:
        for name, frame in outcome["plot_data"].items():
            frames_by_name[name].append(frame)

    folder.mkdir(exist_ok=True)
    for name, frames in frames_by_name.items():
        pd.concat(frames).to_csv(folder / f"{name}.csv", index=False)


def _count_environments(outcomes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """List each distinct environment with its number of jobs. A resumed run, or one on a cluster, may have several."""
    counts = Counter(json.dumps(environment) for outcome in outcomes for environment in outcome["environments"])
    return [{"fit_jobs": count, **json.loads(text)} for text, count in counts.items()]


def _code_version() -> dict[str, str | bool | None]:
    """Find the package's version, and the commit of a checkout or of an install from git."""
    package = distribution("fewlabel")
    if (ROOT / ".git").exists():
        changes = _git("status", "--porcelain", "--", "Snakefile", "config", "src", "workflow")
        modified = None if changes is None else bool(changes)
        return {"version": package.version, "commit": _git("rev-parse", "HEAD"), "modified": modified}

    origin = json.loads(package.read_text("direct_url.json") or "{}")
    return {"version": package.version, "commit": origin.get("vcs_info", {}).get("commit_id")}


def _git(*arguments: str) -> str | None:
    """Run git, and return its output or None. A node without git, or a checkout that it distrusts, is no failure."""
    try:
        return subprocess.check_output(["git", "-C", ROOT, *arguments], text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return None
