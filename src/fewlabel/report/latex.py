"""A table as LaTeX that compiles in one column or two, at its natural size.

`longtable` fails in two columns, and scaling makes type of any size. So a table that is too long or too wide for a page
is cut into floats that share its number.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

ESCAPES = str.maketrans({
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": "$|$", "[": "{[}",
    "*": "{*}", "<": "$<$", ">": "$>$", "≤": r"$\le$", "≥": r"$\ge$", "±": r"$\pm$", "−": "$-$", "–": "--",
    "×": r"$\times$", "↑": r"$\uparrow$", "↓": r"$\downarrow$", "²": "$^2$",
    "α": r"$\alpha$", "β": r"$\beta$", "ε": r"$\varepsilon$", "ρ": r"$\rho$",
})  # fmt: skip
# In points, for 7-point type on the narrowest page of the standard classes.
PAGE_WIDTH, COLUMN_GAP = 345, 6
WRAP_AT = (110, 80, 60, 45)  # The widths of a column of text to try, before a table is cut.
PAGE_LINES = 44
_CHARACTER_WIDTHS = {
    " .,:;ijlI": 2.7, "()ft-": 3.2, "0123456789/acersz": 4.0, "+−±<>=↑↓ABCDEFGHJKLNOPQRSTUVXYZ": 6.2, "mwMW%@": 7.6,
}  # fmt: skip
_WIDTHS = {character: width for characters, width in _CHARACTER_WIDTHS.items() for character in characters}
Sections = list[tuple[str, list[list[str]]]]


class Bold(str):
    """A cell that is set in bold."""


@dataclass(frozen=True)
class _Column:
    index: int
    width: float
    wraps: bool

    @property
    def format(self) -> str:
        side = "left" if self.index else "right"
        return rf">{{\ragged{side}\arraybackslash}}p{{{self.width:.0f}pt}}" if self.wraps else "lr"[self.index > 0]


def latex_table(label: str, caption: str, header: list[str], sections: Sections) -> str:
    """The floats. The first has the caption and the label `tab:<label>`."""
    rows = [row for _, own in sections for row in own]
    layouts = [
        list(_side_by_side([_column(k, title, [row[k] for row in rows], most) for k, title in enumerate(header)]))
        for most in WRAP_AT
    ]
    lines = [r"% \usepackage{array,booktabs}"]
    title = rf"\caption{{{caption.translate(ESCAPES)}}}\label{{tab:{re.sub(r'[^A-Za-z0-9_.-]', '-', label)}}}"
    for shown in next((layout for layout in layouts if len(layout) == 1), layouts[0]):
        width = sum(column.width + COLUMN_GAP for column in shown) - COLUMN_GAP
        for page in _pages(sections, shown):
            lines += [
                r"\begin{table*}[tp]",
                r"\centering",
                title,
                r"\smallskip\fontsize{7}{8.4}\selectfont\tabcolsep=3pt",
            ]
            lines += [rf"\begin{{tabular}}{{@{{}}{''.join(column.format for column in shown)}@{{}}}}", r"\toprule"]
            lines.append(_row(header, shown))
            for heading, own in page:
                lines.append(r"\midrule")
                if heading:
                    box = (
                        "l"
                        if _width(heading) < width
                        else rf">{{\raggedright\arraybackslash}}p{{{max(width, PAGE_WIDTH / 2):.0f}pt}}"
                    )
                    text = rf"\itshape {heading.translate(ESCAPES)}"
                    lines.append(rf"\multicolumn{{{len(shown)}}}{{@{{}}{box}@{{}}}}{{{text}}} \\")
                lines += (_row(row, shown) for row in own)
            lines += [r"\bottomrule", r"\end{tabular}", r"\end{table*}"]
            title = r"\addtocounter{table}{-1}\caption[]{Continued.}"
    return "\n".join([*lines, ""])


def _width(text: str) -> float:
    """About how wide it is set, erring on the wide side."""
    return sum(_WIDTHS.get(character, 4.5) for character in text) * (1.12 if isinstance(text, Bold) else 1)


def _column(index: int, title: str, cells: list[str], most: float) -> _Column:
    """A long title wraps over short cells, and so does long text. Numbers never do."""
    longest_word = max(_width(word) for text in {title, *cells} for word in re.split("(?<=[_-])| ", text))
    widest = max(map(_width, cells), default=0)
    has_words = any(re.search("[A-Za-z]{3}", cell) for cell in cells)
    width = max(min(widest, most) if has_words else widest, longest_word) + 1
    return _Column(index, width, max(map(_width, [title, *cells])) > width)


def _side_by_side(columns: list[_Column]) -> Iterator[list[_Column]]:
    """As many columns as fit the page, each time after the first column."""
    first, *others = columns
    shown = [first]
    for column in others:
        if sum(own.width + COLUMN_GAP for own in shown) + column.width > PAGE_WIDTH:
            yield shown
            shown = [first]
        shown.append(column)
    yield shown


def _pages(sections: Sections, shown: list[_Column]) -> Iterator[Sections]:
    """A section that a page cuts repeats its heading."""
    page: Sections = []
    used = 0.0
    for heading, rows in sections:
        for k, row in enumerate(rows):
            lines = max(1 + 1.3 * _width(row[own.index]) // own.width if own.wraps else 1 for own in shown)
            if used + lines > PAGE_LINES:
                yield page
                page, used = [], 0
            if k == 0 or not page:
                page.append((heading, []))
                used += 1.7
            page[-1][1].append(row)
            used += lines
    yield page


def _row(cells: list[str], shown: list[_Column]) -> str:
    return " & ".join(_cell(cells[column.index], column.wraps) for column in shown) + r" \\"


def _cell(cell: str, wraps: bool) -> str:
    text = cell.translate(ESCAPES).replace("_", r"_\allowbreak " if wraps else "_")
    return rf"\textbf{{{text}}}" if isinstance(cell, Bold) else text
