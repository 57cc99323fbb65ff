"""One walk over a file that hands each node to the rules waiting for it."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from mlmigrate.analysis.values import Imported
from mlmigrate.matching.nodes import Node
from mlmigrate.matching.project import File
from mlmigrate.matching.rules import Rule, Trigger

_NAMED = (ast.Name, ast.Attribute, ast.Call, ast.alias)


class Dispatcher:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules: dict[Trigger, list[Rule]] = defaultdict(list)
        for rule in rules:
            for trigger in dict.fromkeys(rule.on):
                self._rules[trigger].append(rule)
        self._packages = tuple(
            t[:-1] for t in self._rules if isinstance(t, str) and t.endswith(".*")
        )

    def candidates(self, file: File) -> Iterator[tuple[Rule, Node]]:
        for node in file.syntax.parents:
            rules = self._rules.get(type(node), [])
            if isinstance(node, _NAMED):
                rules = list(dict.fromkeys(rules + self._by_name(file, node)))
            for rule in rules:
                yield rule, file.node(node)

    def _by_name(self, file: File, node: ast.AST) -> list[Rule]:
        named, suffix = (node.func, "()") if isinstance(node, ast.Call) else (node, "")
        if isinstance(named, ast.Name) and not isinstance(named.ctx, ast.Load):
            return []
        cell = file.cell(named)
        name = next((f.name for f in cell.facts if isinstance(f, Imported)), None) if cell else None
        if name is None:
            return self._rules.get(f".{getattr(named, 'attr', '')}{suffix}", [])
        rules = self._rules.get(name + suffix, [])
        if not suffix and f"{name}.".startswith(self._packages):
            inside = (package for package in self._packages if f"{name}.".startswith(package))
            rules = rules + [rule for package in inside for rule in self._rules[package + "*"]]
        mention = file.node(named)
        return (
            rules if rules and mention._imported_name and (suffix or not _is_copy(mention)) else []
        )


def _is_copy(mention: Node) -> bool:
    """After `dtype = torch.FloatTensor`, `dtype` is no further mention of that class."""
    return any(isinstance(o.ast, ast.Attribute) and o != mention for o in mention.origins())
