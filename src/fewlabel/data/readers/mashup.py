"""Gene functions in the layout of Mashup's data, on a network that is a list of links."""

import pandas as pd
from pydantic import PositiveInt

from fewlabel.core.settings import Settings
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.core.types.table import Table
from fewlabel.data.annotations import annotated_network
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.formats.arrays import read_numbers
from fewlabel.data.links import positions
from fewlabel.data.readers.bionetdata import read_expression

TASKS = ("hmlc",)


class Annotations(Settings):
    """Lists of genes and of terms, and the `adjacency`: pairs of their positions, counted from 1."""

    genes: File
    terms: File
    adjacency: File


class Ontology(Settings):
    """The files of a hierarchy of terms.

    `map` gives each term a number, which several may share, and `links` has the numbers of a parent and a child.
    """

    map: File
    links: File


class Options(Settings):
    """The files of a network with gene functions.

    Without an `ontology`, a term is a path such as 10.01.03. Terms of under `min_genes` genes are left out.
    """

    network: File
    annotations: list[Annotations]
    ontology: Ontology | None = None
    expression: File | None = None
    min_genes: PositiveInt = 1


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """Read the network with its genes' functions. The files' genes are matched by name."""
    links = pd.DataFrame(read_numbers(options.network, object, usecols=(0, 1)))
    annotations = pd.concat([_read_annotations(files) for files in options.annotations])

    if options.ontology is None:
        hierarchy = Hierarchy.from_paths(sorted(set(annotations["term"])), ".")
    else:
        hierarchy, main_term_of = _read_ontology(options.ontology)
        annotations["term"] = annotations["term"].map(main_term_of)

    features = read_expression(options.expression) if options.expression else None
    return annotated_network(links, annotations.dropna(), hierarchy, features, options.min_genes)


def _read_ontology(files: Ontology) -> tuple[Hierarchy, dict[str, str]]:
    """Return the hierarchy, and each term's name in it. Of the terms that share a number, the first stands for all."""
    terms, numbers = read_numbers(files.map, object).T
    first_term: dict[str, str] = {}
    for term, number in zip(terms, numbers, strict=True):
        first_term.setdefault(number, term)

    edges = read_numbers(files.links, object)
    hierarchy = Hierarchy.from_edges((first_term[parent], first_term[child]) for parent, child in edges)
    return hierarchy, {term: first_term[number] for term, number in zip(terms, numbers, strict=True)}


def _read_annotations(files: Annotations) -> pd.DataFrame:
    """Return a row with the names of a `gene` and a `term` for each annotation."""
    genes = read_numbers(files.genes, object, ndmin=1, delimiter="\t")
    terms = read_numbers(files.terms, object, ndmin=1, delimiter="\t")
    gene, term = read_numbers(files.adjacency, int).T - 1
    return pd.DataFrame({"gene": genes[positions(gene, len(genes))], "term": terms[positions(term, len(terms))]})
