"""Predict the missing labels of a user's table."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fewlabel.automatic.stacker import Progress
from fewlabel.core.errors import InputError, option
from fewlabel.core.typing import ArrayLike
from fewlabel.data.tables.schema import CONFIDENCE, PREDICTED, PROBABILITY, columns_for, output_columns
from fewlabel.data.tables.write import as_saved, check_fits, with_columns
from fewlabel.labeling.findings import TargetFindings, find_for_target
from fewlabel.labeling.fits import TargetFit, fit_targets
from fewlabel.labeling.predictions import probability_cells
from fewlabel.labeling.table import LabelingTable


@dataclass(frozen=True)
class Filled:
    """What `fill` made: the `fits`, the `findings` of each target, and the `output` with its `computed` columns."""

    fits: list[TargetFit]
    findings: list[TargetFindings]
    output: pd.DataFrame
    computed: list[str]

    @property
    def group_columns(self) -> set[str]:
        """The features that were found to name groups of rows, and so were not learnt from."""
        return {fit.model.grouping_.id_column for fit in self.fits if fit.model.grouping_.id_column}


def check_fillable(table: LabelingTable, out: Path, probabilities: bool = False, find: str | None = None) -> None:
    """Refuse before the fit what would fail after it: no labels, a misused `find`, a column lost, a wrong format."""
    if not table.targets:
        raise InputError(f"name the column to predict with {option('targets')}")
    if find is not None and (len(table.targets) > 1 or table.listed or table.classes.columns.empty):
        raise InputError(f"{option('find')} takes one {option('targets')}, with one class in each cell")

    raw = (table.new or table.parser).raw
    for name in table.targets:
        if not table.known[name].any():
            raise InputError(f"no row has a label in {name!r}", "`fewlabel ask` picks the first rows to label")

        replaced = {column for column in columns_for(name, raw.frame) if probabilities or PROBABILITY not in column}
        # Only beside this pair are such columns an earlier output.
        if replaced and not replaced >= {name + PREDICTED, name + CONFIDENCE}:
            raise InputError(f"the column {min(replaced)!r} would be replaced in the output", "rename or delete it")
    check_fits(as_saved(raw), out)


def fill_table(
    table: LabelingTable,
    seed: int = 0,
    progress: Progress | None = None,
    probabilities: bool = False,
    find: str | None = None,
) -> Filled:
    """Fit the models, and add their predictions to the table, or to the new one."""
    fits = fit_targets(table, seed, progress, find)
    fit_of = {name: fit for fit in fits for name in fit.targets}
    findings = [find_for_target(table, name, fit_of[name]) for name in table.targets]

    added: dict[str, ArrayLike] = {}
    for target in findings:
        cells = dict(target.cells.items())
        if probabilities:
            cells |= probability_cells(table, target.name, target.fit)
        added |= {target.name + suffix: column for suffix, column in cells.items()}

    raw = (table.new or table.parser).raw
    earlier = output_columns(raw.frame)
    stale = [column for name in table.targets for column in columns_for(name, earlier)]
    return Filled(fits, findings, with_columns(raw, added, stale), list(added))
