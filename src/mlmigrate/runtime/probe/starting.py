"""Put the probe in place as Python starts."""

from __future__ import annotations

import ast
import builtins
import linecache
import os
import sys
from contextlib import suppress
from copy import deepcopy
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from types import FrameType
from typing import Any

from . import crashes, instrumenting, operations, trials, values
from .pages import page_of
from .settings import SETTINGS

_plain_compile = builtins.compile
_FUTURE_ANNOTATIONS = annotations.compiler_flag


def start() -> None:
    _load_hidden_sitecustomize()
    sys.path[:] = map(_in_copy, sys.path)  # as after `pip install -e .`
    if SETTINGS["batches"]:
        from .shortening import Shortener

        sys.meta_path.insert(0, Shortener())
    plugins = [*os.environ.get("PYTEST_PLUGINS", "").split(","), f"{__package__}.pytest_plugin"]
    os.environ["PYTEST_PLUGINS"] = ",".join(dict.fromkeys(filter(None, plugins)))
    if not SETTINGS["watches"]:
        return
    setattr(builtins, instrumenting.SEE, values.see)
    setattr(builtins, instrumenting.TURNS, values.turns)
    setattr(builtins, instrumenting.RAISED, crashes.raised)
    setattr(builtins, operations.ATTEMPT, trials.attempt)
    setattr(builtins, operations.CONCLUDE, trials.conclude)
    setattr(builtins, operations.ITEMS, operations.Items)
    builtins.compile = _compile
    if sys.argv and page_of(sys.argv[0]) is not None:
        sys.setprofile(_take_over_script)


def _load_hidden_sitecustomize() -> None:
    ours = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    spec = PathFinder.find_spec("sitecustomize", [each for each in sys.path if each != ours])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


def _in_copy(folder: str) -> str:
    project = SETTINGS["project"]
    is_inside = (folder + os.sep).startswith(project + os.sep)
    is_installed = folder.startswith((sys.prefix, SETTINGS["home"]))
    return SETTINGS["copy"] + folder[len(project) :] if is_inside and not is_installed else folder


def _compile(
    source: Any,
    filename: Any,
    mode: str,
    flags: int = 0,
    dont_inherit: bool = False,
    *more: Any,
    **options: Any,
) -> Any:
    """Imports, `runpy`, pytest and IPython all compile through this."""
    if not dont_inherit:
        flags |= sys._getframe(1).f_code.co_flags & _FUTURE_ANNOTATIONS  # noqa: SLF001
    is_program = mode in ("exec", "single") and not flags & ast.PyCF_ONLY_AST
    page = page_of(os.fsdecode(filename)) if is_program else None
    if page is not None and not _is_generated(source, os.fsdecode(filename)):
        # What cannot be compiled with the probe's calls runs without them, or fails as it would.
        with suppress(SyntaxError, ValueError, RecursionError):
            if isinstance(source, ast.AST):
                tree: Any = deepcopy(source)
            else:
                tree = _plain_compile(source, filename, mode, flags | ast.PyCF_ONLY_AST, True)
            tree = instrumenting.instrumented(tree, page)
            return _plain_compile(tree, filename, mode, flags, True, *more, **options)
    return _plain_compile(source, filename, mode, flags, True, *more, **options)


def _is_generated(source: Any, filename: str) -> bool:
    """A compiler such as numba gives the functions that it makes the file name of their origin."""
    statements = source.body if isinstance(source, ast.Module) else []
    names = [each.name for each in statements if isinstance(each, ast.FunctionDef)]
    text = "".join(linecache.getlines(filename)) if names else ""
    return bool(text) and any(name not in text for name in names)


def _take_over_script(frame: FrameType, event: str, argument: object) -> None:
    """Python compiles its script without `compile`, so ours runs in its place as that begins."""
    if event == "call" and frame.f_globals.get("__name__") == "__main__":
        sys.setprofile(None)
        sys.call_tracing(_run_script, (frame.f_code.co_filename, frame.f_globals))
        sys.exit()


def _run_script(filename: str, variables: dict[str, Any]) -> None:
    with open(filename, "rb") as stream:
        code = _compile(stream.read(), filename, "exec", dont_inherit=True)
    try:
        exec(code, variables)
    except Exception as error:
        assert error.__traceback__
        error.__traceback__ = error.__traceback__.tb_next  # this frame is none of the program's
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(1)
