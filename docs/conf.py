"""Sphinx's settings for `make docs`: the Markdown pages as they are, and a reference made from the docstrings."""

import inspect
import re
import shutil
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

import fewlabel

DOCS = Path(__file__).parent
# Methods of public classes that only the package itself calls.
INTERNAL = "column_encoders, encode, extend, fit_checked, is_of, n_independent_votes, rows, variants"
REFERENCE = """\
API reference
=============

Each name is imported from the package itself, as in ``from fewlabel import AutoClassifier``. The examples assume
that, ``import numpy as np`` and ``import pandas as pd``. The estimators also have scikit-learn's ``get_params`` and
``set_params``.

.. toctree::
   :glob:
   :maxdepth: 2

   *
"""

project = html_title = "fewlabel"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/**"]
exclude_patterns = [".*", "resources", "results", "site"]  # They are large, and need not be searched for pages.
myst_enable_extensions = ["html_image"]
myst_heading_anchors = 4
default_role = "py:obj"
highlight_language = "text"
html_theme = "furo"
smartquotes = html_show_copyright = html_copy_source = False

autodoc_default_options = {
    "members": True,
    "inherited-members": True,
    "member-order": "bysource",
    "exclude-members": INTERNAL,
}
autodoc_typehints = "none"
autosummary_generate = numpydoc_show_class_members = False
add_module_names = False
toc_object_entries_show_parents = "hide"


def write_reference(app: Sphinx) -> None:
    """Write a page for each folder of the source that has public names."""
    packages = defaultdict(list)
    for name, home in fewlabel.HOMES.items():
        packages[".".join(home.split(".")[: 2 if home.startswith("methods.") else 1])].append(name)
    folder = DOCS / "api"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "index.rst").write_text(REFERENCE, encoding="utf-8")
    for package, names in packages.items():
        title = package.removeprefix("methods.")
        parts = [
            f"API: {title}\n====={'=' * len(title)}",
            inspect.getdoc(import_module(f"fewlabel.{package}")) or "",
            ".. currentmodule:: fewlabel",
            "\n   ".join([".. autosummary::", ":signatures: none\n", *filter(is_callable, names)]),
            *map(entry, names),
        ]
        (folder / f"{title}.rst").write_text("\n\n".join(parts), encoding="utf-8")


def is_callable(name: str) -> bool:
    """Whether a public name is a class or a function, and no constant."""
    return callable(getattr(fewlabel, name))


def entry(name: str) -> str:
    """The directive that documents a public name."""
    value = getattr(fewlabel, name)
    if not is_callable(name):
        return f".. data:: {name}\n   :value: {value!r}"
    return f".. auto{'class' if inspect.isclass(value) else 'function'}:: {name}"


def skip_member(app: Sphinx, what: str, name: str, member: Any, skip: bool, options: Any) -> bool:
    """Leave out what other libraries define, and the fitted attributes, which a class's docstring lists."""
    module = getattr(getattr(member, "fget", member), "__module__", None) or ""
    return skip or name.endswith("_") or not module.startswith("fewlabel.")


def add_navigation(app: Sphinx, page: str, source: list[str]) -> None:
    """List the pages in the order of the README's lists and tables, and then any others."""
    if page == root_doc:
        rows = "\n".join(line for line in source[0].splitlines() if line.startswith(("- ", "|")))
        others = sorted(f"docs/{path.stem}" for path in DOCS.glob("*.md"))
        linked = re.findall(r"\]\((docs/[^)]+)\.md\)", rows)
        pages = dict.fromkeys([*linked, *others, "docs/api/index", "CONTRIBUTING", "CHANGELOG"])
        source[0] += "\n".join(["\n```{toctree}", ":hidden:", *pages, "```"])


def setup(app: Sphinx) -> None:
    """Connect the functions above."""
    app.connect("builder-inited", write_reference)
    app.connect("autodoc-skip-member", skip_member)
    app.connect("source-read", add_navigation)
