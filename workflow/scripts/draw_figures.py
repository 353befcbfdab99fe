"""Draw the figures."""

import json
from pathlib import Path

from fewlabel.study.step import step

with step(snakemake.log[0]):
    from fewlabel.report.render import draw_figures
    from fewlabel.report.results import load_results

    results = load_results(snakemake.input.scores, snakemake.input.plot_data, json.loads(snakemake.params.experiments))
    draw_figures(results, Path(snakemake.output.folder)).save(Path(snakemake.output.contents))
