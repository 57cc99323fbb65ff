"""Find the nodes of a file that fit the rules' triggers."""

import ast
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product

from mlmigrate.analysis.values import Fact, Imported, Object, ProjectClass
from mlmigrate.nodes.node import Node
from mlmigrate.nodes.project import File
from mlmigrate.packs.rules import SUBCLASS_CALL, Listed, Rule

Candidate = tuple[Node, Rule]


class _Index:
    """It has the rules by their triggers, apart from the classes that `only_at` narrows."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._by_class: dict[type[ast.AST], list[Rule]] = defaultdict(list)
        self._by_name: dict[str, list[Rule]] = defaultdict(list)
        self._tables: list[tuple[Listed, Rule]] = []
        for rule in rules:
            for trigger in rule.on:
                if isinstance(trigger, str):
                    self._by_name[trigger].append(rule)
                elif isinstance(trigger, Listed):
                    self._tables.append((trigger, rule))
                elif not rule.only_at:
                    self._by_class[trigger].append(rule)
        self._for_name = cache(self._find_for_name)
        self._listing = cache(self._find_listing)

    def candidates(self, file: File, skipped: Container[Rule]) -> Iterator[Candidate]:
        """A pair comes once for each of the rule's triggers that the node fits."""
        for kind, every in self._by_class.items():
            if rules := [rule for rule in every if rule not in skipped]:
                yield from product(file.nodes_of_class(kind), rules)
        if self._by_name or self._tables:
            for place, named in self._named(file):
                for rule in named:
                    if rule not in skipped:
                        yield file.node(place), rule

    def _named(self, file: File) -> Iterator[tuple[ast.AST, Sequence[Rule]]]:
        terms, cells, of_class = file.unit.summary.places, file.unit.cells, file.syntax.of_class
        for call in of_class(ast.Call):
            callees = cells[terms[call.func]].facts if call.func in terms else ()
            yield call, self._for_call(file, call, callees)
        for kind in (ast.alias, ast.Name, ast.Attribute):
            for node in of_class(kind):
                for fact in cells[terms[node]].facts if node in terms else ():
                    if type(fact) is Imported:
                        yield node, self._for_mention(file, node, fact.name)
                        break
                else:
                    if type(node) is ast.Attribute and f".{node.attr}" in self._by_name:
                        yield node, self._by_name[f".{node.attr}"]
        for alias in of_class(ast.alias) if self._tables else ():
            yield alias, self._listing(file.alias_path(alias))
            yield alias, self._listing(file.imported_name(alias))

    def _for_call(self, file: File, call: ast.Call, callees: Sequence[Fact]) -> Sequence[Rule]:
        rules = self._by_name_called(file, call, callees)
        for callee in callees:
            if isinstance(callee, Object) and (more := self._by_name.get(f"{callee.type}()()")):
                rules = [*rules, *more]
        return rules

    def _by_name_called(
        self, file: File, call: ast.Call, callees: Sequence[Fact]
    ) -> Sequence[Rule]:
        for fact in callees:
            if type(fact) is ProjectClass:
                return self._by_name.get(SUBCLASS_CALL, ())
            if type(fact) is Imported:
                rules = self._by_name.get(f"{fact.name}()", ())
                return rules if rules and file.imported_name(call.func) else ()
        method = f".{call.func.attr}()" if type(call.func) is ast.Attribute else ""
        return self._by_name.get(method, ())

    def _for_mention(self, file: File, node: ast.AST, name: str) -> Sequence[Rule]:
        if type(node) is ast.Name and type(node.ctx) is not ast.Load:
            return ()
        rules, concerned = self._for_name(name)
        if concerned and (written := file.node(node).import_path) not in (None, name):
            rules = [*rules, *(rule for rule in self._listing(written) if rule in concerned)]
        return rules if rules and file.imported_name(node) and not _is_copy(file.node(node)) else ()

    def _find_for_name(self, name: str) -> tuple[list[Rule], set[Rule]]:
        """Return the rules for a name, and those whose tables may list another spelling of it."""
        parts = name.split(".")
        packages = (".".join(parts[:length]) for length in range(1, len(parts) + 1))
        triggers = [name, *(f"{package}.*" for package in packages)]
        concerned = {rule for table, rule in self._tables if parts[0] in table.packages}
        rules = [rule for trigger in triggers for rule in self._by_name.get(trigger, ())]
        return [*rules, *(rule for rule in self._listing(name) if rule in concerned)], concerned

    def _find_listing(self, name: str | None) -> list[Rule]:
        return [rule for table, rule in self._tables if name and table.has(name)]


index_of = lru_cache(64)(_Index)  # batches mostly have the same rules


def _is_copy(mention: Node) -> bool:
    """After `dtype = torch.FloatTensor`, `dtype` is no further mention of that class."""
    return any(isinstance(o.ast, ast.Attribute) and o != mention for o in mention.origins())
