"""A feature in words, such as "mean age of the users of its ratings"."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from fewlabel.core.identifiers import ID_ENDING
from fewlabel.core.types.schema import ForeignKey
from fewlabel.methods.relational.features import Feature
from fewlabel.methods.relational.paths import Hop, Path, count_steps

AGGREGATE_WORDS = {
    "count": "number of",
    "distinct": "number of distinct",
    "mode": "commonest",
    "sum": "total",
    "mean": "mean",
    "min": "lowest",
    "max": "highest",
}


class FeatureNamer:
    """Puts features into words. A hop is named by its table, and by its columns too if several `keys` join the two."""

    def __init__(self, keys: Iterable[ForeignKey]) -> None:
        self.n_keys_between: Counter[tuple[str, str]] = Counter()
        for key in keys:
            self.n_keys_between[key.table, key.parent] += 1
            self.n_keys_between[key.parent, key.table] += 1

    def __call__(self, feature: Feature, possessive: str = "its") -> str:
        """The feature as a phrase about an example."""
        path = feature.path
        if not path:
            return str(feature.column)
        if not feature.aggregates:
            return f"{feature.column} of {self._rows(path, possessive)}"

        word = AGGREGATE_WORDS[feature.aggregates[0]]
        values = " values" if feature.aggregates[0] == "distinct" else ""
        step_positions = [position for position, hop in enumerate(path) if hop.many]

        # "mean, over its ratings, of the number of their …"
        if len(feature.aggregates) > 1 and not feature.is_flat:
            second_step = step_positions[1]
            inner = replace(feature, path=path[second_step:], aggregates=feature.aggregates[1:])
            return f"{word}{values}, over {self._rows(path[:second_step], possessive)}, of the {self(inner, 'their')}"

        # "number of its ratings"
        if feature.column is None:
            return f"{word} {self._rows(path, possessive).removeprefix('the ')}"

        # "number of its ratings whose user's job is …"
        if feature.value is not None:
            after_last_step = step_positions[-1] + 1
            rows = self._rows(path[:after_last_step], possessive).removeprefix("the ")
            lookups = "".join(f"{_role(hop)}'s " for hop in path[after_last_step:])
            return f"{word} {rows} whose {lookups}{feature.column} is {feature.value}"

        return f"{word} {feature.column}{values} of {self._rows(path, possessive)}"

    def _rows(self, path: Path, possessive: str) -> str:
        """A phrase for the rows at a path's end, such as "its director's films" or "the users of its ratings"."""
        phrase = f"{possessive} {self._hop_name(path[0], from_one_row=True)}"
        for position, hop in enumerate(path[1:], start=1):
            if count_steps(path[:position]) > 0:
                phrase = f"the {self._hop_name(hop, from_one_row=False)} of {phrase}"
            else:
                phrase += f"'s {self._hop_name(hop, from_one_row=True)}"
        return phrase

    def _hop_name(self, hop: Hop, from_one_row: bool) -> str:
        """A noun for what a hop finds: its role for a look-up from one row, and otherwise its table."""
        if not hop.down and (from_one_row or hop.start == hop.end):
            return _role(hop)
        if self.n_keys_between[hop.start, hop.end] > 1:
            return f"{hop.end} (by {', '.join(hop.key.columns)})"
        return hop.end


def _role(hop: Hop) -> str:
    """A noun for what a look-up finds: `director` for the column `director_id`, or else the table's name."""
    if hop.down or len(hop.key.columns) > 1:
        return hop.end
    role = ID_ENDING.sub("", hop.key.columns[0])
    return role if role else hop.end
