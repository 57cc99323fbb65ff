"""Find the fewest conversions of its operands with which a failing operation goes through.

This happens only in a round that is run for the purpose, and ends that round with the error.
"""

from __future__ import annotations

import ast
import builtins
import re
import sys
import traceback
from contextlib import suppress
from types import FrameType, ModuleType
from typing import Any, Callable, Dict, Sequence

from .pages import page_of
from .settings import SETTINGS, record

_MOST_STEPS = 3  # one operation may refuse several things, one after the other

Choice = Dict[int, int]
"""Each part that is converted has the number of its row."""

_errors: list[Exception] = []
_recorded: set[str] = set()


def attempt(operation: Callable[..., Any], description: str, *operands: Any) -> Any:
    try:
        return operation(*operands)
    except Exception as error:
        trial = _Trial(operation, ast.literal_eval(description), operands, error)
        choice = trial.search({}, error) if trial.is_due else None
        if not choice:
            raise
        choice = trial.fewest(choice)
        if description not in _recorded:
            _recorded.add(description)
            record("converted", rows={trial.parts[n]["key"]: row for n, row in choice.items()})
        if trial.result is _CallbackFailed:
            raise
        _errors.append(error)
        return trial.result


def conclude(value: Any) -> Any:
    """The rest of the expression has had its trials too."""
    if _errors:
        error = _errors[0]
        _errors.clear()
        raise error
    return value


class _CallbackFailed:
    """It stands for the result of an operation that was accepted, and failed in the project."""


class _Trial:
    def __init__(
        self,
        operation: Callable[..., Any],
        description: dict[str, Any],
        operands: Sequence[Any],
        error: Exception,
    ) -> None:
        self._operation = operation
        self._operands = operands
        self.parts: list[dict[str, Any]] = description["parts"]
        self.result: Any = None
        inner = _inner_frames(error)
        self.is_due = not _is_from_project(error)
        names = [frame.f_globals.get("__name__", "") for frame in inner]
        packages = [name.partition(".")[0] for name in (_home_of(operands[0]), *names)]
        library = next((name for name in packages if name not in ("", "builtins")), "builtins")
        modules = {k: v for k, v in sys.modules.copy().items() if not hasattr(builtins, k)}
        self._names = {**modules, "library": library, "called": description["name"]}

    def search(self, choice: Choice, error: Exception, steps: int = _MOST_STEPS) -> Choice | None:
        text = f"{type(error).__name__}: {error}"
        for number, row in enumerate(SETTINGS["conversions"] if steps else ()):
            free = [n for n in range(len(self.parts)) if not self._overlaps(n, choice)]
            is_named = re.search(row["error"], text)
            more = {n: number for n in free if is_named and self._fits(row, n)}
            more = {n: number for n in more if not self._overlaps(n, set(more) & set(range(n)))}
            if not more:
                continue
            next_error = self._error_with({**choice, **more})
            if next_error is None:
                return {**choice, **more}
            is_further = str(next_error) != str(error)
            if is_further and (found := self.search({**choice, **more}, next_error, steps - 1)):
                return found
        return None

    def fewest(self, choice: Choice) -> Choice:
        """An operand that merely looks like the refused one must stay as it is."""
        for part in list(choice):
            others = {n: row for n, row in choice.items() if n != part}
            is_lasting = SETTINGS["conversions"][choice[part]]["statement"]
            if others and not is_lasting and self._error_with(others) is None:
                choice = others
        return choice

    def _overlaps(self, part: int, others: Any) -> bool:
        path = self.parts[part]["path"]
        return any(all(a == b for a, b in zip(path, self.parts[n]["path"])) for n in others)

    def _fits(self, row: dict[str, Any], number: int) -> bool:
        part = self.parts[number]
        # A write to a converted copy would be lost.
        if part["is_written"] != row["written"]:
            return False
        with suppress(Exception):  # the test may name a library that is not loaded
            value = self._operands
            for position in part["path"]:
                value = _items(value)[position]
            names = {"x": value, "keyword": part["keyword"], "is_item": part["is_item"]}
            return bool(eval(f"({row['when']})", {**self._names, **names}))
        return False

    def _error_with(self, choice: Choice) -> Exception | None:
        try:
            operands = self._operands
            for part, row in choice.items():
                operands = self._with(operands, self.parts[part]["path"], row)
            self.result = self._operation(*operands)
        except Exception as error:
            if not _is_from_project(error):
                return error
            # The library has taken the operands and called back. That line gets its own round.
            self.result = _CallbackFailed
        return None

    def _with(self, whole: Any, path: Sequence[int], number: int) -> Any:
        if path:
            items = _items(whole)
            items[path[0]] = self._with(items[path[0]], path[1:], number)
            return type(whole)(zip(whole, items) if isinstance(whole, dict) else items)
        row, names = SETTINGS["conversions"][number], {**self._names, "x": whole}
        exec(row["helper"].format(name="helper"), names)
        exec(row["statement"].format(x="x"), names)
        return eval(row["code"].format(x="x", helper="helper") or "x", names)


def _inner_frames(error: Exception) -> list[FrameType]:
    """The first two are the caller of the operation, and the lambda that holds it."""
    return [frame for frame, _ in traceback.walk_tb(error.__traceback__)][2:]


def _is_from_project(error: Exception) -> bool:
    """An error in a function of the project belongs to that function's line."""
    return any(page_of(frame.f_code.co_filename) is not None for frame in _inner_frames(error))


def _items(whole: Any) -> list[Any]:
    return list(whole.values() if isinstance(whole, dict) else whole)


def _home_of(value: Any) -> str:
    """Return the module of a function or of an object's class, unless it is the project's."""
    if isinstance(value, ModuleType):
        return value.__name__
    home = getattr(value, "__module__", None) or type(value).__module__
    file = getattr(sys.modules.get(home), "__file__", None)
    return "" if home == "__main__" or (file and page_of(file) is not None) else home
