"""Join the results of all jobs, and record where they come from."""

import csv
import io
import json
import subprocess
from collections import Counter, defaultdict
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import pandas as pd

from fewlabel.core.paths import ROOT
from fewlabel.core.protocol.scores import scores_table
from fewlabel.study.cache import without_outputs
from fewlabel.study.records import JobOutcome
from fewlabel.study.reuse import FinishedStudy, write_for_reuse
from fewlabel.study.running import store

# The columns that together identify a score.
_SCORE_KEY = ["experiment", "dataset", "method", "variant", "n_labeled", "repeat", "setting", "metric"]

# An entry of `Plan.describe_jobs`, and that job's outcome.
Job = tuple[dict[str, Any], JobOutcome]


def run(entries: str, study: str, scores: str, fits: str, jobs: str, plot_data: str, provenance: str) -> None:
    """Write `scores.csv`, `fits.parquet`, `jobs.parquet`, each table of plot data, and `provenance.json`."""
    record = json.loads(study)
    studies = {source["folder"]: FinishedStudy(Path(source["folder"])) for source in record["reused"]}
    finished = [(entry, _outcome(entry, studies)) for entry in json.loads(entries)]
    outcomes = [outcome for _, outcome in finished]

    _join_scores(finished).to_csv(scores, index=False)
    write_for_reuse(finished, fits, jobs)
    _write_plot_data(finished, Path(plot_data))

    for source in record["reused"]:
        keys = {fit.key for outcome in outcomes for fit in outcome.fits if fit.source == source["folder"]}
        source["fits"] = len(keys)
    record = {"code": _code_version(), "environments": _count_environments(outcomes), **record}
    Path(provenance).write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _outcome(entry: dict[str, Any], studies: dict[str, FinishedStudy]) -> JobOutcome:
    """Read a job's outcome, from its own file or from the study that spared it."""
    if "spared_by" in entry:
        folder, number = entry["spared_by"]
        outcome = studies[folder].outcome(entry["columns"]["dataset"], number)
    else:
        outcome = store.load(entry["outcome"])
    outcome.fits = [without_outputs(fit) for fit in outcome.fits]
    return outcome


def _join_scores(jobs: list[Job]) -> pd.DataFrame:
    """Join the scores of all jobs. A score that several jobs list is kept once."""
    rows = []
    for entry, outcome in jobs:
        shared_columns = entry["columns"] | {"task": outcome.task}
        rows += [shared_columns | row for fit in outcome.fits for row in fit.score_rows()]
    return scores_table(rows).drop_duplicates(_SCORE_KEY, keep="last")  # Every job lists the baselines.


def _write_plot_data(jobs: list[Job], folder: Path) -> None:
    """Join each experiment's plot data of the same name, and write each table to a file."""
    rows_by_stem: dict[str, list[dict[str, str]]] = defaultdict(list)
    columns_by_stem: dict[str, dict[str, None]] = defaultdict(dict)
    for entry, outcome in jobs:
        for tables in [*outcome.plot_data, *(fit.plot_data for fit in outcome.fits)]:
            for name, text in tables.items():
                stem = f"{entry['columns']['experiment']}.{name}"
                reader = csv.DictReader(io.StringIO(text, newline=""))
                rows_by_stem[stem] += reader
                columns_by_stem[stem].update(dict.fromkeys(reader.fieldnames or ()))

    folder.mkdir(exist_ok=True)
    for stem, rows in rows_by_stem.items():
        pd.DataFrame(rows, columns=list(columns_by_stem[stem])).to_csv(folder / f"{stem}.csv", index=False)


def _count_environments(outcomes: list[JobOutcome]) -> list[dict[str, Any]]:
    """List each distinct environment with its number of jobs. A resumed run, or one on a cluster, may have several."""
    counts = Counter(json.dumps(environment) for outcome in outcomes for environment in outcome.environments)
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
    """Run git, and return its output or None. A node without git, or a checkout that it distrusts, is not a failure."""
    try:
        return subprocess.check_output(["git", "-C", ROOT, *arguments], text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return None
