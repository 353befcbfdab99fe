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
    """`map` gives each term a number, which several may share, and `links` has the numbers of a parent and a child."""

    map: File
    links: File


class Options(Settings):
    """Without an `ontology`, a term is a path such as 10.01.03. Terms of under `min_genes` genes are left out."""

    network: File
    annotations: list[Annotations]
    ontology: Ontology | None = None
    expression: File | None = None
    min_genes: PositiveInt = 1


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """Genes are matched by name."""
    links = pd.DataFrame(read_numbers(options.network, object, usecols=(0, 1)))
    annotations = pd.concat(map(_read_annotations, options.annotations))
    if options.ontology is None:
        hierarchy = Hierarchy.from_paths(sorted(set(annotations["term"])), ".")
    else:
        terms, numbers = read_numbers(options.ontology.map, object).T
        name_of = dict(zip(numbers[::-1], terms[::-1], strict=True))
        edges = read_numbers(options.ontology.links, object)
        hierarchy = Hierarchy.from_edges((name_of[parent], name_of[child]) for parent, child in edges)
        annotations["term"] = annotations["term"].map(dict(zip(terms, numbers, strict=True))).map(name_of)
    features = read_expression(options.expression) if options.expression else None
    return annotated_network(links, annotations.dropna(), hierarchy, features, options.min_genes)


def _read_annotations(files: Annotations) -> pd.DataFrame:
    genes, terms = (read_numbers(file, object, ndmin=1, delimiter="\t") for file in (files.genes, files.terms))
    gene, term = read_numbers(files.adjacency, int).T - 1
    return pd.DataFrame({"gene": genes[positions(gene, len(genes))], "term": terms[positions(term, len(terms))]})
