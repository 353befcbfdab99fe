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
    """The files of an annotated network.

    Three are lists of pairs: `links` (and perhaps a weight), `annotations` (node, class) and `hierarchy` (parent,
    child). Without a `hierarchy`, a class is a path whose parts `separator` divides. The first column of `features` is
    the node.
    """

    links: TableFile
    annotations: TableFile
    hierarchy: TableFile | None = None
    separator: str = "/"
    features: TableFile | None = None
    min_nodes: PositiveInt = 1
    match_case: bool | None = None


def load(options: Options, task: str | None) -> Table:
    """Read the network. Its nodes are those that `links` names."""
    links = _read_pairs(options.links, weighted=True)
    annotations = _read_pairs(options.annotations)
    features = None if options.features is None else _read_features(options.features)
    _unify_spellings("node", [(links, 0), (links, 1), (annotations, 0), (features, 0)], options.match_case)

    edges = None if options.hierarchy is None else _read_pairs(options.hierarchy)
    _unify_spellings("class", [(annotations, 1), (edges, 0), (edges, 1)], options.match_case)

    with error_context(names_in(options)):
        if edges is None:
            hierarchy = Hierarchy.from_paths(sorted(set(annotations.iloc[:, 1])), options.separator)
        else:
            hierarchy = _hierarchy_from_edges(edges)
        if features is not None:
            features = features.set_index(features.columns[0])
        return annotated_network(links, annotations, hierarchy, features, options.min_nodes)


def _hierarchy_from_edges(edges: pd.DataFrame) -> Hierarchy:
    """Build the hierarchy from pairs with the parent first, unless the columns' names say otherwise."""
    first_name, second_name = edges.columns
    pairs = edges.to_numpy()
    if "child" in first_name.casefold() or "parent" in second_name.casefold():
        pairs = pairs[:, ::-1]
    return Hierarchy.from_edges(pairs)


def _unify_spellings(noun: str, columns: list[tuple[pd.DataFrame | None, int]], match_case: bool | None) -> None:
    """Give each node or class one spelling, in place. A column is given by its frame, if any, and its position."""
    present = [(frame, frame.columns[position]) for frame, position in columns if frame is not None]
    usual_spelling = usual_ids(noun, [frame[name] for frame, name in present], match_case)
    for frame, name in present:
        frame[name] = frame[name].map(usual_spelling)


def _read_features(file: TableFile) -> pd.DataFrame:
    """Read the nodes' names from the first column, and typed features from the others."""
    parser = file.parser()
    node_column, *feature_columns = parser.names
    with error_context(file.path.name):
        return pd.DataFrame({node_column: texts(parser[node_column]), **parser.typed(feature_columns)})


def _read_pairs(file: TableFile, weighted: bool = False) -> pd.DataFrame:
    """Read two columns of names and, if `weighted`, perhaps a third of weights.

    A row with an empty cell is dropped. If `weighted`, it is refused instead, and so is a negative weight.
    """
    parser = _settle_header(file).link_parser()
    allowed_widths = (2, 3) if weighted else (2,)
    with error_context(file.path.name):
        if len(parser.names) not in allowed_widths:
            needs = "two of names, and perhaps one of weights" if weighted else "two"
            raise InputError(f"it has the columns {', '.join(parser.names)}, and needs {needs}; `drop` the others")
        pairs = pd.DataFrame({name: texts(parser[name]) for name in parser.names[:2]})
        pairs = pairs.assign(**parser.typed(parser.names[2:], as_numbers=True))
        if not weighted:  # A blank says that a node has no class, or that a class has no parent.
            return pairs.dropna()

        is_unusable = pairs.isna().any(axis=1) | (pairs.iloc[:, 2:] < 0).any(axis=1)
        if is_unusable.any():
            raise InputError(f"row {is_unusable.idxmax()} has an empty cell or a negative weight")
        return pairs


def _settle_header(file: TableFile) -> TableFile:
    """Return the file with `header=False` if its first row is a pair of names, one of which comes again below."""
    if file.header is not None:
        return file
    with warnings.catch_warnings(action="ignore", category=ReadingNote):
        parser = file.link_parser()
    names = parser.names[:2]
    is_pair = any(texts(parser[name]).isin(names).any() for name in names)
    return file.model_copy(update={"header": False}) if is_pair else file
