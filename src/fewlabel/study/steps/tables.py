"""Run the significance tests, and write the tables and findings."""

import json
from pathlib import Path

from fewlabel.report.render import write_tables
from fewlabel.report.results import load_results
from fewlabel.study.running import store


def run(scores: str, plot_data: str, experiments: str, folder: str, contents: str) -> None:
    """Write all tables into `folder`, and save them with the findings in `contents` for the page."""
    results = load_results(Path(scores), plot_data, json.loads(experiments))
    store.save(write_tables(results, Path(folder)), contents)
