"""A user's network of genes or other nodes, their classes in a hierarchy, and perhaps their features."""

import warnings

import pandas as pd
from pydantic import PositiveInt

from fewlabel.core.errors import InputError
from fewlabel.core.settings import Settings
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.core.types.table import Table
from fewlabel.data.annotations import annotated_network
from fewlabel.data.files import error_context, names_in
from fewlabel.data.network_files import TableFile, texts, usual_ids
from fewlabel.data.tables.notes import ReadingNote

TASKS = ("hmlc",)


class Options(Settings):
    """Lists of pairs: `links` (and perhaps a weight), `annotations` (node, class) and `hierarchy` (parent, child).

    Without a `hierarchy`, a class is a path whose steps `separator` parts. The first column of `features` is the node.
    """

    links: TableFile
    annotations: TableFile
    hierarchy: TableFile | None = None
    separator: str = "/"
    features: TableFile | None = None
    min_nodes: PositiveInt = 1
    match_case: bool | None = None


def load(options: Options, task: str | None) -> Table:
    """The nodes are those of `links`."""
    links, annotations = _read_pairs(options.links, weighted=True), _read_pairs(options.annotations)
    features = None if options.features is None else _read_features(options.features)
    _join_spellings("node", [(links, 0), (links, 1), (annotations, 0), (features, 0)], options.match_case)
    edges = None if options.hierarchy is None else _read_pairs(options.hierarchy)
    _join_spellings("class", [(annotations, 1), (edges, 0), (edges, 1)], options.match_case)
    with error_context(names_in(options)):
        if edges is None:
            hierarchy = Hierarchy.from_paths(sorted(set(annotations.iloc[:, 1])), options.separator)
        else:
            first, second = (name.casefold() for name in edges.columns)
            step = -1 if "child" in first or "parent" in second else 1
            hierarchy = Hierarchy.from_edges(edges.to_numpy()[:, ::step])
        by_node = None if features is None else features.set_index(features.columns[0])
        return annotated_network(links, annotations, hierarchy, by_node, options.min_nodes)


def _join_spellings(kind: str, places: list[tuple[pd.DataFrame | None, int]], match_case: bool | None) -> None:
    """Give each name one spelling in all these columns."""
    given = [(frame, frame.columns[at]) for frame, at in places if frame is not None]
    usual = usual_ids(kind, [frame[name] for frame, name in given], match_case)
    for frame, name in given:
        frame[name] = frame[name].map(usual)


def _read_features(file: TableFile) -> pd.DataFrame:
    parser = file.parser()
    node, *others = parser.names
    with error_context(file.path.name):
        return pd.DataFrame({node: texts(parser[node]), **parser.typed(others)})


def _read_pairs(file: TableFile, weighted: bool = False) -> pd.DataFrame:
    parser = _with_first_row(file).link_parser()
    with error_context(file.path.name):
        if len(parser.names) not in (2, 2 + weighted):
            needs = "two of names, and perhaps one of weights" if weighted else "two"
            raise InputError(f"it has the columns {', '.join(parser.names)}, and needs {needs}; `drop` the others")
        pairs = pd.DataFrame({name: texts(parser[name]) for name in parser.names[:2]})
        pairs = pairs.assign(**parser.typed(parser.names[2:], as_numbers=True))
        if not weighted:  # A blank says that a node has no class, or that a class has no parent.
            return pairs.dropna()
        if (unusable := pairs.isna().any(axis=1) | (pairs.iloc[:, 2:] < 0).any(axis=1)).any():
            raise InputError(f"row {unusable.idxmax()} has an empty cell or a negative weight")
        return pairs


def _with_first_row(file: TableFile) -> TableFile:
    """A first pair of names looks like a header, but one of them comes again."""
    if file.header is not None:
        return file
    with warnings.catch_warnings(action="ignore", category=ReadingNote):
        parser = file.link_parser()
    names = parser.names[:2]
    is_pair = any(texts(parser[name]).isin(names).any() for name in names)
    return file.model_copy(update={"header": False}) if is_pair else file
