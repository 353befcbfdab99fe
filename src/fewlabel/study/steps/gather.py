"""Join the results of all jobs, and record where they come from."""

import json
import subprocess
from collections import Counter, defaultdict
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import pandas as pd

from fewlabel.core.paths import ROOT
from fewlabel.study.running import store


def run(outcomes: list[str], study: str, scores: str, plot_data: str, provenance: str) -> None:
    """Write `scores.csv`, a CSV file for each kind of plot data, and `provenance.json`."""
    loaded = [store.load(path) for path in outcomes]
    pd.concat(outcome["scores"] for outcome in loaded).to_csv(scores, index=False)

    frames = defaultdict(list)
    for outcome in loaded:
        for name, frame in outcome["plot_data"].items():
            frames[name].append(frame)
    Path(plot_data).mkdir(exist_ok=True)
    for name, parts in frames.items():
        pd.concat(parts).to_csv(Path(plot_data, f"{name}.csv"), index=False)

    record = _provenance(json.loads(study), [outcome["environment"] for outcome in loaded])
    Path(provenance).write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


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
