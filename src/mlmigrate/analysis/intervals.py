"""Notice the work whose outcome could differ at the old end of a version interval.

Everything is worked out for the new end first. Only work that met a difference on the way has to
be done again for the old end.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from mlmigrate.ranges import Range, is_before, origin_of


class IntervalWatch:
    """It follows one step at a time: the evaluation of a cell, or one call of a matcher."""

    def __init__(self) -> None:
        self.count = 0
        self.reliances = 0
        """How often work has learnt that the code is older than some release."""
        self.is_stirred = False
        """The step has noted or used something. One that has not need not be ended."""
        self._count_before_step = 0
        self._used_in_step: set[Hashable] = set()
        self._tainted_stores: set[Hashable] = set()

    def note(self) -> None:
        """Record that the step has learnt something which is not so at the old end."""
        self.count += 1
        self.is_stirred = True

    def use(self, store: Hashable) -> None:
        """Record that the step uses something in which steps keep results for each other."""
        self._used_in_step.add(store)
        self.is_stirred = True
        if store in self._tainted_stores:
            self.note()

    def end_step(self) -> bool:
        """Return whether the step met a difference."""
        has_met_one = self.count != self._count_before_step
        if has_met_one:
            self._count_before_step = self.count
            self._tainted_stores |= self._used_in_step
        self._used_in_step.clear()
        self.is_stirred = False
        return has_met_one

    def watching(self, span: Range) -> Range:
        """Return the range, made to note each question that its old end answers differently."""
        if span.earliest == span.target:
            return span
        ends = span.source, span.target, span.evidence, span.earliest
        return _WatchedRange(*ends, origin_of(span), self, _latest=span.latest)


def old_end(span: Range) -> Range:
    return Range(span.earliest, span.target, _origin=origin_of(span), _latest=span.source)


@dataclass(frozen=True, eq=False)
class _WatchedRange(Range):
    _watch: IntervalWatch = field(default_factory=IntervalWatch, repr=False)

    def __getattribute__(self, name: str) -> Any:
        if name == "source":  # there is no telling what is done with it
            self._watch.reliances += 1
            if self.earliest != vars(self)["source"]:
                self._watch.note()
        return super().__getattribute__(name)

    def starts_before(self, version: str) -> bool:
        answer = is_before(vars(self)["source"], version)
        if answer:
            self._watch.reliances += 1
        if answer != is_before(self.earliest, version):
            self._watch.note()
        return answer
