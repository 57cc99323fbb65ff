"""One walk over a file that hands each node to the rules waiting for it."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from mlmigrate.analysis.values import Fact, Imported, Object, ProjectClass
from mlmigrate.nodes.node import Node
from mlmigrate.nodes.project import File
from mlmigrate.packs.claims import Claims
from mlmigrate.packs.rules import SUBCLASS_CALL, Match, Narrowing, Rule, Trigger

_MENTIONS = {ast.Name, ast.Attribute, ast.alias}
Candidate = tuple[Node, Rule]


class Trials:
    """It runs matchers, and keeps the places where they may match at the old end of an interval.

    Those are where a rule matched, and where it met a difference before it declined.
    """

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = set(rules)
        self.worth_repeating: dict[str, list[tuple[ast.AST, Rule]]] = defaultdict(list)
        self.unsure_narrowings: set[tuple[str, Narrowing]] = set()
        """These may give other nodes of the file at the old end."""
        self.dated = {rule for rule in rules if rule.silent}
        """These rules have matched because the code is taken to be old."""

    def run(self, rule: Rule, node: Node, file: File, claims: Claims | None) -> Match | None:
        """The claims are given if the rule's turn reads them."""
        watch = file.watch
        has_declined, reliances = False, watch.reliances
        try:
            match = rule.match(node) if claims is None else rule.match(node, claims)
            has_declined = match is None
        finally:
            if (watch.is_stirred and watch.end_step()) or not has_declined:
                self.worth_repeating[file.path].append((node.ast, rule))
        if match and watch.reliances > reliances:
            self.dated.add(rule)
        return match


class Dispatcher:
    def __init__(self, rules: Sequence[Rule], trials: Trials, earlier: Trials | None) -> None:
        """The rules of `earlier` trials get only the nodes on which those are worth repeating."""
        self._rules = rules
        self._trials = trials
        self._earlier = earlier or Trials(())

    def candidates(self, file: File) -> list[Candidate]:
        earlier, wanted = self._earlier, self._trials.rules
        repeats = earlier.worth_repeating.get(file.path, ())
        found = [(file.node(node), rule) for node, rule in repeats if rule in wanted]
        fresh = tuple(r for r in self._rules if r not in earlier.rules and _concerns(r, file))
        found += _index(fresh).candidates(file)
        narrowed: dict[Narrowing, list[Rule]] = defaultdict(list)
        for rule in fresh:
            if rule.only_at:
                narrowed[rule.only_at].append(rule)
        for rule in self._rules:
            if rule.only_at and (file.path, rule.only_at) in earlier.unsure_narrowings:
                narrowed[rule.only_at].append(rule)
        for narrowing, rules in narrowed.items():
            nodes = self._nodes_from(narrowing, file)
            found += [(node, rule) for node in nodes for rule in rules if type(node.ast) in rule.on]
        return list(dict.fromkeys(found))

    def _nodes_from(self, narrowing: Narrowing, file: File) -> list[Node]:
        try:
            nodes = list(narrowing(file.node(file.syntax.module)))
        except Exception:  # it only saves time, and a matcher's own faults are reported
            nodes = file.all_nodes
        if file.watch.end_step():
            self._trials.unsure_narrowings.add((file.path, narrowing))
        return nodes


def _concerns(rule: Rule, file: File) -> bool:
    if rule.only_if is None:
        return True
    try:
        is_met = rule.only_if(file.node(file.syntax.module))
    except Exception:  # it only saves time, and a matcher's own faults are reported
        is_met = True
    return file.watch.end_step() or bool(is_met)


class _Index:
    """It has the rules by their triggers, apart from the classes that `only_at` narrows."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules: dict[Trigger, list[Rule]] = {}
        for rule in rules:
            for trigger in dict.fromkeys(rule.on):
                if isinstance(trigger, str) or not rule.only_at:
                    self._rules.setdefault(trigger, []).append(rule)
        self._kinds = {ast.Call, *_MENTIONS, *self._rules} if self._rules else set()
        self._known: dict[tuple[type, str], Sequence[Rule]] = {}

    def candidates(self, file: File) -> Iterator[Candidate]:
        kinds, terms, cells = self._kinds, file.unit.summary.places, file.unit.cells
        for node in file.syntax.parents:
            kind = type(node)
            if kind not in kinds:
                continue
            rules: Sequence[Rule]
            if type(node) is ast.Call:
                term = terms.get(node.func)
                rules = self._for_call(file, node, () if term is None else cells[term].facts)
            elif kind in _MENTIONS:
                term = terms.get(node)
                rules = self._for_mention(file, node, () if term is None else cells[term].facts)
            else:
                rules = self._rules[kind]
            if rules:
                wrapped = file.node(node)
                for rule in rules:
                    yield wrapped, rule

    def _for_call(self, file: File, call: ast.Call, callees: Sequence[Fact]) -> Sequence[Rule]:
        rules = self._by_name_called(file, call, callees)
        for callee in callees:
            if isinstance(callee, Object) and (more := self._rules.get(f"{callee.type}()()")):
                rules = [*rules, *more]
        return rules

    def _by_name_called(
        self, file: File, call: ast.Call, callees: Sequence[Fact]
    ) -> Sequence[Rule]:
        for fact in callees:
            if type(fact) is ProjectClass:
                return self._waiting(ast.Call, SUBCLASS_CALL)
            if type(fact) is Imported:
                rules = self._waiting(ast.Call, f"{fact.name}()")
                plain = self._rules.get(ast.Call, ())
                return rules if len(rules) > len(plain) and file.imported_name(call.func) else plain
        method = f".{call.func.attr}()" if type(call.func) is ast.Attribute else ""
        return self._waiting(ast.Call, method)

    def _for_mention(self, file: File, node: ast.AST, facts: Sequence[Fact]) -> Sequence[Rule]:
        kind = type(node)
        plain = self._rules.get(kind, ())
        for fact in facts:
            if type(fact) is Imported:
                is_target = type(node) is ast.Name and type(node.ctx) is not ast.Load
                rules = self._waiting(kind, fact.name)
                if is_target or len(rules) == len(plain) or not file.imported_name(node):
                    return plain
                return plain if _is_copy(file.node(node)) else rules
        return self._waiting(kind, f".{node.attr}") if type(node) is ast.Attribute else plain

    def _waiting(self, kind: type[ast.AST], name: str) -> Sequence[Rule]:
        rules = self._known.get((kind, name))
        if rules is None:
            triggers: list[Trigger] = [kind, name]
            package = "" if name.endswith(")") else name
            while package:
                triggers.append(f"{package}.*")
                package = package.rpartition(".")[0]
            found = (rule for trigger in triggers for rule in self._rules.get(trigger, ()))
            rules = self._known[kind, name] = list(dict.fromkeys(found))
        return rules


_index = lru_cache(64)(_Index)  # files and batches mostly have the same rules


def _is_copy(mention: Node) -> bool:
    """After `dtype = torch.FloatTensor`, `dtype` is no further mention of that class."""
    return any(isinstance(o.ast, ast.Attribute) and o != mention for o in mention.origins())
