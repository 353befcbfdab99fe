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

_SCORE = ["experiment", "dataset", "method", "variant", "n_labeled", "repeat", "setting", "metric"]


def run(outcomes: list[str], study: str, scores: str, plot_data: str, provenance: str) -> None:
    """Write `scores.csv`, a CSV file for each kind of plot data, and `provenance.json`."""
    record = json.loads(study)
    loaded = [*_reused(record["reused"]), *map(store.load, outcomes)]
    # Every job scores the baselines.
    table = pd.concat(outcome["scores"] for outcome in loaded).drop_duplicates(_SCORE, keep="last")
    pairs = [(own["name"], dataset) for own in record["config"]["experiments"] for dataset in own["datasets"]]
    places = pd.MultiIndex.from_tuples(pairs).get_indexer(pd.MultiIndex.from_frame(table[["experiment", "dataset"]]))
    table.iloc[places.argsort(kind="stable")].to_csv(scores, index=False)

    frames = defaultdict(list)
    for outcome in loaded:
        for name, frame in outcome["plot_data"].items():
            frames[name].append(frame)
    Path(plot_data).mkdir(exist_ok=True)
    for name, parts in frames.items():
        pd.concat(parts).to_csv(Path(plot_data, f"{name}.csv"), index=False)

    for name in set(table["experiment"][table["status"].str.startswith(FAILED)]):
        del record["fingerprints"][name]  # No other study is to take over a failure.
    record = _provenance(record, [own for outcome in loaded for own in outcome["environments"]])
    Path(provenance).write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _reused(sources: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for source in sources:
        finished = FinishedStudy(Path(source["folder"]))
        yield from (finished.outcome(**job) for job in source["jobs"])


def _provenance(study: dict[str, Any], environments: list[dict[str, Any]]) -> dict[str, Any]:
    # A run that was resumed, or spread over a cluster, may have had several.
    counts = Counter(map(json.dumps, environments))
    return {
        "code": _code(),
        "environments": [{"fit_jobs": count, **json.loads(text)} for text, count in counts.items()],
        **study,
    }


def _code() -> dict[str, Any]:
    """The version, and the commit of a checkout or of an install from git."""
    package = distribution("fewlabel")
    if (ROOT / ".git").exists():
        changed = _git("status", "--porcelain", "--", "Snakefile", "config", "src", "workflow")
        modified = None if changed is None else bool(changed)
        return {"version": package.version, "commit": _git("rev-parse", "HEAD"), "modified": modified}
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    return {"version": package.version, "commit": origin.get("vcs_info", {}).get("commit_id")}


def _git(*arguments: str) -> str | None:
    """Git's answer. A node without git, or a checkout that it distrusts, must not cost the scores."""
    try:
        return subprocess.check_output(["git", "-C", ROOT, *arguments], text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return None
