"""Put the page together."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from fewlabel.labeling.fill import Filled
from fewlabel.labeling.fits import TargetFit
from fewlabel.labeling.page.cards import card_lists
from fewlabel.labeling.page.plot import plot_predictions
from fewlabel.labeling.page.tables import fit_tables, target_tables
from fewlabel.labeling.table import LabelingTable
from fewlabel.labeling.wording import details, reading, screen
from fewlabel.labeling.wording.batch import describe_conflicts
from fewlabel.report.formatting import listed
from fewlabel.report.templating import render

# The cards of one list: those that show at once, and all, which the targets share between them.
N_OPEN_CARDS = 6
N_CARDS = 30


def build_page(table: LabelingTable, filled: Filled, out: Path, page: Path, notes: Sequence[str] = ()) -> str:
    """The HTML of the file `page`, which links to the output `out`. `notes` are the warnings of the run."""
    findings = filled.findings
    n_cards = max(N_OPEN_CARDS, N_CARDS // len(findings))
    targets = [
        {
            "name": target.name,
            "lists": card_lists(table, target, n_cards),
            "paragraphs": details.describe_target(table, target),
            "plot": plot_predictions(table, target),
            "tables": target_tables(table, target),
            "columns": details.describe_columns(table, target, filled.computed),
        }
        for target in findings
    ]

    return render(
        "fill.html",
        name=table.path.name,
        out=out.name,
        link=quote(os.fsencode(os.path.relpath(out.absolute(), page.absolute().parent))),
        n_rows=len(filled.output),
        is_new=table.new is not None,
        written=screen.describe_written(table, findings, [Path(out.name)]),
        quality=[*screen.describe_quality(table, findings), *screen.describe_doubts(table, findings)],
        inputs=screen.describe_inputs(table, filled),
        warnings=[*screen.describe_warnings(table, filled), *notes],
        next_step=screen.describe_next_step(table, findings),
        conflicts=table.conflicts,
        conflicts_heading=describe_conflicts(table),
        targets=targets,
        fits=[_fit_section(fit) for fit in filled.fits],
        reading=reading.describe_table(table, filled.group_columns),
        n_open=N_OPEN_CARDS if len(findings) == 1 else N_OPEN_CARDS // 2,
    )


def _fit_section(fit: TargetFit) -> dict[str, object]:
    """A model's findings. A topic that has a table needs no paragraph."""
    tables = fit_tables(fit)
    paragraphs = [paragraph for topic, paragraph in details.describe_fit(fit).items() if topic not in tables]
    return {"name": listed(fit.targets), "paragraphs": paragraphs, "tables": list(tables.values())}
