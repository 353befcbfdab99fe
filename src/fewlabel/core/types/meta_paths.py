"""Routes through the schema of a network with several node types."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Step(NamedTuple):
    """A link type, followed from nodes of type `start` to nodes of type `end`."""

    link: str
    start: str
    end: str


@dataclass(frozen=True)
class MetaPath:
    """A chain of steps, such as ncRNA – gene – disease."""

    steps: tuple[Step, ...]

    @property
    def types(self) -> list[str]:
        """The node type at each position."""
        return [self.steps[0].start, *(step.end for step in self.steps)]

    def reversed(self) -> "MetaPath":
        """The same route from its other end."""
        return MetaPath(tuple(Step(link, end, start) for link, start, end in self.steps[::-1]))

    def __str__(self) -> str:
        return self.steps[0].start + "".join(f" -{step.link}- {step.end}" for step in self.steps)


def find_meta_paths(steps: Sequence[Step], start: str, end: str, n: int, max_length: int) -> list[MetaPath]:
    """The `n` shortest meta-paths, and any as short as the last, so that the order of the tables decides nothing.

    A path uses a link type once: going to and fro soon joins every pair. Only a path from a type to itself may
    come back the way it went.
    """
    chosen: dict[MetaPath, None] = {}  # An ordered set.
    for length in range(1, max_length + 1):
        paths = [path for path in _paths_from(steps, start, length) if path.types[-1] == end]
        if start == end and length % 2 == 0:
            paths += [MetaPath(out.steps + out.reversed().steps) for out in _paths_from(steps, start, length // 2)]
        for path in paths:
            if path.reversed() not in chosen:
                chosen[path] = None
        if len(chosen) >= n:
            break
    return list(chosen)


def _paths_from(steps: Sequence[Step], start: str, length: int) -> Iterator[MetaPath]:
    """All meta-paths of this length from `start` that use no link type twice."""
    for step in steps:
        if step.start != start:
            continue
        if length == 1:
            yield MetaPath((step,))
            continue
        others = [other for other in steps if other.link != step.link]
        for rest in _paths_from(others, step.end, length - 1):
            yield MetaPath((step, *rest.steps))
