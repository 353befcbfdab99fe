"""Write the report page, and the list of what failed."""

import json
import pickle
from pathlib import Path

from fewlabel.study.step import step

with step(snakemake.log[0]):
    from fewlabel.report.page import problems, study_page
    from fewlabel.report.results import load_results

    results = load_results(snakemake.input.scores, snakemake.input.plot_data, json.loads(snakemake.params.experiments))
    tables, figures = (pickle.loads(Path(snakemake.input[part]).read_bytes()) for part in ("tables", "figures"))
    page = study_page(snakemake.params.name, results, tables, figures, Path(snakemake.input.figure_folder))
    Path(snakemake.output.page).write_text(page, encoding="utf-8")
    Path(snakemake.output.problems).write_text("\n".join(problems(results, tables, figures)), encoding="utf-8")
