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
    """Write the files `page` and `failures`, from the contents that the steps `tables` and `figures` saved."""
    results = load_results(Path(scores), plot_data, json.loads(experiments))
    table_contents = store.load(tables)
    figure_contents = store.load(figures)
    code_version = json.loads(Path(provenance).read_bytes())["code"]

    html = study_page(name, results, table_contents, figure_contents, Path(scores), code_version)
    Path(page).write_text(html, encoding="utf-8")

    failure_lines = problems(results, table_contents, figure_contents)
    Path(failures).write_text("\n".join(failure_lines), encoding="utf-8")
