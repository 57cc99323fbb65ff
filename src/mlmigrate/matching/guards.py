"""Tell whether code runs on the target at all, or only behind a check for an older library."""

import ast
from collections.abc import Iterable
from enum import Enum

from mlmigrate.matching.version_checks import VersionChecks
from mlmigrate.matching.version_signs import VersionSigns
from mlmigrate.nodes.imports import alias_behind
from mlmigrate.nodes.kinds import Attribute, Call
from mlmigrate.nodes.node import Node
from mlmigrate.packs.rules import Pack, Rule
from mlmigrate.ranges import Range


class Reach(Enum):
    LIVE = "runs on the target"
    DEAD = "is already portable"
    UNDECIDED = "stands behind a version check that cannot be evaluated"


# Code catches these for a full GPU, a singular matrix or the end of its data.
_ORDINARY_ERRORS = {"RuntimeError", "StopIteration"}
_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError", "Exception"}
_PROBE_ERRORS = _IMPORT_ERRORS | {"AttributeError"}
_NAME_ERRORS = {"NameError", "Exception"}
_LONGEST_ATTEMPT = 2  # statements in a `try` that has a fallback


class Guards:
    def __init__(self, pack: Pack, versions: Range, signs: VersionSigns) -> None:
        self._pack = pack
        self._checks = VersionChecks(pack, versions, signs)

    def reach(self, node: Node, rule: Rule) -> Reach:
        return Reach.DEAD if self._has_fallback(node, rule) else self.past_checks(node.conditions)

    def past_checks(self, conditions: Iterable[tuple[Node, bool]]) -> Reach:
        reach = Reach.LIVE
        for test, holds in conditions:
            if self._checks.is_version_check(test):
                verdict = self._checks.verdict_on(test)
                if verdict is None:
                    reach = Reach.UNDECIDED
                elif verdict != holds:
                    return Reach.DEAD
        return reach

    def _has_fallback(self, node: Node, rule: Rule) -> bool:
        messages = (*rule.errors, *rule.symptoms)
        raised = {message.partition(":")[0] for message in messages} - _ORDINARY_ERRORS
        if "ModuleNotFoundError" in raised:
            raised.add("ImportError")
        for inner, outer in zip([node, *node.ancestors], node.ancestors, strict=False):
            if not isinstance(outer.ast, ast.Try):
                continue
            body = outer.children("body")
            recovering = (h for h in outer.ast.handlers if not isinstance(h.body[-1], ast.Raise))
            caught = {name for handler in recovering for name in _caught(handler) or ["Exception"]}
            is_lookup = inner in body and all(map(_only_looks_up, body))
            if is_lookup and rule.last_resort and caught & {"AttributeError", "Exception"}:
                return True  # another rule's fix may still be better than the fallback
            is_import = isinstance(node.statement.ast, ast.Import | ast.ImportFrom)
            if inner in body and (raised & caught or (is_import and "Exception" in caught)):
                # A handler around a whole program is no fallback for one of its lines.
                return len(body) <= _LONGEST_ATTEMPT or is_import
            if inner in body and caught & _IMPORT_ERRORS and self._follows_lost_import(inner, body):
                return True
            if body == [inner] and caught & _NAME_ERRORS and self._gives_way(node, outer.ast):
                return True
            if isinstance(inner.ast, ast.ExceptHandler) and self._catches_nothing(inner.ast, body):
                return True
            if isinstance(inner.ast, ast.ExceptHandler) and len(body) <= _LONGEST_ATTEMPT:
                is_probe = not inner.ast.type or _caught(inner.ast) & _PROBE_ERRORS
                if is_probe and all(map(self._finds_its_name, body)):
                    return True
                if is_probe and any(self._is_newer(n) for line in body for n in line.walk()):
                    return True
                if "TypeError" in _caught(inner.ast) and _is_second_try(node, body):
                    return True
        return False

    def _gives_way(self, node: Node, use: ast.Try) -> bool:
        """Tell whether its import fails on the target, and a handler uses the substitute."""
        alias = alias_behind(node) if isinstance(node.ast, ast.Name) else None
        if alias is None or self._checks.has(alias.import_path) is not False:
            return False
        attempt = alias.statement.parent.ast
        if not isinstance(attempt, ast.Try):
            return False
        instead = {n.asname or n.name for n in _in_handlers(attempt) if isinstance(n, ast.alias)}
        used = {n.id for n in _in_handlers(use) if isinstance(n, ast.Name)}
        return node.text not in instead and bool(instead & used)

    def _catches_nothing(self, handler: ast.ExceptHandler, body: list[Node]) -> bool:
        """Tell whether it waits only for an import to fail, and all of them work on the target."""
        if not _caught(handler) or _caught(handler) - {"ImportError", "ModuleNotFoundError"}:
            return False
        aliases = [node for line in body for node in line.walk() if isinstance(node.ast, ast.alias)]
        return bool(aliases) and all(self._imports(alias.import_path or "") for alias in aliases)

    def _follows_lost_import(self, statement: Node, body: list[Node]) -> bool:
        """Tell whether the attempt ends at its first line on the target, as it was meant to."""
        first = body[0]
        if statement == first or len(body) > _LONGEST_ATTEMPT:
            return False
        aliases = first.children("names") if isinstance(first.ast, ast.Import) else ()
        return any(self._checks.has(alias.import_path) is False for alias in aliases)

    def _finds_its_name(self, statement: Node) -> bool:
        """Tell whether it only looks up a name that the library still has."""
        path = statement.child("value").import_path if _only_looks_up(statement) else None
        return bool(path and self._pack.removed and self._imports(path))

    def _is_newer(self, node: Node) -> bool:
        attribute = f".{node.name}" if isinstance(node, Attribute) else None
        if isinstance(node.ast, ast.alias) and self._imports(node.import_path or ""):
            return True
        return any(
            self._checks.has(n) for n in (node.qualname, attribute) if n in self._pack.introduced
        )

    def _imports(self, path: str) -> bool:
        """Tell whether importing this name works on the target."""
        is_new = any(f"{path}.".startswith(f"{name}.") for name in self._pack.introduced)
        if self._pack.removed is None:
            return is_new
        is_own = path.partition(".")[0] in self._pack.import_names
        return (is_new or is_own) and self._checks.has(path) is not False


def _only_looks_up(statement: Node) -> bool:
    """Tell whether it is like `summary = library.old_name`, which can fail only for the name."""
    if not isinstance(statement.ast, ast.Assign | ast.Expr):
        return False
    value = statement.ast.value
    while isinstance(value, ast.Attribute):
        value = value.value
    return isinstance(value, ast.Name)


def _is_second_try(node: Node, body: list[Node]) -> bool:
    """Tell whether this calls the same function again, with the arguments that an older release
    takes.
    """
    calls = (part for line in body for part in line.walk() if isinstance(part, Call))
    return isinstance(node, Call) and any(node.function.is_spelt_like(c.function) for c in calls)


def _in_handlers(attempt: ast.Try) -> Iterable[ast.AST]:
    return (node for handler in attempt.handlers for node in ast.walk(handler))


def _caught(handler: ast.ExceptHandler) -> set[str]:
    nodes = ast.walk(handler.type) if handler.type else ()
    return {node.id for node in nodes if isinstance(node, ast.Name)}
