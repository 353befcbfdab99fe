"""A table of the report, and how it is written as CSV and LaTeX."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fewlabel.core.protocol.significance import DECIMALS

LATEX = str.maketrans({
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": "$|$", "[": "{[}",
    "<": "$<$", ">": "$>$", "≤": r"$\le$", "≥": r"$\ge$", "±": r"$\pm$", "−": "$-$", "–": "--", "×": r"$\times$",
    "↑": r"$\uparrow$", "↓": r"$\downarrow$", "α": r"$\alpha$", "β": r"$\beta$", "ε": r"$\varepsilon$",
})  # fmt: skip
LONG = 50  # Rows from which a table may break across pages.


class Bold(str):
    """A cell that is set in bold."""


@dataclass(frozen=True)
class Table:
    """`data` holds the numbers, for the CSV file. `header` and `sections` hold the text that readers see.

    A section is a heading, which may be empty, and its rows. A `folded` table starts closed on the page.
    """

    name: str
    caption: str
    data: pd.DataFrame
    header: list[str]
    sections: list[tuple[str, list[list[str]]]]
    folded: bool = False

    @property
    def title(self) -> str:
        """The caption up to its first colon or full stop."""
        return re.split(r"[:.](?: |$)", self.caption)[0]

    def save(self, stem: Path) -> None:
        """Write `<stem>.csv` and `<stem>.tex`. Numbers are rounded, so that every machine writes the same bytes."""
        numbers = self.data.select_dtypes("float").round(DECIMALS) + 0.0  # Adding zero drops the sign of −0.
        self.data.assign(**numbers).to_csv(f"{stem}.csv", index=False, float_format="%.6g", lineterminator="\n")
        Path(f"{stem}.tex").write_text(self.latex(), encoding="utf-8", newline="\n")

    def latex(self) -> str:
        """Needs the packages booktabs, adjustbox and longtable."""
        body = []
        for heading, rows in self.sections:
            body.append(r"\midrule")
            if heading:
                body.append(rf"\multicolumn{{{len(self.header)}}}{{l}}{{\textit{{{heading.translate(LATEX)}}}}} \\")
            body += map(_latex_row, rows)
        columns = "l" + "r" * (len(self.header) - 1)
        caption = rf"\caption{{{self.caption.translate(LATEX)}}}"
        head = [r"\toprule", _latex_row(self.header)]
        if len(body) >= LONG:
            opening = [r"{\footnotesize", rf"\begin{{longtable}}{{{columns}}}", rf"{caption} \\"]
            opening += [*head, r"\endfirsthead", *head, r"\midrule", r"\endhead"]
            closing = [r"\end{longtable}}"]
        else:
            opening = [r"\begin{table}", r"\centering\small", caption, r"\begin{adjustbox}{max width=\linewidth}"]
            opening += [rf"\begin{{tabular}}{{{columns}}}", *head]
            closing = [r"\end{tabular}", r"\end{adjustbox}", r"\end{table}"]
        return "\n".join(
            [r"% \usepackage{adjustbox,booktabs,longtable}", *opening, *body, r"\bottomrule", *closing, ""]
        )


def _latex_row(cells: list[str]) -> str:
    texts = (
        rf"\textbf{{{cell.translate(LATEX)}}}" if isinstance(cell, Bold) else cell.translate(LATEX) for cell in cells
    )
    return " & ".join(texts) + r" \\"
