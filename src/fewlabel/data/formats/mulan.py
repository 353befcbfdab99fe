"""The XML file in which Mulan lists the labels of an ARFF file."""

from fewlabel.core.errors import InputError
from fewlabel.core.types.hierarchy import Hierarchy

MAX_BYTES = 10_000_000  # 500 for each column that a table may have


def read_label_list(xml: bytes) -> Hierarchy:
    """The labels that the file names. A label inside another is its child."""
    from xml.etree import ElementTree

    if len(xml) > MAX_BYTES:
        raise InputError(f"it is past the limit of {MAX_BYTES:,} bytes for a list of labels; name the `targets`")
    try:
        root = ElementTree.fromstring(xml)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"the list of labels is not well-formed XML ({error})") from None

    labels = root.findall(".//{*}label[@name]")
    if not labels:
        raise InputError("it names no label, as Mulan's list of labels would; name the `targets`")
    parents = {child: [label.get("name")] for label in labels for child in label}
    return Hierarchy({label.get("name"): parents.get(label, []) for label in labels})
