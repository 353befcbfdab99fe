"""Rewrite the tables of verdicts in docs/results.md from the committed scores. `make reference` runs this."""

import re

import numpy as np
import pandas as pd

from fewlabel.core.paths import ROOT
from fewlabel.core.protocol.scores import read_scores
from fewlabel.core.protocol.significance import wilcoxon
from fewlabel.report.claims import Claim, load_claims, verdict
from fewlabel.report.evidence import gain_cell, record_cell
from fewlabel.report.formatting import p_value

PAGE = ROOT / "docs" / "results.md"
SCORES = ROOT / "results" / "reference" / "scores.csv.gz"
HEADER = "| Claim | Experiment | Wins/ties/losses | Mean gain | p | Verdict |\n|---|---|---|---|---|---|\n"
# A comment that names a group of claims, and the table under it.
MARKED_TABLE = re.compile(r"(?P<mark><!-- claims: (?P<name>\w+) -->\n)(?:\|.*\n)*")


def markdown_row(claim: Claim, scores: pd.DataFrame) -> str:
    """A claim with its evidence and verdict, as a line of a Markdown table."""
    test = wilcoxon(claim.gains(scores).to_numpy())
    if test.n == 0:
        evidence = ["not run", "", ""]
    else:
        record = f"{record_cell(test)} draws" if claim.unit == "draw" else record_cell(test)
        p = "too few" if np.isnan(test.p) else p_value(test.p)
        evidence = [record, gain_cell(test), p]

    outcome = verdict(test)
    outcome_cell = outcome if outcome == "not shown" else f"**{outcome}**"
    return "| " + " | ".join([claim.text, f"`{claim.experiment}`", *evidence, outcome_cell]) + " |\n"


def with_verdicts(page: str, scores: pd.DataFrame) -> str:
    """The text of the page, with a fresh table under each of its marks."""
    claims = load_claims()

    def fresh_table(match: re.Match[str]) -> str:
        rows = [markdown_row(claim, scores) for claim in claims[match["name"]]]
        return match["mark"] + HEADER + "".join(rows)

    return MARKED_TABLE.sub(fresh_table, page)


if __name__ == "__main__":
    updated = with_verdicts(PAGE.read_text(encoding="utf-8"), read_scores(SCORES))
    PAGE.write_text(updated, encoding="utf-8")
