"""Test each semi-supervised method against its twin."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from fewlabel.core.protocol.significance import holm, wilcoxon
from fewlabel.report.results import Results

ROW = ["task", "origin", "metric", "method", "twin"]  # One row of a Wilcoxon table; its columns are label counts.


def twin_tests(results: Results, setting: str) -> pd.DataFrame:
    """One Wilcoxon test for each task, pair and label count. `gains` holds what went into it, by dataset."""
    tests = []
    for panel in results.panels(setting):
        for origin, part in panel.by_origin():
            by_count = list(part.by_count())
            for method, twin in part.pairs:
                for count, cell in by_count:
                    if len(gains := cell.gains(method, twin)):
                        where = {"task": panel.task, "method": method, "n_labeled": count}
                        published = results.published_value(metric="p", **where) if origin == "real" else None
                        tests.append({
                            **where, "origin": origin, "metric": panel.metric, "twin": twin, "setting": setting,
                            "datasets": len(gains), **asdict(wilcoxon(gains.to_numpy())),
                            "p_published": np.nan if published is None else published, "gains": gains,
                        })  # fmt: skip
    frame = pd.DataFrame(tests)
    if tests:
        frame.insert(frame.columns.get_loc("p") + 1, "p_holm", frame.groupby(ROW)["p"].transform(holm))
    return frame
