"""Values that are written out: constants, slices and containers."""

from functools import lru_cache

from mlmigrate.analysis import terms
from mlmigrate.analysis.graph import Cell, Graph, Slot
from mlmigrate.analysis.values import UNKNOWN, Container, Primitive, Slice


class Literals:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._constant = lru_cache(None, typed=True)(lambda value: Primitive(type(value), value))

    def unmodelled(self, cell: Cell, term: terms.Unmodelled) -> None:
        self._graph.create(cell, [UNKNOWN])

    def constant(self, cell: Cell, term: terms.Constant) -> None:
        self._graph.create(cell, [self._constant(term.value)])

    def formatted_string(self, cell: Cell, term: terms.FormattedString) -> None:
        self._graph.create(cell, [Primitive(str)])

    def slice(self, cell: Cell, term: terms.SliceLiteral) -> None:
        start, stop, step = (
            None if part is None else self._graph.operand(cell, part).constant
            for part in (term.start, term.stop, term.step)
        )
        self._graph.create(cell, [Slice(start, stop) if step is None else Slice()])

    def container(self, cell: Cell, term: terms.ContainerLiteral) -> None:
        graph, cells = self._graph, cell.unit.cells
        container = Container(term.kind, cell, term.length)
        for label, item in term.entries:
            graph.link(cells[item], graph.slot(container, Slot.UNKEYED if label is None else label))
        for key in term.keys:
            graph.link(cells[key], graph.slot(container, Slot.KEYS))
        graph.create(cell, [container])
