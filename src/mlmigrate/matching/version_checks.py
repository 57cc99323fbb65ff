"""Recognise the tests in which code asks for a library's version, and decide them."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from packaging.version import Version

from mlmigrate.matching.version_signs import VersionSigns, assigned_value, passes_release, spelling
from mlmigrate.nodes.kinds import Call, Operation
from mlmigrate.nodes.node import Node
from mlmigrate.packs.rules import Pack
from mlmigrate.ranges import Range


class _Opaque(Exception):
    """The expression is beyond the small language of version checks."""


_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "in": lambda item, whole: item in whole,
    "not in": lambda item, whole: item not in whole,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{kind.__name__: kind for kind in (int, float, str, tuple, list)},
    **dict.fromkeys(
        ["LooseVersion", "StrictVersion", "Version", "parse", "parse_version"], Version
    ),
    "map": lambda function, items: [function(item) for item in items],
}
_STRING_METHODS = ("startswith", "split", "partition", "replace")


class VersionChecks:
    def __init__(self, pack: Pack, versions: Range, signs: VersionSigns | None = None) -> None:
        self._signs = signs or VersionSigns()
        self._pack = pack
        self._versions = versions
        number = ".".join(map(str, (*versions.target.release, 0)[:3]))
        self._values: Mapping[str, object] = (
            pack.version_names(versions.target)
            if pack.version_names
            else {f"{name}.__version__": number for name in pack.import_names}
        )
        self._checks: dict[object, bool] = {}

    def verdict_on(self, test: Node) -> bool | None:
        """Tell whether a version check holds on the target.

        The result is None for any other test, and for one that is undecided.
        """
        return self._decide(test) if self.is_version_check(test) else None

    def has(self, name: str | None) -> bool | None:
        """Tell whether the target has a name. The result is None if that is unknown."""
        first, removed = self._pack.introduced.get(name or ""), self._pack.removed
        if first is not None:
            return self._versions.reaches(first)
        if removed is None or not name or name.startswith("."):
            return None
        if row := removed.find(name, self._versions):
            return row.is_stub
        # Old code can only ask for what has existed, so the newest release has all the rest.
        return self._versions.reaches(self._pack.releases[-1]) or None

    def _probed(self, node: Node) -> str | None:
        """Return the name that a `hasattr` looks for, if it says anything about the library."""
        if not (
            isinstance(node, Call) and node.qualname == "builtins.hasattr" and len(node.args) == 2
        ):
            return None
        owner, name = node.args[0].qualname or "", node.args[1].literal
        if owner.partition(".")[0] in self._pack.import_names:
            return f"{owner}.{name}"
        return f".{name}" if f".{name}" in self._pack.introduced else None

    def is_version_check(self, test: Node) -> bool:
        if test not in self._checks:
            names, calls = self._signs.in_test(test)
            is_named = not names.isdisjoint(self._values)
            is_asked = (self._probed(call) or self._asks_helper(call) for call in calls)
            self._checks[test] = is_named or any(is_asked)
        return self._checks[test]

    def _asks_helper(self, node: Call) -> bool:
        """Recognise a check such as `is_acme(">=", "2.0")`, `compare("acme", ge, "2.0")` or
        `Has("acme>2.0")`.
        """
        if (node.qualname or "").startswith(f"{self._pack.name}.") or not passes_release(node):
            return False
        strings = [arg.literal for arg in node.args if isinstance(arg.literal, str)]
        words = " ".join([node.function.text.rpartition(".")[2], *strings])
        return self._pack.name in re.findall("[a-z]+", words.lower())

    def _decide(self, test: Node) -> bool | None:
        if isinstance(test.ast, ast.BoolOp):
            decisive = isinstance(test.ast.op, ast.Or)
            verdicts = [self._decide(operand) for operand in test.children("values")]
            if decisive in verdicts:
                return decisive
            return None if None in verdicts else not decisive
        try:
            return bool(self._evaluate(test, {}))
        except (_Opaque, ArithmeticError, LookupError, TypeError, ValueError, RecursionError):
            return None

    def _evaluate(self, node: Node, variables: dict[str, Any]) -> Any:
        """Interpret the check for the target's version. None of the user's code is run."""

        def value(child: Node) -> Any:
            return self._evaluate(child, variables)

        if spelling(node) in self._values and not isinstance(node, Call):
            return self._values[spelling(node)]
        if (probed := self._probed(node)) and self.has(probed) is not None:
            return self.has(probed)
        match node.ast:
            case ast.Constant(constant):
                return constant
            case ast.Tuple() | ast.List():
                kind = tuple if isinstance(node.ast, ast.Tuple) else list
                return kind(map(value, node.children("elts")))
            case ast.UnaryOp(ast.Not()):
                return not value(node.child("operand"))
            case ast.BoolOp() if (verdict := self._decide(node)) is not None:
                return verdict
            case ast.Compare(_, [_]) if isinstance(node, Operation):
                sides = [value(node.left), value(node.right)]
                if {type(side) for side in sides} == {Version, str}:  # as LooseVersion allows
                    sides = [Version(str(side)) for side in sides]
                return _OPERATORS[node.operator](*sides)
            case ast.Subscript():
                return value(node.child("value"))[value(node.child("slice"))]
            case ast.Slice():
                bounds = (node.children(name) for name in ("lower", "upper", "step"))
                return slice(*(value(bound[0]) if bound else None for bound in bounds))
            case ast.ListComp(_, [clause]) | ast.GeneratorExp(_, [clause]) if not clause.ifs:
                items = value(node.children("generators")[0].child("iter"))
                name = ast.unparse(clause.target)
                return [self._evaluate(node.child("elt"), {name: item}) for item in items]
            case ast.Name(name) if name in variables:
                return variables[name]
            case ast.Call(ast.Attribute(_, name)) if name in _STRING_METHODS:
                text = str(value(node.child("func").child("value")))
                return getattr(text, name)(*map(value, node.children("args")))
            case ast.Call() if node.qualname:
                return value(node.child("func"))(*map(value, node.children("args")))
            case ast.Name() | ast.Attribute() if node.qualname:
                return _FUNCTIONS[node.qualname.rpartition(".")[2]]
        assigned = assigned_value(node)
        if assigned is None:
            raise _Opaque
        whole, position = assigned
        return value(whole) if position is None else value(whole)[position]
