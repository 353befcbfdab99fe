"""How a user's table was read, in sentences."""

from fewlabel.cli.console import some
from fewlabel.cli.roles import UserTable
from fewlabel.report.words import counted


def describe(table: UserTable) -> list[str]:
    """The rows, each target, the columns that are learnt from, and those left out."""
    n_labeled = table.known.any(axis=1).sum()
    said = [f"{table.args.data.name}: {counted(len(table.X), 'row')}, {n_labeled} of them labelled."]
    said += [_describe_target(table, name) for name in table.targets if table.known[name].any()]
    said.append(f"Learning from {counted(len(table.sources), 'column')}: {some(table.sources)}.")
    for reason in dict.fromkeys(table.left_out.values()):
        said.append(f"Left out ({reason}): {some([name for name, why in table.left_out.items() if why == reason])}.")
    return said


def _describe_target(table: UserTable, name: str) -> str:
    if name in table.classes:
        counts = table.classes[name].value_counts(sort=False)
        text = f"classes: {some([f'{own} ({n})' for own, n in counts.items()])}"
        may_differ, other = len(counts) > 2 and counts.index.categories.dtype.kind == "i", "regression"
    else:
        known = table.numbers[name].dropna()
        low, high = (table.cells.frame[name].iloc[row] for row in (known.idxmin(), known.idxmax()))
        text = f"numbers, from {str(low).strip()} to {str(high).strip()}"
        may_differ, other = (known % 1 == 0).all(), "classification"
    hint = f" If that is wrong, add --task {other}." if may_differ and not table.args.task else ""
    return f"The target {name} is read as {text}.{hint}"
