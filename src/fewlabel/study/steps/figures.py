"""Draw the figures."""

import json
from pathlib import Path

from fewlabel.report.appearance import FigureSettings
from fewlabel.report.render import draw_figures
from fewlabel.report.results import load_results
from fewlabel.study.running import store


def run(scores: str, plot_data: str, experiments: str, settings: str, folder: str, contents: str) -> None:
    """Draw all figures into `folder`, and save their names and captions in `contents` for the page."""
    results = load_results(Path(scores), plot_data, json.loads(experiments))
    figures = draw_figures(results, Path(folder), FigureSettings.model_validate_json(settings))
    store.save(figures, contents)
