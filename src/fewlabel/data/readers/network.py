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
    """`predict` is a link type, or a column of classes written type.column.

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
    """The network, without the column of classes."""
    needed = TASKS[options.predict in options.links]
    if task != needed:
        raise InputError(f"to predict {options.predict!r}, set its task to {needed}")
    network = load_network(options)
    if task == "link_prediction":
        network.links_of(options.predict)
        return LinkTask(network, options.predict)
    target, _, column = options.predict.partition(".")
    attributes = network.nodes[target].attributes
    with error_context(f"table {target!r}"):
        y = attributes[select([column], attributes.columns)[0]].astype(object).set_axis(network.nodes[target].ids)
    if options.classes:
        wanted = {name.casefold(): name for name in options.classes}
        cells = (cell if isinstance(cell, list) else [str(cell).casefold()] for cell in y)
        y = pd.Series([next((wanted[w] for w in cell if w in wanted), None) for cell in cells], y.index, name=y.name)
    elif y.map(lambda cell: isinstance(cell, list)).any():
        raise InputError(f"{options.predict} holds keywords; list those that are the `classes`")
    found = NodeTask.from_labels(network, y, target)
    return replace(found, y=found.y.reset_index(drop=True))
