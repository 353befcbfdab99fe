"""`fewlabel fill`: predict the missing labels of a user's table."""

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.automatic.answers import Answers
from fewlabel.automatic.auto import AutoClassifier, AutoRegressor
from fewlabel.cli.console import progress_bar, say, show
from fewlabel.cli.files import check_outputs
from fewlabel.cli.matching import features_like
from fewlabel.cli.predictions import as_cells
from fewlabel.cli.roles import SUFFIXES, UserTable
from fewlabel.cli.summary import describe
from fewlabel.core.errors import InputError
from fewlabel.data.files import blaming
from fewlabel.data.tables.overwrite import check_replaceable, remember
from fewlabel.data.tables.write import as_saved, check_fits, whole_or_not_at_all, with_columns, write_table
from fewlabel.report.words import counted, listed

_SHOWN = 5  # doubtful labels on the screen


def run(args: Namespace) -> None:
    """Read, fit one model for the classes and one for the numbers, write, and explain."""
    check_outputs([args.data, args.predict], [args.out], args.report)
    table = UserTable(args, args.predict)
    for name in (name for name in table.targets if not table.known[name].any()):
        raise InputError(f"no row has a label in {name!r}; `fewlabel ask` picks the first rows to label")
    cells, columns, dialect = table.new or (table.cells, table.columns, table.dialect)
    with blaming(args.predict.name if args.predict else ""):
        new_X = features_like(table, columns) if args.predict else None
    for path in () if args.force else filter(None, [args.out, args.report]):
        check_replaceable(path, args.predict or args.data, cells.frame, table.targets)
    for name in table.targets:
        # Only as a pair are they ours.
        if len(own := [name + suffix for suffix in SUFFIXES if name + suffix in cells.frame]) == 1:
            raise InputError(f"the column {own[0]!r} would be replaced in the output; rename or delete it")
    check_fits(as_saved(cells), args.out)
    say(*describe(table))

    models = _fit(table, args.seed)
    added: dict[str, Any] = {}
    for model in models:
        answers = model.answers_ if new_X is None else model.answer(new_X)
        for name in answers.predicted:
            added |= zip((name + suffix for suffix in SUFFIXES), as_cells(table, name, answers, dialect), strict=True)
    added = {name + suffix: added[name + suffix] for name in table.targets for suffix in SUFFIXES}
    doubts = pd.concat([_doubts(table, model.answers_, name) for model in models for name in model.outputs_.names])
    write_table(with_columns(cells, added), args.out, dialect)
    remember(args.out, args.predict or args.data, (pd.Series(column, name=name) for name, column in added.items()))
    if args.report:
        from fewlabel.report.advice import advice_page

        with whole_or_not_at_all(args.report) as path:
            path.write_text(advice_page(args.data.name, describe(table), models, doubts), encoding="utf-8")
        remember(args.report, args.predict or args.data)
    _explain(models, doubts)
    print(f"Wrote {listed(filter(None, [args.out, args.report]))}.")


def _fit(table: UserTable, seed: int) -> list[Any]:
    learners = [
        (AutoClassifier(unlabeled=np.nan, random_state=seed), table.classes),
        (AutoRegressor(random_state=seed), table.numbers),
    ]
    with progress_bar() as progress:
        return [
            model.fit(table.X, y.squeeze(axis="columns"), groups=table.groups(), progress=progress)
            for model, y in learners
            if y.shape[1]
        ]


def _doubts(table: UserTable, answers: Answers, name: str) -> pd.DataFrame:
    """Labels that the other rows speak against, the most doubtful first."""
    predicted = answers.predicted[name]
    if answers.confidence is not None:
        doubt = answers.confidence[name].where(predicted != table.classes[name].astype(object))
        doubtful = doubt >= 0.7
    else:
        assert answers.high is not None
        doubt = (table.numbers[name] - predicted).abs() / (answers.high[name] - predicted)
        doubtful = doubt > 2
    rows = doubt[doubtful & table.known[name] & answers.out_of_fold].sort_values(ascending=False, kind="stable").index
    said, sure = map(np.asarray, as_cells(table, name, answers, table.dialect, rows))
    found = {
        "target": name,
        "label": table.cells.frame[name].iloc[rows].to_numpy(),
        "predicted": said,
        "confidence": sure,
    }
    names = table.row_names(rows.to_numpy())
    return pd.concat([names.set_axis(["id", "row in file"][-names.shape[1] :], axis=1), pd.DataFrame(found)], axis=1)


def _explain(models: list[Any], doubts: pd.DataFrame) -> None:
    for model in models:
        if len(models) > 1:
            say(f"For {listed(model.outputs_.names)}:")
        say(*model.explain())
        answers = model.answers_
        if not np.isfinite(answers.high if answers.confidence is None else answers.confidence).all(axis=None):
            say("A confidence is left empty where there are too few labels to check it.")
        elif answers.confidence is None:
            say(f"Each interval is made to hold the true value in {model.coverage:.0%} of rows.")
    if len(doubts):
        say(f"Worth a second look: {counted(len(doubts), 'label')} that the other rows speak against.")
        show(doubts.groupby("target", sort=False).head(_SHOWN))
