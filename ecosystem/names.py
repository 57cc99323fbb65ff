"""Names that a migration left undefined."""

import ast
import json
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from fissix.refactor import RefactoringTool

_SYNTAX_FIXERS = "except exec ne numliterals paren print raise repr tuple_params"


def readable(file: Path) -> str:
    """Its text in today's syntax. 2to3 sees to that, so that migrate is not its own judge."""
    text = file.read_text("utf-8-sig", errors="replace")
    try:
        parse(text)
    except SyntaxError:
        text = re.sub(r"\b(async|await)\b", r"\1_", text.expandtabs())
        return str(_two_to_three().refactor_string(text + "\n", str(file)))
    return text


def parse(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def newly_undefined(original: Path, migrated: Path, paths: Collection[str]) -> list[str]:
    before = {(path, name) for path, name, _ in _undefined(original, paths)}
    after = _undefined(migrated, paths)
    return [f"{path}:{line} {name}" for path, name, line in after if (path, name) not in before]


def _undefined(folder: Path, paths: Collection[str]) -> list[tuple[str, str, int]]:
    options = ["--isolated", "--no-cache", "--ignore-noqa", "--exit-zero", "--select=F821"]
    with tempfile.TemporaryDirectory() as scratch:
        by_name = {f"file{number}.py": path for number, path in enumerate(paths)}
        for name, path in by_name.items():
            Path(scratch, name).write_text(readable(folder / path), "utf-8")
        command = [sys.executable, "-m", "ruff", "check", "-q", *options, "--output-format=json"]
        found = json.loads(subprocess.check_output(command, cwd=scratch))
    return [
        (by_name[Path(f["filename"]).name], f["message"].split("`")[1], f["location"]["row"])
        for f in found
        if f["code"] == "F821"
    ]


@cache
def _two_to_three() -> Any:
    return RefactoringTool([f"fissix.fixes.fix_{name}" for name in _SYNTAX_FIXERS.split()])
