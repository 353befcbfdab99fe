"""The lectures' claims, judged from a study's scores by one rule.

`python -m fewlabel.report.claims` rewrites the tables of docs/results.md from the committed scores.
"""

import re
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import yaml

from fewlabel.core.paths import CONFIG, ROOT
from fewlabel.core.protocol.metrics import lower_is_better
from fewlabel.core.protocol.scores import CONSTANT, OK, read_scores
from fewlabel.core.protocol.significance import ALPHA, PairedTest, wilcoxon
from fewlabel.core.settings import Settings
from fewlabel.report.formatting import p_value
from fewlabel.report.pairs import gain_cell, record_cell
from fewlabel.report.results import labels_of

PAGE, SCORES = ROOT / "docs" / "results.md", ROOT / "results" / "reference" / "scores.csv.gz"
Verdict = Literal["holds", "contradicted", "not shown"]

_TABLE = re.compile(r"(<!-- claims: (\w+) -->\n)(?:\|.*\n)*")


class Claim(Settings):
    """That the `methods`, on average, score better than the best of those that they are `against`, or than 0."""

    text: str
    experiment: str
    methods: list[str]
    against: list[str]
    # The scores that count: a value, or a list of them, for some columns.
    where: dict[str, Any]
    # If given, the claim is that the gain is larger than it is with these values in place of those.
    more_than_at: dict[str, Any] | None = None
    # A claim on one named dataset or scene counts its draws.
    unit: Literal["dataset", "draw"] = "dataset"

    def gains(self, scores: pd.DataFrame) -> pd.Series:
        """One mean gain a unit; none if the scores lack a method."""
        scores = scores[(scores["experiment"] == self.experiment) & (scores["status"] == OK)]
        gains = self._gains(scores, self.where)
        return gains if self.more_than_at is None else gains - self._gains(scores, self.where | self.more_than_at)

    def _gains(self, scores: pd.DataFrame, where: dict[str, Any]) -> pd.Series:
        for column, wanted in where.items():
            scores = scores[scores[column].isin(np.atleast_1d(wanted))]
        labels = scores["method"] if "variant" in where else labels_of(scores)
        if not {*self.methods, *self.against} <= set(labels):
            return pd.Series(dtype=float)
        signs = np.where(scores["metric"].map(lower_is_better), -1, 1)
        by_split = scores.assign(label=labels, value=signs * scores["value"]).pivot(
            index=["rows_of", "dataset", "n_labeled", "repeat"], columns="label", values="value"
        )
        # To beat another method is nothing without beating the constant, where the study has one.
        rivals = [*self.against, *by_split.columns.intersection([CONSTANT] if self.against else [])]
        paired = by_split[rivals].assign(own=by_split[self.methods].mean(axis=1)).dropna()
        means = paired.groupby("repeat" if self.unit == "draw" else "rows_of").mean()
        return means["own"] - (means[rivals].max(axis=1) if rivals else 0)


def verdict(test: PairedTest) -> Verdict:
    """The one rule. Neither a lead that may be chance nor the lack of a difference shows anything."""
    if not test.p < ALPHA:
        return "not shown"
    return "holds" if test.effect > 0 else "contradicted"


def load_claims(path: Path = CONFIG / "published" / "claims.yaml") -> dict[str, list[Claim]]:
    """The claims of each table."""
    tables = yaml.safe_load(path.read_text(encoding="utf-8"))
    return {name: [Claim.model_validate(claim) for claim in claims] for name, claims in tables.items()}


def markdown_table(claims: list[Claim], scores: pd.DataFrame) -> str:
    """Each claim with its evidence and verdict."""
    lines = ["| Claim | Experiment | Wins/ties/losses | Mean gain | p | Verdict |", "|---|---|---|---|---|---|"]
    for claim in claims:
        test = wilcoxon(claim.gains(scores).to_numpy())
        p = "too few" if np.isnan(test.p) else p_value(test.p)
        record = record_cell(test) + " draws" * (claim.unit == "draw")
        evidence = [record, gain_cell(test), p] if test.n else ["not run", "", ""]
        judged = verdict(test) if verdict(test) == "not shown" else f"**{verdict(test)}**"
        lines.append("| " + " | ".join([claim.text, f"`{claim.experiment}`", *evidence, judged]) + " |")
    return "\n".join(lines) + "\n"


def with_verdicts(page: str, scores: pd.DataFrame) -> str:
    """The page, with a fresh table under each of its marks."""
    claims = load_claims()
    return _TABLE.sub(lambda found: found[1] + markdown_table(claims[found[2]], scores), page)


if __name__ == "__main__":
    PAGE.write_text(with_verdicts(PAGE.read_text(encoding="utf-8"), read_scores(SCORES)), encoding="utf-8")
