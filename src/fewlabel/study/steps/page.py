"""Write the report page, and the list of what failed."""

import json
from pathlib import Path

from fewlabel.report.page import problems, study_page
from fewlabel.report.results import load_results
from fewlabel.study.running import store


def run(
    name: str,
    scores: str,
    plot_data: str,
    provenance: str,
    experiments: str,
    tables: str,
    figures: str,
    page: str,
    failures: str,
) -> None:
    """`tables` and `figures` are the contents that those steps kept. The figures themselves lie beside the page."""
    results = load_results(Path(scores), plot_data, json.loads(experiments))
    contents = store.load(tables), store.load(figures)
    code = json.loads(Path(provenance).read_bytes())["code"]
    Path(page).write_text(study_page(name, results, *contents, Path(scores), code), encoding="utf-8")
    Path(failures).write_text("\n".join(problems(results, *contents)), encoding="utf-8")
