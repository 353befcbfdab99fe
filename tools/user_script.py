"""What a user's type checker must see. It is never run: mypy reads it, and fails on an `ignore` that is not needed."""

from typing import assert_type

import pandas as pd

import fewlabel
from fewlabel import AutoClasifier, AutoClassifier  # type: ignore[attr-defined]  # noqa: F401

table = fewlabel.read_table("plants.csv", targets="species")
assert_type(table.hierarchy, fewlabel.Hierarchy | None)
model = AutoClassifier().fit(table.X, table.y)
assert_type(model, AutoClassifier)
assert_type(model.explain(), list[str])
assert_type(fewlabel.Database({"plants": pd.DataFrame()}).n_rows("plants"), int)

fewlabel.read_tabel("plants.csv")  # type: ignore[attr-defined]
fewlabel.PCTForestClassifier(n_estimator=10)  # type: ignore[call-arg]
fewlabel.query(table.X, table.y, 10, strategy="margins")  # type: ignore[arg-type]
