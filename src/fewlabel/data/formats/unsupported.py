"""Formats that look like text but hold no table. Each of their lines would pass for a row."""

import re

from fewlabel.core.errors import InputError

_AS_RIS = "export the references as RIS"
_AS_SDF = "save the molecules as an SD file or as SMILES"
_AS_CSV = "save the table as CSV"
# The name of each format, how its text opens, and what to do instead.
_FORMATS = (
    ("BibTeX", r"(?:\s*+%.*+)*+\s*+@[A-Za-z]+\s*+\{", _AS_RIS),
    ("PubMed's format", r"PMID- \d", _AS_RIS),
    ("Web of Science's plain text", r"FN .*+\s++VR \d", _AS_RIS),
    ("EndNote's tagged format", r"%0 [A-Z]", _AS_RIS),
    ("MOL2", r"(?:\s*+#.*+)*+\s*+@<TRIPOS>", _AS_SDF),
    ("a file of reactions", r"\$(?:RXN|RDFILE)\b", "give the reactants and the products columns of SMILES"),
    ("FASTA", r">\S.*+\s++[A-Za-z*-]{10,}\s", _AS_CSV),
    ("XML or HTML", r"<(?i:\?xml\s|!doctype\s|html[\s>])", _AS_CSV),
    ("PDF", r"%PDF-\d", _AS_CSV),
)


def refuse_unsupported(text: str) -> None:
    """Raise an `InputError` that names the format, if the text opens as one of these does."""
    for name, opening, remedy in _FORMATS:
        if re.match(rf"\s*+{opening}", text):
            raise InputError(f"it is {name}, which cannot be read; {remedy}")
