"""Imports that a migration added, and that the installed libraries refuse."""

import ast
import subprocess
import sys
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path

from ecosystem.names import parse, readable

_TRY_EACH = """
import sys
for statement in sys.argv[1:]:
    try:
        exec(statement, {})
    except Exception:
        print(statement)
"""


def newly_failing(original: Path, migrated: Path, paths: Collection[str]) -> list[str]:
    """A library that is not installed here, such as TensorFlow, is passed over."""
    added = [
        (path, statement)
        for path in paths
        for statement in sorted(_imports(migrated / path) - _imports(original / path))
    ]
    if not added:
        return []
    command = [sys.executable, "-I", "-c", _TRY_EACH, *{statement for _, statement in added}]
    failing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [f"{path}: {line}" for path, line in added if line in failing.splitlines()]


def _imports(file: Path) -> set[str]:
    """One statement for each name."""
    found: set[tuple[str, str]] = set()
    for node in ast.walk(parse(readable(file))):
        if isinstance(node, ast.Import):
            found |= {(alias.name, f"import {alias.name}") for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            found |= {(node.module, f"from {node.module} import {a.name}") for a in node.names}
    return {statement for module, statement in found if find_spec(module.partition(".")[0])}
