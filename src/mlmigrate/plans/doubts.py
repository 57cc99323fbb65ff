"""The places where a rule could not tell, which only running the code can settle."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mlmigrate.analysis.observed import Seen
from mlmigrate.frozen import frozen
from mlmigrate.source.text import Position


class Expression(NamedTuple):
    """An expression in the original text."""

    path: str
    start: Position
    end: Position


Observations = Mapping[Expression, Sequence[Seen]]
"""This is what a run has shown expressions to hold."""

Errors = Mapping[tuple[str, int | None, int], Sequence[str]]
"""The first lines of the errors that runs have failed with, by path, cell and line."""


@frozen
class Doubt:
    rule: str
    place: Expression
    """The node that the rule was asked about."""
    unknowns: tuple[Expression, ...]
    """The values that the rule has to know."""

    def order(self) -> tuple[str, int, Position, str]:
        return self.place.path, self.place.start.cell or 0, self.place.start, self.rule
