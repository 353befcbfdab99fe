"""The committed results of the papers study."""

import json
import re
import shutil
import subprocess
import sys

from fewlabel.core.paths import ROOT
from fewlabel.core.protocol.scores import FAILED, OK, read_scores
from fewlabel.data.catalogue import load_catalogue
from fewlabel.study.plan import Plan

REFERENCE = ROOT / "results/reference"


def test_they_are_complete_and_come_from_a_commit_and_the_catalogues_data():
    scores = read_scores(REFERENCE / "scores.csv.gz")
    record = json.loads((REFERENCE / "provenance.json").read_text(encoding="utf-8"))
    assert not scores["status"].str.startswith(FAILED).any()
    assert set(scores["method"][scores["status"] == OK]) >= {method["name"] for method in record["config"]["methods"]}
    ran = set(scores[["experiment", "dataset"]].itertuples(index=False, name=None))
    assert ran == {
        (experiment["name"], dataset)
        for experiment in record["config"]["experiments"]
        for dataset in experiment["datasets"]
    }
    assert set(scores["experiment"]) <= set(Plan.of_papers().experiments)
    catalogue = load_catalogue()
    for name, files in record["data"].items():
        assert files == {source.filename: source.sha256 for source in catalogue[name].sources}
    assert record["code"]["modified"] is False


def test_the_tables_are_rebuilt_exactly_with_no_download_and_no_fit(tmp_path):
    rebuilt = tmp_path / "results/reference"
    shutil.copytree(REFERENCE / "plot_data", rebuilt / "plot_data")
    for name in ("scores.csv.gz", "provenance.json"):
        shutil.copy(REFERENCE / name, rebuilt)

    def snakemake(*arguments):
        command = [sys.executable, "-m", "snakemake", "-s", ROOT / "Snakefile", "--cores", "1", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    rules = set(re.findall(r"^(?:local)?rule (\w+):", snakemake("paper_figures", "--dry-run"), re.MULTILINE))
    assert rules == {"test_significance", "draw_figures", "write_report", "check_fits", "paper_figures"}

    snakemake("results/reference/tables")
    ours, committed = ({p.name: p.read_bytes() for p in f.glob("tables/[!.]*")} for f in (rebuilt, REFERENCE))
    assert ours.keys() == committed.keys()
    assert [name for name in ours if ours[name] != committed[name]] == []
