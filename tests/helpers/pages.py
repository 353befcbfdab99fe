"""The manual as Markdown tokens, for the tests that keep it true."""

from functools import cache

import pytest
from markdown_it import MarkdownIt

from fewlabel.core.paths import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def inline(page, *types):
    """The tokens of these types within paragraphs, headings and table cells."""
    return [child for token in tokens(page) for child in token.children or () if child.type in types]


def spans(page):
    """What stands between backticks."""
    return [token.content for token in inline(page, "code_inline")]
