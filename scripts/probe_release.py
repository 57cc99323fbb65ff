"""List an installed library's names, and try those of earlier releases. See removed_names.py.

It runs under the library's own Python, which may be as old as 2.7: hence the type comments.
"""

import ast
import importlib
import inspect
import json
import os
import pkgutil
import platform
import re
import sys
import sysconfig
import textwrap
import warnings
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PROGRAMS = re.compile(r"\.(__main__|setup|conftest|tests?)(\.|$)")  # importing these runs them
_APPLICATIONS = ("antigravity", "idlelib", "test", "this", "turtledemo")
_FOLDERS = ("", "lib-dynload", "lib-tk")


def offered(module, request):
    # type: (ModuleType, dict[str, Any]) -> list[str]
    """A module's own names and submodules. A private submodule is named but not read."""
    path = module.__name__
    words = [word for word in dir(module) if not word.startswith("__")]
    names = [path + "." + word for word in words if _is_own(module, word, request["library"])]
    for _, name, _ in pkgutil.iter_modules(vars(module).get("__path__", []), path + "."):
        if _PROGRAMS.search(name) or (request["skip"] and re.search(request["skip"], name)):
            continue
        try:
            inner = importlib.import_module(name)
        except (Exception, SystemExit):
            continue
        names.append(name)
        is_read = not name.rpartition(".")[2].startswith("_") or name in request["private"]
        if is_read and inner.__name__ == name:
            names += offered(inner, request)
    return names


def standard_library(request):
    # type: (dict[str, Any]) -> list[str]
    builtins = sys.modules.setdefault("builtins", sys.modules[int.__module__])
    names = ["builtins." + word for word in dir(builtins)]
    folders = [os.path.join(sysconfig.get_path("stdlib"), inner) for inner in _FOLDERS]
    tops = {name for _, name, _ in pkgutil.iter_modules(folders)}.union(sys.builtin_module_names)
    for top in sorted(tops):
        if top.startswith("_") or top in _APPLICATIONS:
            continue
        try:
            module = importlib.import_module(top)
        except ImportError:
            continue
        names.append(top)
        names += [top + "." + word for word in getattr(module, "__all__", [])]
        names += offered(module, dict(request, library=top))
    return [name for name in names if "._" not in name]


def _is_own(module, word, library):
    # type: (ModuleType, str, str) -> bool
    """Not something that the module merely took from the standard library."""
    try:
        value = getattr(module, word)
    except Exception:
        return False
    is_module = isinstance(value, ModuleType)
    home = str(value.__name__ if is_module else getattr(value, "__module__", None) or library)
    if home.partition(".")[0].lstrip("_") in (library, "torch"):
        return True
    is_alias = inspect.isclass(value) and home == int.__module__ and value.__name__ != word
    return is_alias or not (is_module or callable(value) or home == "__future__")


def failure(name):
    # type: (str) -> str | None
    """`missing` or `stub`, or None if the name works."""
    words = name.split(".")
    value = None  # type: Any
    for length, word in enumerate(words, 1):
        path = ".".join(words[:length])
        try:
            # A function may hide a module of its name, as `gradcheck` does.
            value = _attribute(value, word, path, wants_module=path != name)
        except (ImportError, AttributeError) as error:
            is_absent = type(error).__name__ == "ModuleNotFoundError"
            lacks_dependency = is_absent and getattr(error, "name", "").split(".")[0] != words[0]
            return None if lacks_dependency else "missing"
        except (Exception, SystemExit):
            return None
    return "stub" if _only_raises(value) else None


def _attribute(owner, word, path, wants_module):
    # type: (Any, str, str, bool) -> Any
    try:
        value = getattr(owner, word)
    except Exception:
        if inspect.isclass(owner):
            raise AttributeError(word)
        return importlib.import_module(path)
    if wants_module and not (isinstance(value, ModuleType) or inspect.isclass(value)):
        return importlib.import_module(path)
    return value


def _only_raises(function, depth=0):
    # type: (Any, int) -> bool
    try:
        source = inspect.getsource(function) if inspect.isfunction(function) else ""
        definition = ast.parse(textwrap.dedent(source)).body[0]
    except (EnvironmentError, SyntaxError, IndexError, TypeError):
        return False
    body = getattr(definition, "body", [])  # type: list[Any]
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


def main(question, answer):
    # type: (str, str) -> None
    warnings.simplefilter("ignore")
    with open(question) as file:
        request = json.load(file)
    if request["library"] == "python":
        version, names = platform.python_version(), set(standard_library(request))
    else:
        library = importlib.import_module(request["library"])
        version, names = str(library.__version__), set(offered(library, request))
    for path in request["members"]:
        home, _, word = path.rpartition(".")
        cls = getattr(importlib.import_module(home), word, object)
        names |= {path + "." + member for member in dir(cls) if not member.startswith("_")}
    states = {name: failure(name) for name in sorted(names.union(request["check"]))}
    failing = {name: state for name, state in states.items() if state}
    working = sorted(names - set(failing))
    with open(answer, "w") as file:
        json.dump({"version": version, "offered": working, "failing": failing}, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
