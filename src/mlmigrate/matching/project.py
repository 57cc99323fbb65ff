"""The solved project, as rules see it."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from mlmigrate.analysis.evaluate import Evaluator
from mlmigrate.analysis.graph import Cell, Unit
from mlmigrate.analysis.values import Container
from mlmigrate.matching.guards import Guards, Reach
from mlmigrate.matching.kinds import KINDS, Call
from mlmigrate.matching.nodes import Node
from mlmigrate.rewrite.spelling import Speller
from mlmigrate.source.document import Document
from mlmigrate.source.syntax import Syntax, place_of
from mlmigrate.source.text import locate
from mlmigrate.versions.ranges import Range

_T = TypeVar("_T")


class File:
    def __init__(self, project: Project, unit: Unit, document: Document) -> None:
        self.project = project
        self.unit = unit
        self.document = document
        self.syntax = Syntax(document.text)
        self._cells: dict[ast.AST, Cell | None] = {}

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.syntax, self.project._submodules)

    @cached_property
    def calls(self) -> list[Call]:
        return [Call(self, node) for node in self.syntax.parents if isinstance(node, ast.Call)]

    @cached_property
    def _places(self) -> dict[Cell, list[int]]:
        places = defaultdict(list)
        for place, term in self.unit.summary.places.items():
            places[self.unit.cells[term]].append(place)
        return places

    def where(self, offset: int) -> str:
        position = self.document.original_position(offset)
        return locate(self.document.path, position.line, position.cell)

    def node(self, node: ast.AST) -> Node:
        return KINDS.get(type(node), Node)(self, node)

    def cell(self, node: ast.AST) -> Cell | None:
        if node not in self._cells:
            term = self.unit.summary.places.get(place_of(node)) if node._attributes else None
            self._cells[node] = None if term is None else self.unit.cells[term]
        return self._cells[node]

    def nodes(self, cell: Cell) -> list[Node]:
        """The expressions that hold this cell's value, the one that computes it first."""
        return [self.node(self.syntax.at(place)) for place in self._places.get(cell, [])]


class Project:
    def __init__(
        self,
        solver: Evaluator,
        units: Mapping[Path, Unit],
        documents: Mapping[Path, Document],
        ranges: Mapping[str, Range],
        modules: Collection[str],
        editable: Collection[str],
        guards: Collection[Guards],
    ) -> None:
        self.ranges = ranges
        """By pack name."""
        self._solver = solver
        self._submodules = [module for module in modules if "." in module]
        self._editable = editable
        self._guards = guards
        self._units = units
        self._documents = documents
        self._shared: dict[object, Any] = {}
        self._calls: dict[str, list[Call]] = {}
        self._nodes = cache(self._find_nodes)
        self._maker = cache(self._find_maker)
        self._file = cache(self._open)  # rules follow values all over the project

    def shared(self, compute: Callable[[Project], _T]) -> _T:
        """`compute(project)`, worked out once for all the matches that need it."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        result: _T = self._shared[compute]
        return result

    def mentioning(self, word: str) -> Iterator[Node]:
        """Every node of the files whose text holds `word`."""
        for file in self._holding(word):
            yield from (file.node(node) for node in file.syntax.parents)

    def calls(self, name: str) -> list[Call]:
        """Every call of a library's function, or of a method if the name has no dot."""
        if name not in self._calls:
            self._calls[name] = [
                call
                for file in self._holding(name.rpartition(".")[2])
                for call in file.calls
                if name in (call.qualname, call.method)
            ]
        return list(self._calls[name])

    def _holding(self, word: str) -> Iterator[File]:
        return (self._file(at) for at, document in self._documents.items() if word in document.text)

    def _is_dead(self, node: Node) -> bool:
        return any(guards.past_checks(node) is Reach.DEAD for guards in self._guards)

    def _open(self, location: Path) -> File:
        return File(self, self._units[location], self._documents[location])

    def _find_nodes(self, cell: Cell) -> list[Node]:
        return [] if cell.term[0] == "slot" else self._file(cell.unit.location).nodes(cell)

    def _find_maker(self, cell: Cell) -> Node | None:
        """The expression that computes a cell; for a part of a result, the call that made it."""
        while cell.term[0] == "slot":
            owner = cell.term[1]
            site: Any = owner.site if isinstance(owner, Container) else owner
            cell = site[0] if isinstance(site, tuple) else site
        return next(iter(self._nodes(cell)), None)
