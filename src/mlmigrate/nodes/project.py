"""The solved project: `Project` as rules see it, and `SolvedProject` as the engine does."""

from __future__ import annotations

import ast
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, cached_property
from itertools import filterfalse
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, cast

from mlmigrate.analysis.graph import Cell, Unit, upstream
from mlmigrate.analysis.solver import Solver
from mlmigrate.analysis.terms import HeapSlot
from mlmigrate.analysis.values import Container, Fact
from mlmigrate.nodes.kinds import KINDS, Call
from mlmigrate.nodes.node import Node
from mlmigrate.nodes.solved_file import SolvedFile
from mlmigrate.ranges import Range
from mlmigrate.source.document import Document, read_data_file
from mlmigrate.source.roots import project_root
from mlmigrate.source.scripts import SCRIPTS, scripts_under
from mlmigrate.source.syntax import Syntax

_T = TypeVar("_T")


class Project:
    def __init__(self, solved: SolvedProject, ranges: Mapping[str, Range]) -> None:
        self.ranges = ranges
        """The keys are the names of packs."""
        self.fallbacks: Collection[str] = ()
        """`migrate run` has called for these rows of the bundled packs' `remedies.toml`."""
        self._solved = solved
        self._shared: dict[object, Any] = {}
        self._dated: set[object] = set()
        self._words: dict[str, bool] = {}
        self._calls: dict[str, list[Call]] = {}

    @property
    def has_run(self) -> bool:
        """It says whether `migrate run` has seen any of it run, so that `Node.seen` may tell."""
        return self._solved.solver.graph.refine is not None

    def has_failed_with(self, phrase: str) -> bool:
        """Tell whether `migrate run` has met an error with this phrase anywhere in it."""
        lines = (
            errors for file in self._solved.files.values() for errors in file.unit.errors.values()
        )
        return any(phrase in error for errors in lines for error in errors)

    def shared(self, compute: Callable[[Project], _T]) -> _T:
        """Return `compute(project)`, worked out once for all the matches that need it."""
        watch = self._solved.solver.graph.watch
        watch.use(compute)
        if compute not in self._shared:
            reliances = watch.reliances
            self._shared[compute] = compute(self)
            if watch.reliances > reliances:
                self._dated.add(compute)
        elif compute in self._dated:  # each user relies on the code's age, not only the first
            watch.reliances += 1
        result: _T = self._shared[compute]
        return result

    def read_text(self, file: Path) -> str:
        """Return the text of a data file, or nothing. Reading it here lets the cache know."""
        data_files = self._solved.data_files
        if file not in data_files:
            data_files[file] = read_data_file(file)
        return data_files[file]

    def script_texts(self) -> list[str]:
        """Return the texts that may hold its command lines: scripts, configs and Markdown."""
        root = project_root(Path(os.path.commonpath([at.parent for at in self._solved.files])))
        return list(map(self.read_text, scripts_under(root, (*SCRIPTS, ".md", ".json"))))

    def mentioning(
        self,
        word: str,
        kind: type[ast.AST] | UnionType | None = None,
        where: Callable[[Any], object] | None = None,
    ) -> Iterator[Node]:
        """Yield every node, or those of some `kind`, in the files whose text holds `word`.

        `where` tests the plain `ast` nodes, which is much faster than testing the result.
        """
        for file in self._holding(word):
            if isinstance(kind, type) and kind._fields:  # not a base such as `ast.stmt`
                yield from file.nodes_of_class(kind, where)
            elif kind or where:
                nodes = (n for n in file.syntax.parents if isinstance(n, kind or ast.AST))
                yield from map(file.node, filter(where, nodes))
            else:
                yield from file.all_nodes

    def holding(self, test: Callable[[Fact], object]) -> Iterator[Node]:
        """Yield every expression that may hold a fact which passes the test."""
        graph, verdicts = self._solved.solver.graph, dict[int, bool]()
        for file in self._solved.files.values():
            held = [cell.facts for cell in file.unit.cells]
            distinct = dict(zip(map(id, held), held, strict=True))  # many cells share one tuple
            for key in filterfalse(verdicts.__contains__, distinct):
                verdicts[key] = any(map(test, distinct[key]))
            if any(map(verdicts.get, distinct)):
                for node, term in file.unit.summary.places.items():
                    if verdicts[id(held[term])] and isinstance(node, ast.expr):
                        yield file.node(node)
        for cell, others in graph.differing.items():
            if any(map(test, cell.facts)) != any(map(test, others)):
                graph.watch.note()

    def has_word(self, word: str) -> bool:
        """Tell whether the text of any file holds `word`."""
        if word not in self._words:
            self._words[word] = any(self._holding(word))
        return self._words[word]

    def calls(self, name: str) -> list[Call]:
        """Return every call of a library's function, or of a method if the name has no dot."""
        if name not in self._calls:
            files = self._holding(name.rpartition(".")[2])
            self._calls[name] = [call for f in files for call in f.calls_by_name.get(name, ())]
        return list(self._calls[name])

    def _holding(self, word: str) -> Iterator[File]:
        return (file for file in self._solved.files.values() if word in file.document.text)


