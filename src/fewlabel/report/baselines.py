"""What the views of the network systems share: a system beside its baselines, and the variants of one fit.

The system is an experiment's first method, and the others are its baselines. One fit of a system may be scored in
several variants, such as each level of its clusters. The system as it is configured has the empty variant.
"""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from fewlabel.report.formatting import fixed, listed, metric_name
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.tables import ReportTable, score_cells


def without_variants(results: Results) -> Results:
    """The results of the methods as they are configured."""
    return replace(results, scores=results.scores[results.scores["variant"] == ""])


def mean_scores(results: Results, setting: str, metric: str) -> pd.DataFrame:
    """Mean scores over repeats and label counts, as (method, variant) × datasets."""
    means = _rows_of(results, setting, metric).pivot_table("value", ["method", "variant"], "dataset", sort=False)
    return means.rename(columns=results.dataset_name)


def systems_panel(results: Results, metric: str) -> Panel:
    """The transductive scores of the methods as they are configured, on all datasets."""
    return Panel("", "transductive", metric, _rows_of(without_variants(results), "transductive", metric))


def _rows_of(results: Results, setting: str, metric: str) -> pd.DataFrame:
    return results.ok[(results.ok["setting"] == setting) & (results.ok["metric"] == metric)]


def against_baselines(results: Results, metric: str) -> Iterator[str]:
    """A sentence for each dataset on which baselines are above the system, on the same splits. No test backs it."""
    system = results.scores["method"].iloc[0]
    for dataset, panel in systems_panel(results, metric).by_dataset():
        # The sentence shows both scores, so those that read the same are level.
        scores = panel.means().mean().dropna().map(fixed).astype(float)
        if system not in scores or len(scores) < 2:
            continue

        baselines = scores.drop(system).sort_values(ascending=False, kind="stable")
        if baselines.iloc[0] > scores[system]:
            verb = "loses to"
            named = baselines[baselines > scores[system]]
        else:
            verb = "is level with" if baselines.iloc[0] == scores[system] else "is above the best baseline,"
            named = baselines.head(1)

        system_score = f"{metric_name(metric)} {fixed(scores[system])}"
        baseline_scores = listed(f"{name} ({fixed(score)})" for name, score in named.items())
        yield f"On {results.dataset_name(dataset)}, {system} ({system_score}) {verb} {baseline_scores}."


def variants_table(results: Results, measures: list[tuple[str, str]], caption: str) -> Iterator[ReportTable]:
    """A table of variants × datasets, with a section for each (setting, metric) in `measures` that has variants."""
    means = {}
    for setting, metric in measures:
        of_variants = mean_scores(results, setting, metric).drop("", level="variant", errors="ignore")
        if len(of_variants):
            means[setting, metric] = of_variants.dropna(how="all", axis=1)
    if not means:
        return

    data = pd.concat(means, names=["setting", "metric"])
    sections = []
    for (setting, metric), scores in means.items():
        heading = metric_name(metric) if setting == "transductive" else f"{metric_name(metric)}, {setting} nodes"
        sections.append((heading, _variant_rows(scores.reindex(columns=data.columns))))
    yield ReportTable("variants", caption, data.reset_index(), ["Variant", *data.columns], sections, folded=True)


def _variant_rows(means: pd.DataFrame) -> list[list[str]]:
    """A row for each variant, with the best of each dataset's column in bold."""
    names = [f"{method}, {variant}" for method, variant in means.index]
    columns = []
    for _, column in means.set_axis(names).items():
        scores = column.dropna()
        columns.append(score_cells(names, scores.to_dict(), scores.map(fixed).to_dict()))
    return [list(row) for row in zip(names, *columns, strict=True)]
