"""Published collections of labelled texts, in layouts that are no plain table."""

import io
import json
from typing import Literal

import pandas as pd
from pydantic import PositiveInt

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, fixed_layout

TASKS = ("binary", "multiclass")


class Options(Settings):
    """The `layout` of a file, and for those with columns, the position of the `label` and those of the `text`.

    `lines` has a label, a space and a text on each line; `orange` is Orange's `.tab`; `clinc` and `wrench` are those
    benchmarks' JSON. Only the commonest `classes` are kept, if a number is given.
    """

    path: File
    layout: Literal["csv", "headed_csv", "orange", "lines", "clinc", "wrench"]
    label: int = 0
    text: tuple[int, ...] = (1,)
    classes: PositiveInt | None = None


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """Read the corpus as a table whose one feature is `text`. Several columns of text are joined by spaces."""
    cells = _parse(options.path.read(), options.layout).astype("str")
    texts, *further_texts = [cells.iloc[:, position].fillna("") for position in options.text]
    if further_texts:
        texts = texts.str.cat(further_texts, sep=" ")

    y = cells.iloc[:, options.label]
    is_kept = y.isin(y.value_counts().index[: options.classes])
    X = pd.DataFrame({"text": texts[is_kept]}).reset_index(drop=True)
    return Table(X, y[is_kept].astype("category").rename("class").reset_index(drop=True))


def _parse(content: bytes, layout: str) -> pd.DataFrame:
    """Return a file's cells. For the layouts without columns, these are the label and then the text."""
    if layout == "lines":
        rows = []
        for line in content.decode("latin-1").rstrip("\n").split("\n"):
            label, _, text = line.partition(" ")
            rows.append((label.partition(":")[0], text))  # A label such as LOC:city counts as its first part.
        return pd.DataFrame(rows)
    if layout == "clinc":
        return pd.DataFrame([(label, text) for text, label in json.loads(content)["val"]])
    if layout == "wrench":
        return pd.DataFrame([(item["label"], item["data"]["text"]) for item in json.loads(content).values()])
    if layout == "orange":
        return pd.read_csv(io.BytesIO(content), sep="\t", skiprows=[1, 2], dtype="str")
    return pd.read_csv(io.BytesIO(content), header=0 if layout == "headed_csv" else None, dtype="str")
