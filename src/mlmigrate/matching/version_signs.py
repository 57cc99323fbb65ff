"""Gather what in a test may show that it asks for a version, whichever the library."""

import ast
import re
from itertools import islice
from typing import NamedTuple

from mlmigrate.nodes.kinds import Attribute, Call, Name
from mlmigrate.nodes.node import Node, nearest_sources

_REQUIREMENT = re.compile(r"([\w-]* *[<>=!~]+ *)?\d+\.\d[\w.]*")
_MOST_ASSIGNMENTS = 3  # through which a version is followed
_MOST_SOURCES = 4


class Signs(NamedTuple):
    names: set[str]
    """The test reads these, itself or through assignments."""
    calls: list[Call]
    """These are its calls of `hasattr`, and those that are given the number of a release."""


class VersionSigns:
    """It follows each test once for all the packs."""

    def __init__(self) -> None:
        self._known: dict[Node, Signs] = {}

    def in_test(self, test: Node, depth: int = 0) -> Signs:
        if test not in self._known:
            self._known[test] = self._gathered(test, depth)
        return self._known[test]

    def _gathered(self, test: Node, depth: int) -> Signs:
        names, calls = set[str](), list[Call]()
        for node in test.walk():
            if not isinstance(node, Name | Attribute | Call):
                continue
            names.add(spelling(node))
            if isinstance(node, Call) and (
                node.qualname == "builtins.hasattr" or passes_release(node)
            ):
                calls.append(node)
            if depth >= _MOST_ASSIGNMENTS:
                continue
            if assigned := assigned_value(node):
                earlier = self.in_test(assigned[0], depth + 1)
                names |= earlier.names
                calls += earlier.calls
            # A helper of the project's may compare it, and return from several places.
            for source in islice(nearest_sources(node), _MOST_SOURCES):
                if isinstance(source, Call):
                    names.update(arg.qualname for arg in source.args if arg.qualname)
        return Signs(names, list(dict.fromkeys(calls)))


def passes_release(call: Call) -> bool:
    """Tell whether an argument is a string such as `"2.0"` or `"acme>2.0"`."""
    strings = (arg.literal for arg in call.args if isinstance(arg.literal, str))
    return any(map(_REQUIREMENT.fullmatch, strings))


def spelling(node: Node) -> str:
    return node.qualname or (node.name if isinstance(node, Name) else "")


def assigned_value(node: Node) -> tuple[Node, int | None] | None:
    """Return the one expression that gives a variable or call its value, and which part of it."""
    for source in islice(nearest_sources(node), _MOST_SOURCES):
        statement, unpacked = source.parent.parent, source.parent.children("elts")
        if source in unpacked and source.parent in statement.children("targets"):
            return statement.child("value"), unpacked.index(source)
    origins = node.origins()
    is_single = len(origins) == 1 and origins[0] != node and isinstance(origins[0].ast, ast.expr)
    return (origins[0], None) if is_single else None
