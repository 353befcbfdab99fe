"""A table as LaTeX that compiles in one column or two, at its natural size.

`longtable` fails in two columns, and scaling makes type of any size. So a table that is too long or too wide for a page
is cut into floats that share its number.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

# A part of a table: its heading, which may be empty, and its rows of cells.
Section: TypeAlias = tuple[str, list[list[str]]]

ESCAPES = str.maketrans({
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": "$|$", "[": "{[}",
    "*": "{*}", "<": "$<$", ">": "$>$", "≤": r"$\le$", "≥": r"$\ge$", "±": r"$\pm$", "−": "$-$", "–": "--",
    "×": r"$\times$", "↑": r"$\uparrow$", "↓": r"$\downarrow$", "²": "$^2$",
    "α": r"$\alpha$", "β": r"$\beta$", "ε": r"$\varepsilon$", "ρ": r"$\rho$",
})  # fmt: skip

# Widths are in points, for 7-point type on the narrowest page of the standard classes.
PAGE_WIDTH = 345
COLUMN_GAP = 6
# The widths at which a column of text may wrap. Each is tried in turn before a table is cut.
WRAP_WIDTHS = (110, 80, 60, 45)
_WIDTH_OF_GROUP = {
    " .,:;ijlI": 2.7,
    "()ft-": 3.2,
    "0123456789/acersz": 4.0,
    "+−±<>=↑↓ABCDEFGHJKLNOPQRSTUVXYZ": 6.2,
    "mwMW%@": 7.6,
}
_CHARACTER_WIDTHS = {character: width for group, width in _WIDTH_OF_GROUP.items() for character in group}
_OTHER_CHARACTER_WIDTH = 4.5
_BOLD_WIDENING = 1.12

# Heights are in lines.
PAGE_LINES = 44
_HEADING_LINES = 1.7
# Wrapped text takes more room than its width, since a line breaks between words.
_WRAPPING_SLACK = 1.3


class Bold(str):
    """A cell that is set in bold."""


@dataclass(frozen=True)
class _ColumnLayout:
    """How wide the column at `index` is set, and whether its text wraps."""

    index: int
    width: float
    wraps: bool

    @property
    def specifier(self) -> str:
        """The column's part of the argument of `tabular`. The first column is flush left, and the others right."""
        is_first = self.index == 0
        if not self.wraps:
            return "l" if is_first else "r"
        ragged_side = "right" if is_first else "left"
        return rf">{{\ragged{ragged_side}\arraybackslash}}p{{{self.width:.0f}pt}}"

    def n_lines(self, cell: str) -> float:
        """About how many lines a cell takes in this column."""
        return 1 + _WRAPPING_SLACK * _text_width(cell) // self.width if self.wraps else 1


def latex_table(label: str, caption: str, header: list[str], sections: list[Section]) -> str:
    """A table as one or more LaTeX floats. The first has the caption and the label `tab:<label>`."""
    safe_label = re.sub(r"[^A-Za-z0-9_.-]", "-", label)
    caption_line = rf"\caption{{{caption.translate(ESCAPES)}}}\label{{tab:{safe_label}}}"

    lines = [r"% \usepackage{array,booktabs}"]
    for columns in _column_groups(header, sections):
        for page in _cut_into_pages(sections, columns):
            lines += _float_lines(caption_line, header, page, columns)
            caption_line = r"\addtocounter{table}{-1}\caption[]{Continued.}"
    return "\n".join(lines) + "\n"


def _column_groups(header: list[str], sections: list[Section]) -> list[list[_ColumnLayout]]:
    """The columns in groups that each fit the page's width: one group if wrapping allows it, and else several."""
    rows = [row for _, section_rows in sections for row in section_rows]
    attempts = []
    for wrap_width in WRAP_WIDTHS:
        columns = [
            _lay_out_column(index, title, [row[index] for row in rows], wrap_width)
            for index, title in enumerate(header)
        ]
        groups = list(_cut_to_page_width(columns))
        if len(groups) == 1:
            return groups
        attempts.append(groups)
    return attempts[0]


