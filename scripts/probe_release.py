"""List an installed library's names, and try those of earlier releases. See removed_names.py.

It runs under the library's own Python, which may be as old as 3.7.
"""

from __future__ import annotations

import ast
import contextlib
import importlib
import inspect
import json
import pkgutil
import platform
import re
import sys
import sysconfig
import textwrap
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

_PROGRAMS = re.compile(r"\.(__main__|setup|conftest|tests?)(\.|$)")  # importing these runs them
_APPLICATIONS = ("antigravity", "idlelib", "test", "this", "turtledemo")


def offered(module: ModuleType, request: dict[str, Any]) -> Iterator[str]:
    """A module's own names and submodules. A private submodule is named but not read."""
    path = module.__name__
    for word in dir(module):
        if not word.startswith("__") and _is_own(module, word, request["library"]):
            yield f"{path}.{word}"
    for found in pkgutil.iter_modules(vars(module).get("__path__", []), f"{path}."):
        name = found.name
        if _PROGRAMS.search(name) or (request["skip"] and re.search(request["skip"], name)):
            continue
        try:
            inner = importlib.import_module(name)
        except (Exception, SystemExit):
            continue
        yield name
        is_read = not name.rpartition(".")[2].startswith("_") or name in request["private"]
        if is_read and inner.__name__ == name:
            yield from offered(inner, request)


def standard_library(request: dict[str, Any]) -> Iterator[str]:
    folder = Path(sysconfig.get_path("stdlib"))
    found = pkgutil.iter_modules([str(folder), str(folder / "lib-dynload")])
    for top in sorted({*sys.builtin_module_names, *(module.name for module in found)}):
        if top.startswith("_") or top in _APPLICATIONS:
            continue
        with contextlib.suppress(ImportError):
            names = [top, *offered(importlib.import_module(top), {**request, "library": top})]
            yield from (name for name in names if "._" not in name)


def _is_own(module: ModuleType, word: str, library: str) -> bool:
    """Not something that the module merely took from the standard library."""
    try:
        value = getattr(module, word)
    except Exception:
        return False
    is_module = isinstance(value, ModuleType)
    home = str(value.__name__ if is_module else getattr(value, "__module__", None) or library)
    if home.partition(".")[0].lstrip("_") in (library, "torch"):
        return True
    is_alias = inspect.isclass(value) and home == "builtins" and value.__name__ != word
    return is_alias or not (is_module or callable(value) or home == "__future__")


def failure(name: str) -> str | None:
    """`missing` or `stub`, or None if the name works."""
    words = name.split(".")
    value: Any = None
    for length, word in enumerate(words, 1):
        path = ".".join(words[:length])
        try:
            # A function may hide a module of its name, as `gradcheck` does.
            value = _attribute(value, word, path, wants_module=path != name)
        except ModuleNotFoundError as error:
            is_own = str(error.name).partition(".")[0] == name.partition(".")[0]
            return "missing" if is_own else None  # else it only lacks an optional dependency
        except (ImportError, AttributeError):
            return "missing"
        except (Exception, SystemExit):
            return None
    return "stub" if _only_raises(value) else None


def _attribute(owner: Any, word: str, path: str, wants_module: bool) -> Any:
    try:
        value = getattr(owner, word)
    except Exception:
        if inspect.isclass(owner):
            raise AttributeError(word) from None
        return importlib.import_module(path)
    if wants_module and not (isinstance(value, ModuleType) or inspect.isclass(value)):
        return importlib.import_module(path)
    return value


def _only_raises(function: Any, depth: int = 0) -> bool:
    try:
        source = inspect.getsource(function) if inspect.isfunction(function) else ""
        definition = ast.parse(textwrap.dedent(source)).body[0]
    except (OSError, SyntaxError, IndexError, TypeError):
        return False
    body: list[Any] = getattr(definition, "body", [])
    body = body[bool(body and isinstance(body[0], ast.Expr)) :]  # the docstring
    if len(body) == 1 and isinstance(body[0], ast.Raise):
        return bool(re.search("removed|deprecated|no longer", source, re.I))
    # `from somewhere import stub`, then `return stub(...)`
    if depth or [type(line) for line in body] != [ast.ImportFrom, ast.Return]:
        return False
    package = sys.modules[function.__module__].__package__
    try:
        home = importlib.import_module("." * body[0].level + (body[0].module or ""), package)
    except ImportError:
        return False
    return _only_raises(getattr(home, body[0].names[0].name, None), depth + 1)


def main(question: Path, answer: Path) -> None:
    warnings.simplefilter("ignore")
    request = json.loads(question.read_text())
    if request["library"] == "python":
        version, names = platform.python_version(), set(standard_library(request))
    else:
        library = importlib.import_module(request["library"])
        version, names = str(library.__version__), set(offered(library, request))
    for path in request["members"]:
        home, _, word = path.rpartition(".")
        cls = getattr(importlib.import_module(home), word, object)
        names |= {f"{path}.{member}" for member in dir(cls) if not member.startswith("_")}
    states = {name: failure(name) for name in sorted({*request["check"], *names})}
    failing = {name: state for name, state in states.items() if state}
    working = sorted(names - set(failing))
    answer.write_text(json.dumps({"version": version, "offered": working, "failing": failing}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
