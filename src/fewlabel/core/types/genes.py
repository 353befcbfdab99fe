"""Gene expression, and the regulatory links that are to be found from it."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel.core.errors import InputError, InputWarning
from fewlabel.core.learning.inputs import indexable
from fewlabel.core.learning.memory import check_memory
from fewlabel.core.types.keys import find_rows
from fewlabel.core.typing import MatrixLike


@dataclass(frozen=True)
class GeneNetwork:
    """A dataset of gene expression with its known regulatory links.

    `expression` is samples × genes, `links` has a `regulator` and a `target`, and `series` names each sample's time
    series.
    """

    expression: pd.DataFrame
    links: pd.DataFrame
    series: np.ndarray | None = None


def check_expression(expression: MatrixLike) -> pd.DataFrame:
    """Return samples × genes as floats, with NaN for a gap. Refuse text, infinity, repeated genes and tiny tables."""
    if sparse.issparse(expression):
        check_memory(8 * np.prod(expression.shape), "expression as a dense table", "keep the genes that vary most")
        expression = expression.toarray()
    frame = pd.DataFrame(indexable(expression) if hasattr(expression, "shape") else expression).infer_objects()

    if min(frame.shape) < 3:
        raise InputError(f"expression needs at least three samples (rows) and three genes (columns), not {frame.shape}")
    if frame.columns.has_duplicates:
        raise InputError(f"expression has two columns for the gene {frame.columns[frame.columns.duplicated()][0]!r}")
    texts = frame.select_dtypes(exclude=["number", "bool"]).columns
    if len(texts):
        raise InputError(f"expression: column {texts[0]!r} does not hold numbers; make names the index of the rows")

    frame = frame.astype(float)
    is_infinite = np.isinf(frame)
    if is_infinite.any(axis=None):
        row, gene = is_infinite.stack().idxmax()
        raise InputError(f"expression, row {row}: {gene!r} is infinite; use NaN for a missing value")
    return frame


def check_gene_links(name: str, links: MatrixLike, genes: pd.Index) -> pd.DataFrame:
    """Return the distinct links as `regulator` and `target`, without those of a gene to itself or not in `genes`."""
    frame = pd.DataFrame(indexable(links) if hasattr(links, "shape") else list(links))
    if not len(frame):
        return pd.DataFrame(columns=["regulator", "target"])
    named = frame.rename(columns=lambda column: str(column).casefold())
    if {"regulator", "target"} <= set(named.columns):
        frame = named[["regulator", "target"]]
    if frame.shape[1] != 2:
        raise InputError(f"{name} needs two columns, a regulator and its target, and has {frame.shape[1]}")

    ends = find_measured(name, frame, genes)
    checked = pd.DataFrame({"regulator": genes[ends.iloc[:, 0]], "target": genes[ends.iloc[:, 1]]}, ends.index)
    return checked[checked["regulator"] != checked["target"]].drop_duplicates()


def find_measured(name: str, listed: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    """The positions in `genes` of the `listed` genes. Rows that name an unmeasured gene are dropped with a warning.

    If that leaves no row, the list is refused.
    """
    measured = genes.to_series()
    positions = listed.apply(lambda column: find_rows(column, name, measured, "expression", allow_dangling=True))
    is_unmeasured = (positions < 0).to_numpy()
    is_left_out = is_unmeasured.any(axis=1)
    if not is_left_out.any():
        return positions

    example = f"such as {listed.to_numpy(object)[is_unmeasured][0]!r}"
    if is_left_out.all():
        raise InputError(f"every entry of {name} names a gene that expression lacks, {example}; it has {genes[0]!r}")
    count = f"{is_left_out.sum():,} of {len(listed):,} entries of {name}"
    warnings.warn(f"{count} name a gene that was not measured, {example}, and are left out", InputWarning, stacklevel=4)
    return positions[~is_left_out]
