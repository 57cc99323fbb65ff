"""The text of a module that holds the helpers which several files need."""

import ast
import builtins
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from mlmigrate.rewrite.edits import Code, NewImport
from mlmigrate.rewrite.spelling import bound_name

SUFFIX = "_compat"
_DOCSTRING = (
    '"""Helpers that keep the behaviour of older releases, for the files that need them."""'
)
_NAME = re.compile(rf"[a-z0-9]{SUFFIX}$")


class HelperModule(NamedTuple):
    imports: frozenset[str]
    definitions: Mapping[str, str]
    """The source of each, by its name."""

    @property
    def text(self) -> str:
        """It is sorted, so that the order in which the helpers came leaves no trace."""
        lines = sorted(self.imports, key=lambda line: (line.startswith("from "), line))
        standard = [line for line in lines if _is_standard(line)]
        groups = [[_DOCSTRING], standard, [line for line in lines if line not in standard]]
        header = "\n\n".join("\n".join(group) for group in groups if group)
        return (
            "\n\n\n".join([header, *(text for _, text in sorted(self.definitions.items()))]) + "\n"
        )

    def accepts(self, name: str, definition: Code) -> bool:
        """A formatter may have been over the one that it has."""
        present = self.definitions.get(name)
        return present is None or _shape(present) == _shape(source_of(definition))


def is_helper_module(name: str) -> bool:
    return bool(_NAME.search(name))


def holds_helpers(text: str) -> bool:
    return text.startswith(_DOCSTRING)


def source_of(definition: Code) -> str:
    return "".join(map(str, definition.parts))


def read_module(text: str) -> HelperModule | None:
    """The result is None for a file that is not such a module."""
    try:
        body = ast.parse(text).body
    except (SyntaxError, ValueError):
        return None
    if not holds_helpers(text):
        return None
    lines = text.split("\n")
    imports, definitions = set(), {}
    for statement in body[1:]:
        first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        source = "\n".join(lines[first - 1 : statement.end_lineno])
        if isinstance(statement, ast.Import | ast.ImportFrom):
            imports.add(source.strip())
        elif name := next(filter(None, map(bound_name, ast.walk(statement))), None):
            definitions[name] = source
    return HelperModule(frozenset(imports), definitions)


def with_definitions(text: str | None, wanted: Mapping[str, Code]) -> str:
    """Return the module with these too. One that the user has edited only grows at its end."""
    old = (read_module(text) if text else None) or HelperModule(frozenset(), {})
    added = {name: code for name, code in wanted.items() if name not in old.definitions}
    imports = {_line(new) for code in added.values() for new in code.imports}
    sources = {name: source_of(code) for name, code in sorted(added.items())}
    if text is None or text == old.text:
        return HelperModule(old.imports | imports, {**old.definitions, **sources}).text
    parts = ["\n".join(sorted(imports - old.imports)), *sources.values()]
    more = "".join(f"\n\n{part}\n" for part in parts if part)
    return text + (more.replace("\n", "\r\n") if "\r\n" in text else more)


def free_names(definition: Code) -> set[str]:
    """Return what it needs beside itself and its imports, which can only be other helpers."""
    nodes = list(ast.walk(ast.parse(source_of(definition))))
    bound = {*map(bound_name, nodes), *_imported(definition.imports), *dir(builtins)}
    return {node.id for node in nodes if isinstance(node, ast.Name)} - bound


def _imported(imports: Iterable[NewImport]) -> Iterator[str]:
    return (new.alias or new.name or new.module.partition(".")[0] for new in imports)


def _line(new: NewImport) -> str:
    line = f"from {new.module} import {new.name}" if new.name else f"import {new.module}"
    return f"{line} as {new.alias}" if new.alias else line


def _is_standard(line: str) -> bool:
    return line.split()[1].partition(".")[0] in sys.stdlib_module_names


def _shape(source: str) -> str:
    return ast.dump(ast.parse(source))
