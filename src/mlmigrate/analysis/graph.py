"""Cells of facts, the edges along which values are copied, and the worklist that fills them."""

from __future__ import annotations

import ast
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from mlmigrate.analysis.intervals import IntervalWatch
from mlmigrate.analysis.merging import FactSet, Merger, without
from mlmigrate.analysis.observed import Seen
from mlmigrate.analysis.summary import Summary
from mlmigrate.analysis.terms import HeapSlot, Term, TermId, Unmodelled
from mlmigrate.analysis.values import Container, Fact, Value

_NO_TERM = Unmodelled()


class Slot(Enum):
    """The parts of a container besides its items at constant keys."""

    UNKEYED = "items stored under a key that varies"
    ALL = "every item"
    KEYS = "a dict's keys"

    __hash__ = object.__hash__  # Enum's own is Python code, and these are in many keys


_WHOLES = (Slot.ALL, Slot.KEYS)


@dataclass(eq=False)
class Group:
    """Files that imports connect."""

    libraries: set[str] = field(default_factory=set)


@dataclass(eq=False)
class Unit:
    """A summarised file."""

    location: Path
    summary: Summary
    group: Group
    search_paths: list[str]
    cells: list[Cell] = field(default_factory=list)
    exported: set[str] = field(default_factory=set)
    """The names that other files take from this one."""
    seen: dict[ast.AST, Sequence[Seen]] = field(default_factory=dict)
    """This is what a run has shown its expressions to hold."""
    errors: dict[int, Sequence[str]] = field(default_factory=dict)
    """This is what runs have failed with, by line."""


class Cell:
    """The value of a term, or of a field or item on the heap."""

    __slots__ = (
        "creates",
        "facts",
        "is_outdated",
        "is_queued",
        "is_starved",
        "readers",
        "sinks",
        "sources",
        "term",
        "unit",
    )

    def __init__(self, unit: Unit, term: Term) -> None:
        self.unit = unit
        self.term = term
        self.facts: FactSet = ()
        # Dicts serve as ordered sets, which keeps the result the same from run to run.
        self.sources: list[Cell] | None = None
        self.sinks: dict[Cell, bool] | None = None
        """This is where the object goes, and whether its facts go there unfiltered."""
        self.readers: dict[Cell, FactSet | None] | None = None
        """Those to evaluate again when it grows, with the facts seen by any that follow it."""
        self.creates = False
        """Objects come into being here, and do not merely pass through."""
        self.is_queued = False
        self.is_outdated = True
        """Its next evaluation cannot build on the last."""
        self.is_starved = False
        """When it was last evaluated, something that it read was still empty."""


@dataclass
class Effects:
    """What the evaluation of a cell would do to the graph."""

    facts: FactSet = ()
    """It would give the cell these, with what the cell's sources hold."""
    elsewhere: set[tuple[Cell, Cell | Fact]] = field(default_factory=set)
    """It would give each of these cells a source or a fact."""