def _text_width(text: str) -> float:
    """About how wide a text is set, erring on the wide side."""
    width = sum(_CHARACTER_WIDTHS.get(character, _OTHER_CHARACTER_WIDTH) for character in text)
    return width * _BOLD_WIDENING if isinstance(text, Bold) else width


def _lay_out_column(index: int, title: str, cells: list[str], wrap_width: float) -> _ColumnLayout:
    """The width of a column. A long title wraps over short cells, and so does long text, but numbers never do."""
    widest_cell = max(map(_text_width, cells), default=0)
    has_words = any(re.search("[A-Za-z]{3}", cell) for cell in cells)
    cell_width = min(widest_cell, wrap_width) if has_words else widest_cell

    # A line may break at a space, and after an underscore or a hyphen.
    words = [word for text in {title, *cells} for word in re.split("(?<=[_-])| ", text)]
    width = max(cell_width, *map(_text_width, words)) + 1
    return _ColumnLayout(index, width, wraps=max(widest_cell, _text_width(title)) > width)


def _cut_to_page_width(columns: list[_ColumnLayout]) -> Iterator[list[_ColumnLayout]]:
    """Groups of as many columns as fit the page. Each group starts with the first column, which names the rows."""
    first, *others = columns
    group = [first]
    for column in others:
        if _width_with_gaps(group) + column.width > PAGE_WIDTH:
            yield group
            group = [first]
        group.append(column)
    yield group


def _width_with_gaps(columns: list[_ColumnLayout]) -> float:
    """The width of some columns, each with the gap that follows it."""
    return sum(column.width + COLUMN_GAP for column in columns)


def _cut_into_pages(sections: list[Section], columns: list[_ColumnLayout]) -> Iterator[list[Section]]:
    """The sections of each page. A section that goes on over a page's end repeats its heading."""
    page: list[Section] = []
    lines_used = 0.0
    for heading, rows in sections:
        for position, row in enumerate(rows):
            n_lines = max(column.n_lines(row[column.index]) for column in columns)
            if lines_used + n_lines > PAGE_LINES:
                yield page
                page = []
                lines_used = 0

            if position == 0 or not page:
                page.append((heading, []))
                lines_used += _HEADING_LINES
            _, rows_on_page = page[-1]
            rows_on_page.append(row)
            lines_used += n_lines
    yield page


def _float_lines(caption_line: str, header: list[str], page: list[Section], columns: list[_ColumnLayout]) -> list[str]:
    """The LaTeX of one float, which shows some `columns` of the sections of one `page`."""
    specifiers = "".join(column.specifier for column in columns)
    lines = [
        r"\begin{table*}[tp]",
        r"\centering",
        caption_line,
        r"\smallskip\fontsize{7}{8.4}\selectfont\tabcolsep=3pt",
        rf"\begin{{tabular}}{{@{{}}{specifiers}@{{}}}}",
        r"\toprule",
        _row_line(header, columns),
    ]

    for heading, rows in page:
        lines.append(r"\midrule")
        if heading:
            lines.append(_heading_line(heading, columns))
        lines += [_row_line(row, columns) for row in rows]
    return [*lines, r"\bottomrule", r"\end{tabular}", r"\end{table*}"]


def _heading_line(heading: str, columns: list[_ColumnLayout]) -> str:
    """A section's heading across all columns. It wraps if it is wider than they are."""
    table_width = _width_with_gaps(columns) - COLUMN_GAP
    if _text_width(heading) < table_width:
        specifier = "l"
    else:
        specifier = _ColumnLayout(0, max(table_width, PAGE_WIDTH / 2), wraps=True).specifier
    return rf"\multicolumn{{{len(columns)}}}{{@{{}}{specifier}@{{}}}}{{\itshape {heading.translate(ESCAPES)}}} \\"


def _row_line(cells: list[str], columns: list[_ColumnLayout]) -> str:
    return " & ".join(_cell_text(cells[column.index], column.wraps) for column in columns) + r" \\"


def _cell_text(cell: str, wraps: bool) -> str:
    """A cell with its special characters escaped. If it `wraps`, it may break after an underscore."""
    text = cell.translate(ESCAPES)
    if wraps:
        text = text.replace("_", r"_\allowbreak ")
    return rf"\textbf{{{text}}}" if isinstance(cell, Bold) else text
