"""Find the call or attribute on a failing line that does not suit the library's live object."""

from __future__ import annotations

import ast
import builtins
import re
import sys
from contextlib import suppress
from types import FrameType, ModuleType
from typing import Any, Dict, Iterator, Optional, Tuple

from .pages import page_of, tree_of

_REFUSED = re.compile(r"unexpected keyword argument '(\w+)'")
_COMPLAINT = re.compile(
    r"(unexpected|unrecognized|unknown|unsupported|invalid) (keyword|argument|parameter|option)"
    r"|argument.*(not understood|no longer supported|was removed)",
    re.IGNORECASE,
)
_UNRESOLVED = (AttributeError, LookupError, TypeError, ValueError)

Step = Tuple[FrameType, int]
"""A frame of a traceback, with its line."""
Keywords = Dict[str, Optional[str]]
"""Each keyword of a call, with the class of its value where that can be told."""


def unbound_call(own: Step, last: Step, message: str) -> dict[str, Any] | None:
    """`own` is the project's innermost frame, and `last` the one in which the error arose."""
    if "argument" not in message and not _COMPLAINT.search(message):
        return None
    for call in _calls_at(own):
        with suppress(*_UNRESOLVED):
            if found := _unsuited(call, own[0]) or _forwarded(call, own[0], last, message):
                return found
        with suppress(*_UNRESOLVED):
            if found := _checked_by_callee(call, own[0], message):
                return found
    return None


def lost_member(own: Step, error: AttributeError) -> dict[str, Any] | None:
    """An error has its object and name from Python 3.10 on."""
    frame, line = own
    owner, name = getattr(error, "obj", None), getattr(error, "name", None)
    reads = [
        node
        for node in ast.walk(tree_of(frame.f_code.co_filename))
        if isinstance(node, ast.Attribute) and node.attr == name and node.end_lineno == line
    ]
    if len(reads) != 1 or not (names := _names_from_library(owner)):
        return None
    shown = owner.__name__ if isinstance(owner, (type, ModuleType)) else type(owner).__name__
    return {"end": [line, reads[0].end_col_offset], "owner": shown, "name": name, "names": names}


def _names_from_library(owner: object) -> list[str]:
    if isinstance(owner, ModuleType):
        return [] if _is_own(owner.__name__) else dir(owner)
    classes = (owner if isinstance(owner, type) else type(owner)).__mro__
    inherited = next(cls for cls in classes if not _is_own(cls.__module__))
    if inherited.__module__ == "builtins":
        return []
    return dir(owner if inherited is classes[0] else inherited)


def _is_own(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None)
    return module == "__main__" or bool(file and page_of(file) is not None)


def _calls_at(step: Step) -> Iterator[ast.Call]:
    frame, line = step
    for node in ast.walk(tree_of(frame.f_code.co_filename)):
        if isinstance(node, ast.Call) and node.lineno <= line <= (node.end_lineno or 0):
            yield node


def _unsuited(call: ast.Call, frame: FrameType) -> dict[str, Any] | None:
    if any(isinstance(argument, ast.Starred) for argument in call.args):
        return None
    callee = _value(call.func, frame)
    keywords = _keywords(call, frame)
    signature = _signature(callee)
    with suppress(TypeError):
        signature.bind_partial(*call.args, **keywords)
        return None
    return _described(call, callee, [_class_name(x, frame) for x in call.args], keywords)


def _checked_by_callee(call: ast.Call, frame: FrameType, message: str) -> dict[str, Any] | None:
    """A function that takes `**options` may refuse one in words of its own."""
    keywords = _keywords(call, frame)
    named = [name for name in keywords if re.search(rf"['\"`]{name}['\"`]", message)]
    if not (named and _COMPLAINT.search(message)):
        return None
    positional = [_class_name(argument, frame) for argument in call.args]
    found = _described(call, _value(call.func, frame), positional, keywords)
    return {**found, "named_in_error": named}


def _keywords(call: ast.Call, frame: FrameType) -> Keywords:
    return {word.arg: _class_name(word.value, frame) for word in call.keywords if word.arg}


def _forwarded(call: ast.Call, frame: FrameType, last: Step, message: str) -> dict[str, Any] | None:
    """A library may hand the call's keywords on, as `**options`, to a function that refuses one."""
    refused = _REFUSED.search(message)
    keywords = _keywords(call, frame)
    if not refused or refused[1] not in keywords:
        return None
    for inner in _calls_at(last):
        if any(word.arg is None for word in inner.keywords):
            callee = _value(inner.func, last[0])
            # Any other keyword may have been meant for a function on the way.
            known = {*_signature(callee).parameters, refused[1]}
            passed = {name: given for name, given in keywords.items() if name in known}
            positional: list[str | None] = [None] * len(inner.args)
            return _described(call, callee, positional, passed)
    return None


def _signature(callee: Any) -> Any:
    import inspect  # it is slow to load, and most processes never get here

    return inspect.signature(callee)


def _described(
    call: ast.Call, callee: Any, positional: list[str | None], keywords: Keywords
) -> dict[str, Any]:
    function = callee.__init__ if isinstance(callee, type) else callee  # type: ignore[misc]
    return {
        "callee_end": [call.func.end_lineno, call.func.end_col_offset],
        "name": getattr(callee, "__qualname__", type(callee).__name__),
        "is_own": _is_own(function.__module__),
        "parameters": [
            {
                "name": parameter.name,
                "kind": parameter.kind.name,
                "default": type(parameter.default).__name__,
                "is_needed": parameter.default is parameter.empty,
            }
            for parameter in _signature(callee).parameters.values()
        ],
        "positional": positional,
        "keywords": keywords,
        "named_in_error": [],
    }


def _class_name(node: ast.expr, frame: FrameType) -> str | None:
    with suppress(*_UNRESOLVED):
        return type(_value(node, frame)).__name__
    return None


def _value(node: ast.expr, frame: FrameType) -> Any:
    """Calls are not evaluated again, as they might have effects."""
    if isinstance(node, ast.Name):
        return {**vars(builtins), **frame.f_globals, **frame.f_locals}[node.id]
    if isinstance(node, ast.Attribute):
        return getattr(_value(node.value, frame), node.attr)
    if isinstance(node, ast.Subscript) and type(items := _value(node.value, frame)) in (list, dict):
        return items[_value(node.slice, frame)]
    if isinstance(node, ast.Call) and _value(node.func, frame) is super:
        variables = frame.f_locals
        return super(variables["__class__"], variables[frame.f_code.co_varnames[0]])
    return ast.literal_eval(node)
