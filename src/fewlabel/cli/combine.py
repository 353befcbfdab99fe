"""`fewlabel combine`: labels from the votes of several sources."""

from argparse import Namespace
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.cli.console import say, show
from fewlabel.cli.files import check_outputs, open_table, reading_options
from fewlabel.core.errors import InputError
from fewlabel.core.types.votes import ABSTAIN, Votes, check_votes, is_long, long_columns
from fewlabel.data.files import blaming
from fewlabel.data.tables.columns import Columns
from fewlabel.data.tables.options import TableOptions, select
from fewlabel.data.tables.overwrite import check_replaceable, remember
from fewlabel.data.tables.values import NO_VALUE
from fewlabel.data.tables.write import with_columns, write_table
from fewlabel.methods.weak.label_model import LabelModel
from fewlabel.report.words import counted, listed

_SHOWN = 50  # sources on the screen


def run(args: Namespace) -> None:
    """Read, fit the label model, write, and print the sources."""
    check_outputs([args.data], [args.out, args.sources])
    options = reading_options(args, missing=[*args.missing, "abstain"])
    cells, _, dialect = open_table(args.data, options)
    frame, classes = cells.frame, _plain(pd.Series(args.classes)).tolist() or None
    for path in () if args.force else filter(None, [args.out, args.sources]):
        check_replaceable(path, args.data, frame)
    long = bool(args.long) or is_long(frame)
    with blaming(args.data.name):
        votes = _long_votes(frame, args, options, classes) if long else _wide_votes(frame, args, options, classes)
        say(
            f"{args.data.name}: {counted(len(votes.items), 'item')}, {counted(len(votes.sources), 'source')}, and "
            f"the classes {listed(votes.classes)}."
        )
        model = LabelModel(votes.classes).fit(votes)
    name = "combined_label" if not long and "label" in frame and "label_probability" not in frame else "label"
    added = {
        name: np.where(votes.covered, model.predict(votes).astype(object), np.nan),
        f"{name}_probability": np.where(votes.covered, model.predict_proba(votes).max(axis=1).round(3), np.nan),
    }
    labels = pd.DataFrame({str(votes.items.name): votes.items, **added}) if long else with_columns(cells, added)
    sources = model.summary(votes).drop(columns="classes").dropna(axis="columns", how="all").round(3).reset_index()
    sources = sources.rename(columns={"accuracy": "estimated_accuracy"})
    write_table(labels, args.out, dialect)
    remember(args.out, args.data, (labels[name] for name in added))
    if args.sources:
        write_table(sources, args.sources, dialect)
        remember(args.sources, args.data)

    show(sources if len(sources) <= _SHOWN else sources.nlargest(_SHOWN, "votes"))
    if len(sources) > _SHOWN:
        say(f"These are the {_SHOWN} sources with the most votes; --sources FILE writes all.")
    if model.blocks_:
        say("Sources of one block agree more than the classes explain, so together they count as one.")
    if model.cautious_:
        say("The sources overlap in ways that the model cannot explain, so these accuracies are rough.")
    if uncovered := (~votes.covered).sum():
        say(f"Left without a label: {counted(uncovered, 'item')} with no vote.")
    print(f"Wrote {listed(filter(None, [args.out, args.sources]))}.")


def _long_votes(frame: pd.DataFrame, args: Namespace, options: TableOptions, classes: Any) -> Votes:
    names = select(args.long, frame.columns) if args.long else long_columns(frame)
    if len(names) != 3:
        raise InputError("--long needs three different columns")
    items, sources = (frame[name].astype("str").str.strip().replace("", None) for name in names[:2])
    for column in (items, sources):
        if column.isna().any():
            raise InputError(f"row {column.isna().idxmax()} has nothing in the column {column.name!r}")
    votes = Votes.from_long(items, sources, _labels(frame[names[2]], options), classes)
    votes.items.name = names[0]
    return votes


def _wide_votes(frame: pd.DataFrame, args: Namespace, options: TableOptions, classes: Any) -> Votes:
    left_out = select([*args.ignore, *filter(None, [args.id])], frame.columns)
    for name in ("label", "combined_label"):
        left_out += [name, f"{name}_probability"] if f"{name}_probability" in frame else []
    frame = frame.drop(columns=left_out, errors="ignore")
    left_out += (ids := _not_sources(frame))
    frame = frame.drop(columns=ids)
    if frame.empty:
        raise InputError("no column holds votes")
    if left_out:
        say(f"Not read as sources: {listed(left_out)}.")
    # All sources are read as one column, so that `Yes` and `yes` are one class across them.
    stacked = pd.concat([column.astype("str") for _, column in frame.items()]).rename("votes")
    labels = _labels(stacked, options)
    if classes is None and labels.notna().all() and set(labels) == {ABSTAIN, 1}:
        raise InputError("the votes are -1 and 1. If -1 is a class, add --classes=-1 --classes=1; else --missing=-1")
    votes = check_votes(pd.DataFrame(labels.to_numpy().reshape(frame.shape[::-1]).T, columns=frame.columns), classes)
    if labels.isin([ABSTAIN, str(ABSTAIN)]).any() and not {ABSTAIN, str(ABSTAIN)} & set(votes.classes.tolist()):
        say("-1 is read as no vote. If it is a class, name all classes with --classes.")
    return votes


def _not_sources(frame: pd.DataFrame) -> list[str]:
    """Columns of ids, texts or remarks, told by cells that are not what the other columns vote for."""
    texts = {
        name: column.astype("str").str.strip().str.casefold().str.removesuffix(".0") for name, column in frame.items()
    }
    texts = {name: own[own.notna() & ~own.isin([*NO_VALUE, str(ABSTAIN)])] for name, own in texts.items()}
    unique = [name for name, own in texts.items() if own.nunique() > 0.5 * len(frame)]
    n_columns = Counter(text for name, own in texts.items() if name not in unique for text in own.unique())
    shared = [text for text, n in n_columns.items() if n > 1]

    def is_no_source(name: str, own: pd.Series) -> bool:
        if name in unique:
            return bool(own.isin(n_columns).mean() < 0.5)
        # A rule may be alone in voting for its one class, but then it does not fire on every item.
        return bool(shared) and not own.isin(shared).any() and (own.nunique() > 1 or len(own) == len(frame))

    return [name for name, own in texts.items() if name.casefold() in ("id", "item", "task") or is_no_source(name, own)]


def _labels(cells: pd.Series, options: TableOptions) -> pd.Series:
    name = str(cells.name)
    labels = Columns(cells.to_frame(name), options).as_nominal(name, is_target=True)
    return pd.Series(np.array([*_plain(labels.categories.to_series()), None], object)[labels.codes])


def _plain(labels: pd.Series) -> pd.Series:
    """Whole numbers, if that is what all labels are, so that `1` and `1.0` are one class."""
    texts = labels.astype("str")
    whole = texts.str.fullmatch(r"[-+]?(0|[1-9]\d{0,14})([.,]0+)?").all()
    return texts.str.replace(r"[.,]0+$", "", regex=True).astype(int) if whole else labels
