"""What a variable holds after branches meet, after a test, and after its object is changed."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from mlmigrate.analysis import builtins, terms
from mlmigrate.analysis.graph import Cell, Slot
from mlmigrate.analysis.values import UNKNOWN, Container, Fact, Imported, TooMany

if TYPE_CHECKING:
    from mlmigrate.analysis.solver import Solver


class Flow:
    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._graph = solver.graph

    def join(self, cell: Cell, term: terms.Join) -> None:
        for source in term.sources:
            self._graph.link(cell.unit.cells[source], cell)

    def narrow(self, cell: Cell, term: terms.Narrowing) -> None:
        graph = self._graph
        graph.link(cell.unit.cells[term.source], cell, copies=False)
        tests: list[Fact] = []
        for tester in graph.operand(cell, term.tester):
            if isinstance(tester, Container):  # `isinstance(x, (list, tuple))`
                tests += graph.read(graph.slot(tester, Slot.ALL))
            else:
                tests.append(tester)
        if not tests:
            return
        for fact in graph.new_facts(cell, term.source):
            outcomes = [tuple(self._narrowed(fact, test, term.holds)) for test in tests]
            # To pass, one of the tests is enough. To fail, the fact must fail them all.
            if term.holds or all(outcomes):
                graph.add(cell, sum(outcomes, ()))

    def _narrowed(self, fact: Fact, test: Fact, holds: bool) -> Iterable[Fact]:
        if not isinstance(test, Imported):
            return [fact]
        verdict = builtins.is_instance(fact, test.name)
        if verdict is not None:
            return [fact] if verdict == holds else []
        # Of too many things, only those of the class pass, which a model can say again.
        subject = UNKNOWN if holds and isinstance(fact, TooMany) else fact
        answer = self._solver.models.narrow(subject, test.name, holds)
        return [fact] if answer is None else answer

    def update(self, cell: Cell, term: terms.Update) -> None:
        graph = self._graph
        graph.link(cell.unit.cells[term.source], cell, copies=False)
        result = graph.operand(cell, term.result)
        for fact in graph.new_facts(cell, term.source):
            answer = self._solver.models.update(fact, term.path, result)
            graph.add(cell, (fact,) if answer is None else tuple(answer))