def files_of(project: Project) -> Collection[File]:
    """Return the engine's view of the files. Packs cannot import this."""
    return project._solved.files.values()  # noqa: SLF001


class File(SolvedFile):
    """A file hands out the nodes that rules see."""

    def __init__(
        self, solved: SolvedProject, unit: Unit, document: Document, syntax: Syntax
    ) -> None:
        super().__init__(solved.solver, unit, document, syntax, solved.submodules)
        self.solved = solved
        self.project = solved.for_rules
        self._nodes: dict[ast.AST, Node] = {}
        self._by_class: dict[type[ast.AST], list[Node]] = {}

    @cached_property
    def all_nodes(self) -> list[Node]:
        return list(map(self.node, self.syntax.parents))

    def nodes_of_class(
        self, kind: type[ast.AST], where: Callable[[Any], object] | None = None
    ) -> list[Node]:
        if where:
            return list(map(self.node, filter(where, self.syntax.of_class(kind))))
        if kind not in self._by_class:
            self._by_class[kind] = list(map(self.node, self.syntax.of_class(kind)))
        return self._by_class[kind]

    @property
    def calls(self) -> list[Call]:
        return cast("list[Call]", self.nodes_of_class(ast.Call))

    @cached_property
    def calls_by_name(self) -> dict[str, list[Call]]:
        """The keys are the names of libraries' functions, and of methods."""
        found = defaultdict(list)
        for call in self.calls:
            if name := call.qualname or call.method:
                found[name].append(call)
        return found

    @cached_property
    def _places(self) -> dict[Cell, list[ast.AST]]:
        places, cells = defaultdict(list), self.unit.cells
        for node, term in self.unit.summary.places.items():
            places[cells[term]].append(node)
        return places

    def node(self, node: ast.AST) -> Node:
        """The result is always the same one, which remembers what it has been asked."""
        found = self._nodes.get(node)
        if found is None:
            term = self.unit.summary.places.get(node)
            cell = None if term is None else self.unit.cells[term]
            found = self._nodes[node] = KINDS.get(type(node), Node)(self, node, cell)
        return found

    def nodes(self, cell: Cell) -> list[Node]:
        """Return the expressions that hold a cell's value, the one that computes it first."""
        return list(map(self.node, self._places.get(cell, ())))

    def release(self) -> None:
        for node in self._nodes.values():
            node.__dict__ = {}
        self.__dict__ = {}


class SolvedProject:
    """The solved project holds the files, and leads from the solver's cells back to nodes."""

    def __init__(
        self,
        solver: Solver,
        files: Mapping[Path, tuple[Unit, Document, Syntax]],
        ranges: Mapping[str, Range],
        modules: Collection[str],
        editable: Collection[str],
        is_dead: Callable[[Node], bool],
        is_ignored: Callable[[str, Node], bool],
    ) -> None:
        self.solver = solver
        self.submodules = [module for module in modules if "." in module]
        self.editable = editable
        self.is_dead = is_dead
        self.is_ignored = is_ignored
        self.for_rules = Project(self, ranges)
        self.files = {location: File(self, *parts) for location, parts in files.items()}
        self.data_files: dict[Path, str] = {}
        """Rules have read these besides code."""
        self.nodes = cache(self._find_nodes)
        self.maker = cache(self._find_maker)
        self.origins = cache(self._find_origins)
        self.library_bases = cache(solver.classes.library_bases)

    def release(self) -> None:
        """Cut the cycles. Freeing by reference counts is far cheaper than collecting."""
        for file in self.files.values():
            file.release()
        self.for_rules.__dict__ = {}
        self.__dict__ = {}

    def _find_nodes(self, cell: Cell) -> list[Node]:
        if isinstance(cell.term, HeapSlot):
            return []
        return self.files[cell.unit.location].nodes(cell)

    def _find_origins(self, start: Cell, most: int | None) -> list[Node]:
        found: dict[Node, None] = {}
        for cell in upstream(start):
            if cell.creates and (maker := self.maker(cell)):
                found[maker] = None
                if len(found) == most:
                    break
        return list(found)

    def _find_maker(self, cell: Cell) -> Node | None:
        """Find the expression that computes a cell, or for a part of a result, the call."""
        while isinstance(cell.term, HeapSlot):
            owner = cell.term.owner
            site: Any = owner.site if isinstance(owner, Container) else owner
            cell = site[0] if isinstance(site, tuple) else site
        return next(iter(self.nodes(cell)), None)
