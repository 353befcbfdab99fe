"""How a user's table was read, in sentences."""

from collections.abc import Container

import numpy as np

from fewlabel.core.errors import option
from fewlabel.data.tables.options import tidy
from fewlabel.labeling.encoding import describe_encoder
from fewlabel.labeling.table import LabelingTable
from fewlabel.report.formatting import counted, listed

_NAMED = 30  # columns or classes named in one sentence


def describe(table: LabelingTable, ids: Container[str] = ()) -> list[str]:
    """The rows, each target, the columns that are learnt from, and those left out, as the `ids` of groups are."""
    features = [name for name in table.schema.features if name not in ids]
    left_out = table.schema.left_out | {name: "names groups" for name in table.schema.features if name in ids}
    n_labeled = table.known.any(axis=1).sum()
    said = [f"{table.path.name}: {counted(len(table.X), 'row')}, {n_labeled} of them labelled."]
    said += [_describe_target(table, name) for name in table.targets if table.known[name].any()]
    if features:
        said.append(f"Learning from {counted(len(features), 'column')}: {_some(features)}.")
    if table.graph is not None:
        n_alone = np.sum((table.graph + table.graph.T).sum(axis=1) == 0)
        said.append(f"Learning along {counted(table.graph.nnz, 'link')}, which leave {counted(n_alone, 'row')} alone.")
    if table.linked and table.linked.schema.foreign_keys:
        keys, n_aggregates = map(str, table.linked.schema.foreign_keys), table.X.shape[1] - len(table.schema.features)
        said.append(f"Learning from {counted(n_aggregates, 'aggregate')} along the keys {_some(list(keys))}.")
    said += [describe_encoder(name, own, bool(table.options.text_model)) for name, own in table.encoders.items()]
    for name in dict.fromkeys(table.echoes):
        said.append(
            f"The text of {name} names the label itself. If it was written from the label, the estimate is too "
            f"good: add {option('drop', name)}."
        )
    for reason in dict.fromkeys(left_out.values()):
        said.append(f"Left out ({reason}): {_some([name for name, why in left_out.items() if why == reason])}.")
    return said


def _describe_target(table: LabelingTable, name: str) -> str:
    if own := table.listed.get(name):
        form = "paths in a hierarchy" if own.hierarchy else "sets"
        hint = f"If each cell is one class, add {option('task', 'classification')}."
        return f"The target {name} is read as {form} of the labels {_some(list(own.y))}. {hint}"
    if name in table.classes:
        counts = table.classes[name].value_counts(sort=False)
        text = f"classes: {_some([f'{own} ({n})' for own, n in counts.items()])}"
        may_differ, other = len(counts) > 2 and counts.index.categories.dtype.kind == "i", "regression"
    else:
        known = table.numbers[name].dropna()
        low, high = (table.parser[name].cells.iloc[row] for row in (known.idxmin(), known.idxmax()))
        text = f"numbers, from {str(low).strip()} to {str(high).strip()}"
        may_differ, other = (known % 1 == 0).all(), "classification"
    hint = f" If that is wrong, add {option('task', other)}." if may_differ and table.options.task == "auto" else ""
    return f"The target {name} is read as {text}.{hint}"


def _some(names: list[str]) -> str:
    """A list for a sentence, cut short if it is long."""
    more = [f"{len(names) - _NAMED} more"] if len(names) > _NAMED else []
    return listed([*map(tidy, names[:_NAMED]), *more])