class Graph:
    def __init__(self, watch: IntervalWatch) -> None:
        self.watch = watch
        self.differing: Mapping[Cell, FactSet] = {}
        """These cells hold these other facts at the old end of the version intervals."""
        self.rehearsal: Effects | None = None
        self.refine: Callable[[Cell, Iterable[Fact], bool], Iterable[Fact]] | None = None
        """After a run, this sharpens the facts that a cell gets by what was seen there."""
        self.current: Cell
        self._starts_over = True
        self._evaluated: Cell | None = None
        self._made: list[Fact] = []
        """This is what the cell under evaluation has made so far.

        It is cheaper to spread all at once.
        """
        self.merger = Merger()
        self._queue: deque[Cell] = deque()
        self._slots: dict[tuple[Hashable, Hashable], Cell] = {}

    def schedule(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            cell.is_outdated = True
            if not cell.is_queued:
                cell.is_queued = True
                self._queue.append(cell)

    def work(self) -> Iterator[Cell]:
        """Make each scheduled cell the current one in turn, until none is left."""
        queue, made = self._queue, self._made
        while queue:
            self.current = cell = queue.popleft()
            self._starts_over = cell.is_outdated
            cell.is_queued = cell.is_outdated = False
            if self._starts_over:
                cell.is_starved = False
            self._evaluated = cell
            yield cell
            self._evaluated = None
            if made:
                self.create(cell, made)
                made.clear()

    def rehearse(self, cell: Cell, evaluate: Callable[[Cell], None]) -> Effects:
        """Evaluate a cell of the solved graph, but only record what that would do."""
        self.rehearsal = effects = Effects()
        self.current = self._evaluated = cell
        self._starts_over = True
        evaluate(cell)
        for source in cell.sources or ():
            if source.sinks and source.sinks[cell]:
                self._made += source.facts
        effects.facts = self.merger.set_of(self._made)
        self.rehearsal = self._evaluated = None
        self._made.clear()
        return effects

    def read(self, cell: Cell) -> Value:
        """Return a cell's value. The current cell is evaluated again whenever that grows."""
        self.has_facts(cell)
        return self.value(cell)

    def has_facts(self, cell: Cell) -> bool:
        """Read a cell only to learn whether it holds anything yet."""
        if cell.readers is None:
            cell.readers = {}
        cell.readers[self.current] = None
        if cell.facts:
            return True
        self.current.is_starved = True
        return False

    def value(self, cell: Cell) -> Value:
        """Return a cell's value as it is now. Rules learn all facts through this."""
        if cell in self.differing:
            self.watch.note()
        return Value(cell.facts)

    def operand(self, cell: Cell, operand: TermId) -> Value:
        """Read one of the operands of the cell's term."""
        return self.read(cell.unit.cells[operand])

    def follow(self, cell: Cell) -> tuple[FactSet, FactSet]:
        """Read a cell whose facts are dealt with one at a time. Return all, and the new ones.

        If nothing but followed cells has grown since the current cell was last evaluated, the
        facts that it saw then would only have the same effect again.
        """
        current = self.current
        if cell.readers is None:
            cell.readers = {}
        seen = cell.readers.setdefault(current, ())
        if not cell.facts:
            current.is_starved = True
        if seen is None:
            return cell.facts, cell.facts
        cell.readers[current] = cell.facts
        return cell.facts, cell.facts if self._starts_over else without(cell.facts, seen)

    def new_facts(self, cell: Cell, operand: TermId) -> FactSet:
        """Follow one of the operands of the cell's term."""
        return self.follow(cell.unit.cells[operand])[1]

    def create(self, cell: Cell, facts: Iterable[Fact]) -> None:
        """New objects come into being at `cell`."""
        if cell is self._evaluated:
            self._made += facts
        elif self.rehearsal:
            self.rehearsal.elsewhere.update((cell, fact) for fact in facts)
        elif new := self.merger.set_of(self.refine(cell, facts, True) if self.refine else facts):
            cell.creates = True
            self._spread(cell, new)

    def add(self, cell: Cell, facts: Iterable[Fact]) -> None:
        """Objects that were made elsewhere reach `cell`."""
        if self.rehearsal:
            self.create(cell, facts)
        elif new := self.merger.set_of(facts):
            self._spread(cell, new)

    def _spread(self, cell: Cell, facts: FactSet) -> None:
        pending = [(cell, facts)]
        while pending:
            cell, facts = pending.pop()
            if self.refine:
                facts = self.merger.set_of(self.refine(cell, facts, False))
            if cell.facts:
                cell.facts, news = self.merger.union(cell.facts, facts)
            else:
                cell.facts = news = facts
            if not news:
                continue
            if cell.readers:
                for reader, seen in cell.readers.items():
                    if not seen:
                        reader.is_outdated = True
                    if not reader.is_queued:
                        reader.is_queued = True
                        self._queue.append(reader)
            if cell.sinks:
                for sink, copies in cell.sinks.items():
                    if copies:
                        pending.append((sink, news))

    def link(self, source: Cell, sink: Cell, copies: bool = True) -> None:
        """What `source` holds reaches `sink` as the same object."""
        if self.rehearsal:
            self.rehearsal.elsewhere.add((sink, source))
            return
        if source in self.differing:  # a rule is asking an Invocation for the items of a value
            self.watch.note()
        if source.sinks is None:
            source.sinks = {}
        if sink not in source.sinks:
            source.sinks[sink] = copies
            if sink.sources is None:
                sink.sources = [source]
            else:
                sink.sources.append(source)
            if copies and source.facts:
                self._spread(sink, source.facts)

    def slot(self, owner: Hashable, key: Hashable) -> Cell:
        cell = self._slots.get((owner, key))
        if cell is None:
            cell = self._slots[owner, key] = Cell(self.current.unit, HeapSlot(owner))
            if isinstance(owner, Container) and key not in _WHOLES:
                self.link(cell, self.slot(owner, Slot.ALL))
        return cell

    def peek(self, owner: Hashable, key: Hashable) -> Cell | None:
        return self._slots.get((owner, key))

    def release(self) -> None:
        cut(self._slots.values())
        self._slots = {}
        self.refine = None


def cut(cells: Iterable[Cell]) -> None:
    for cell in cells:
        cell.sources = cell.sinks = cell.readers = None
        cell.facts, cell.term = (), _NO_TERM


def downstream(start: Cell) -> Iterator[Cell]:
    return _reach(start, lambda cell: cell.sinks or ())


def upstream(start: Cell) -> Iterator[Cell]:
    return _reach(start, lambda cell: cell.sources or ())


def _reach(start: Cell, neighbours: Callable[[Cell], Iterable[Cell]]) -> Iterator[Cell]:
    seen, pending = {start}, deque([start])
    while pending:
        yield (cell := pending.popleft())
        for neighbour in neighbours(cell):
            if neighbour not in seen:
                seen.add(neighbour)
                pending.append(neighbour)
