"""Tables of typed nodes and links, with the classes or the links that are to be predicted."""

from dataclasses import replace
from typing import Self

import pandas as pd
from pydantic import Field, model_validator

from fewlabel.core.errors import InputError
from fewlabel.core.types.network_tasks import LinkTask, NodeTask
from fewlabel.data.files import error_context
from fewlabel.data.network_files import NetworkOptions, load_network
from fewlabel.data.tables.options import select

TASKS = ("node_classification", "link_prediction")


class Options(NetworkOptions):
    """The tables of a network, and what to predict in it.

    `predict` is a link type, or a column of classes written type.column.

    If that column holds keywords, a node's class is its first keyword that `classes` lists.
    """

    predict: str
    classes: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _predicts_something(self) -> Self:
        if self.predict not in self.links and self.predict.partition(".")[0] not in self.nodes:
            raise ValueError(f"predict must be one of the links {list(self.links)}, or type.column for a node type")
        return self


def load(options: Options, task: str | None) -> NodeTask | LinkTask:
    """Read the network for its task. A column of classes is taken out of the attributes."""
    needed_task = "link_prediction" if options.predict in options.links else "node_classification"
    if task != needed_task:
        raise InputError(f"to predict {options.predict!r}, set its task to {needed_task}")
    network = load_network(options)

    if task == "link_prediction":
        network.links_of(options.predict)  # It raises an error if these links cannot be predicted.
        return LinkTask(network, options.predict)

    target, _, column = options.predict.partition(".")
    nodes = network.nodes[target]
    with error_context(f"table {target!r}"):
        column = select([column], nodes.attributes.columns)[0]
        y = nodes.attributes[column].astype(object).set_axis(nodes.ids)

    if options.classes:
        y = _first_listed_class(y, options.classes)
    elif any(isinstance(cell, list) for cell in y):
        raise InputError(f"{options.predict} holds keywords; list those that are the `classes`")
    node_task = NodeTask.from_labels(network, y, target)
    return replace(node_task, y=node_task.y.reset_index(drop=True))


def _first_listed_class(cells: pd.Series, classes: list[str]) -> pd.Series:
    """Return each cell's first keyword that is one of the `classes`, or None. A plain value is one keyword."""
    class_of_keyword = {name.casefold(): name for name in classes}
    labels = []
    for cell in cells:
        keywords = cell if isinstance(cell, list) else [str(cell).casefold()]
        matches = [class_of_keyword[keyword] for keyword in keywords if keyword in class_of_keyword]
        labels.append(matches[0] if matches else None)
    return pd.Series(labels, cells.index, name=cells.name)
