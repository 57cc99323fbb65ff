"""Arithmetic, comparisons and concatenation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mlmigrate.analysis import builtins
from mlmigrate.analysis.graph import Cell, Slot
from mlmigrate.analysis.model import Facts
from mlmigrate.analysis.terms import BinaryOperation, UnaryOperation
from mlmigrate.analysis.values import UNKNOWN, Container, Fact, Primitive

if TYPE_CHECKING:
    from mlmigrate.analysis.solver import Solver

_ALWAYS_BOOLEAN = ("is", "is not", "in", "not in")
_WORK_ON_NONE = ("==", "!=", "%")


class Operators:
    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._graph = solver.graph

    def binary(self, cell: Cell, term: BinaryOperation) -> None:
        graph, operator = self._graph, term.operator
        if operator in _ALWAYS_BOOLEAN:
            graph.create(cell, [Primitive(bool)])
            return
        lefts, new_lefts = graph.follow(cell.unit.cells[term.left])
        rights, new_rights = graph.follow(cell.unit.cells[term.right])
        if term.left == term.right:  # as in `x * x`
            new_rights = new_lefts
        if term.in_place and Container in map(type, lefts):
            graph.link(cell.unit.cells[term.left], cell, copies=False)
        is_new = set(map(id, new_lefts)).__contains__
        for left in lefts:
            for right in rights if is_new(id(left)) else new_rights:
                if isinstance(left, Container) and operator == "+":
                    self._concatenate(left, right, cell, term.in_place)
                elif isinstance(left, Container) and operator == "*":
                    self._concatenate(left, left, cell, term.in_place)
                else:
                    self.combine(operator, left, right, cell)

    def _concatenate(self, first: Container, second: Fact, into: Cell, in_place: bool) -> None:
        whole = first if in_place and first.type == "list" else Container(first.type, into)
        for part in (first, second):
            if part is not whole:
                self._solver.items.iterate(part, self._graph.slot(whole, Slot.UNKEYED))
        self._graph.create(into, [whole])

    def combine(self, operator: str, left: Fact, right: Fact, into: Cell) -> None:
        if (_is_none(left) or _is_none(right)) and operator not in _WORK_ON_NONE:
            return
        answer: Facts = None
        # What `/` does with integers depends on the version of Python, which its pack knows.
        if isinstance(left, Primitive) and operator != "/":
            answer = builtins.binary(operator, left, right)
        if answer is None:
            answer = self._solver.models.binary(operator, left, right)
        if answer is None and isinstance(left, Primitive):
            answer = builtins.binary(operator, left, right)
        self._solver.accept(answer, _deciding_operand(left, right), into)

    def unary(self, cell: Cell, term: UnaryOperation) -> None:
        for fact in self._graph.operand(cell, term.operand):
            value = fact.value if isinstance(fact, Primitive) else ...
            if term.operator == "not":
                self._graph.create(cell, [Primitive(bool, ... if value is ... else not value)])
            elif isinstance(fact, Primitive):
                negated = -value if term.operator == "-" and isinstance(value, int | float) else ...
                self._graph.create(cell, [Primitive(fact.type, negated)])
            else:
                self._solver.accept(self._solver.models.unary(term.operator, fact), fact, cell)


def _is_none(fact: Fact) -> bool:
    return type(fact) is Primitive and fact.value is None


def _deciding_operand(left: Fact, right: Fact) -> Fact:
    """A number takes after the other operand: twice something from NumPy is from NumPy."""
    if isinstance(left, Primitive):
        return UNKNOWN if isinstance(right, Primitive) else right
    is_alike = isinstance(right, Primitive) or left.without_class() == right.without_class()
    return left if is_alike else UNKNOWN
