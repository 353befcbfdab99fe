"""A table of the report, and how it is written as CSV and LaTeX."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fewlabel.core.protocol.significance import DECIMALS
from fewlabel.report.latex import Bold as Bold
from fewlabel.report.latex import latex_table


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
        latex = latex_table(stem.name, self.caption, self.header, self.sections)
        Path(f"{stem}.tex").write_text(latex, encoding="utf-8", newline="\n")
