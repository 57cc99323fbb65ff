"""Choose the nodes of a file that each rule is tried on, at either end of an interval."""

import ast
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial

from mlmigrate.matching.triggers import Candidate, index_of
from mlmigrate.nodes.node import Node
from mlmigrate.nodes.project import File
from mlmigrate.packs.claims import Claims
from mlmigrate.packs.rules import Match, Narrowing, Rule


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
        self._fresh = tuple(rule for rule in rules if rule not in self._earlier.rules)
        self._index = index_of(self._fresh)

    def candidates(self, file: File) -> list[Candidate]:
        earlier, wanted = self._earlier, self._trials.rules
        repeats = earlier.worth_repeating.get(file.path, ())
        found = [(file.node(node), rule) for node, rule in repeats if rule in wanted]
        is_met = cache(partial(_passes, file))  # many rules have the same test
        skipped = {rule for rule in self._fresh if rule.only_if and not is_met(rule.only_if)}
        found += self._index.candidates(file, skipped)
        narrowed: dict[Narrowing, list[Rule]] = defaultdict(list)
        for rule in self._fresh:
            if rule.only_at and rule not in skipped:
                narrowed[rule.only_at].append(rule)
        for rule in self._rules if earlier.unsure_narrowings else ():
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


def _passes(file: File, test: Callable[[Node], object]) -> bool:
    try:
        is_met = test(file.node(file.syntax.module))
    except Exception:  # it only saves time, and a matcher's own faults are reported
        is_met = True
    return file.watch.end_step() or bool(is_met)
