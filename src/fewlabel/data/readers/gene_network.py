"""Gene expression, and the true regulatory links that a reconstruction is scored against."""

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from fewlabel.core.errors import InputError
from fewlabel.core.settings import Settings
from fewlabel.core.types.genes import GeneNetwork, check_gene_links
from fewlabel.data.network_files import ExpressionFile, TableFile, load_expression, texts

TASKS = ("gene_network",)


class Options(Settings):
    """The files of a gene network.

    `links` has a regulator and its target in each row. The samples may be time series of one `series_length`.
    """

    expression: ExpressionFile
    links: TableFile
    series_length: PositiveInt | None = None


def load(options: Options, task: str | None) -> GeneNetwork:
    """Read the expression as samples × genes, with the links."""
    expression = load_expression(options.expression)
    parser = options.links.link_parser()
    links = pd.DataFrame({name: texts(parser[name]) for name in parser.names})

    series = None
    if options.series_length:
        if len(expression) % options.series_length:
            raise InputError(f"{len(expression)} samples do not make series of length {options.series_length}")
        series = np.arange(len(expression)) // options.series_length
    return GeneNetwork(expression, check_gene_links(options.links.path.name, links, expression.columns), series)
