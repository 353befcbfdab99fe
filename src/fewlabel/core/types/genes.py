"""Gene expression, and the regulatory links that are to be found from it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.types.network import locate


@dataclass(frozen=True)
class GeneNetwork:
    """`expression` is samples × genes, `links` has a `regulator` and a `target`, and `series` names time series."""

    expression: pd.DataFrame
    links: pd.DataFrame
    series: np.ndarray | None = None


def check_expression(expression: Any) -> pd.DataFrame:
    """Return samples × genes as floats, with NaN for a missing value."""
    frame = pd.DataFrame(expression).infer_objects()
    if min(frame.shape) < 3:
        raise InputError(f"expression needs at least three samples (rows) and three genes (columns), not {frame.shape}")
    if frame.columns.has_duplicates:
        raise InputError(f"expression has two columns for the gene {frame.columns[frame.columns.duplicated()][0]!r}")
    if len(texts := frame.select_dtypes(exclude=["number", "bool"]).columns):
        raise InputError(f"expression: column {texts[0]!r} does not hold numbers; make names the index of the rows")
    frame = frame.astype(float)
    if (infinite := np.isinf(frame)).any(axis=None):
        row, gene = infinite.stack().idxmax()
        raise InputError(f"expression, row {row}: {gene!r} is infinite; use NaN for a missing value")
    return frame


def check_gene_links(name: str, links: Any, genes: pd.Index) -> pd.DataFrame:
    """Return the distinct links as `regulator` and `target`, without those of a gene to itself."""
    frame = links if isinstance(links, pd.DataFrame) else pd.DataFrame(list(links))
    if not len(frame):
        return pd.DataFrame(columns=["regulator", "target"])
    named = frame.rename(columns=lambda column: str(column).casefold())
    if {"regulator", "target"} <= set(named.columns):
        frame = named[["regulator", "target"]]
    if frame.shape[1] != 2:
        raise InputError(f"{name} needs two columns, a regulator and its target, and has {frame.shape[1]}")
    ends = [genes[locate(column, name, genes, "expression")] for _, column in frame.items()]
    checked = pd.DataFrame({"regulator": ends[0], "target": ends[1]}, index=frame.index)
    return checked[ends[0] != ends[1]].drop_duplicates()
