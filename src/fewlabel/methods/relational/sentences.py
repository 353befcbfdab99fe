"""A feature in words, such as "mean age of the users of its ratings"."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from fewlabel.core.identifiers import ID_ENDING
from fewlabel.core.types.schema import ForeignKey
from fewlabel.methods.relational.features import Feature
from fewlabel.methods.relational.paths import Hop, Path, count_steps

WORDS = {
    "count": "number of",
    "distinct": "number of distinct",
    "mode": "commonest",
    "sum": "total",
    "mean": "mean",
    "min": "lowest",
    "max": "highest",
}


class Phrasing:
    """Names hops by their tables, and by their columns where several `keys` join the same two tables."""

    def __init__(self, keys: Iterable[ForeignKey]) -> None:
        self.n_ways = Counter(ends for key in keys for ends in ((key.table, key.parent), (key.parent, key.table)))

    def __call__(self, feature: Feature, owner: str = "its") -> str:
        """The feature as a phrase about an example."""
        path, aggregates = feature.path, feature.aggregates
        if not aggregates:
            return f"{feature.column} of {self._rows(path, owner)}" if path else str(feature.column)
        if len(aggregates) > 1 and not feature.is_flat:
            cut = next(at for at in range(len(path)) if count_steps(path[: at + 1]) == 2)
            inner = self(replace(feature, path=path[cut:], aggregates=aggregates[1:]), "their")
            outer = WORDS[aggregates[0]] + (" values" if aggregates[0] == "distinct" else "")
            return f"{outer}, over {self._rows(path[:cut], owner)}, of the {inner}"
        word = WORDS[aggregates[0]]
        if feature.column is None:
            return f"{word} {self._rows(path, owner).removeprefix('the ')}"
        if feature.value is not None:
            step = max(at for at, hop in enumerate(path) if hop.many) + 1
            whose = "".join(f"{_role(hop)}'s " for hop in path[step:])
            rows = self._rows(path[:step], owner).removeprefix("the ")
            return f"{word} {rows} whose {whose}{feature.column} is {feature.value}"
        values = " values" if aggregates[0] == "distinct" else ""
        return f"{word} {feature.column}{values} of {self._rows(path, owner)}"

    def _rows(self, path: Path, owner: str) -> str:
        """Such as "its director's films" or "the users of its ratings"."""
        phrase = f"{owner} {self._name(path[0], is_single=True)}"
        for at, hop in enumerate(path[1:], start=1):
            if count_steps(path[:at]):
                phrase = f"the {self._name(hop, is_single=False)} of {phrase}"
            else:
                phrase += f"'s {self._name(hop, is_single=True)}"
        return phrase

    def _name(self, hop: Hop, is_single: bool) -> str:
        if not hop.down and (is_single or hop.start == hop.end):
            return _role(hop)
        return f"{hop.end} (by {', '.join(hop.key.columns)})" if self.n_ways[hop.start, hop.end] > 1 else hop.end


def _role(hop: Hop) -> str:
    """What a look-up finds: `director` for the column `director_id`."""
    return hop.end if hop.down or len(hop.key.columns) > 1 else ID_ENDING.sub("", hop.key.columns[0]) or hop.end
