"""Which part of an open interval the code is probably for. This never decides an edit."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING, NamedTuple

from packaging.version import Version

from mlmigrate.source.document import Document
from mlmigrate.source.parsing import parse
from mlmigrate.versions.clues import Clue

if TYPE_CHECKING:
    from mlmigrate.packs.rules import Pack

_PYTHON_3 = Version("3.6")  # what it lacks is a sign of Python 2
_PYTHON_2_LINGERED_UNTIL = "2018-01-01"
_LAG = timedelta(days=91)  # by which an installation may trail the releases
_LAG_OF_AN_IMPORT = timedelta(days=730)  # a commit or two may bring code that is much older
_FEWEST_DAYS = 3
_ENCODING = re.compile(r"\A(.*\n)?.*coding[:=]")


class LikelyStart(NamedTuple):
    release: Version
    """The code is unlikely to be for an earlier one."""
    reason: str


def likely_start(
    pack: Pack, clues: Iterable[Clue], documents: Sequence[Document], days: Sequence[str]
) -> LikelyStart | None:
    """`days` are those with commits to the code. A single clue of older code outweighs them."""
    found = _from_history(pack, days) if days else None
    if pack.is_language:
        found = _from_habits(documents) or found
    if found is None or any(clue.high and clue.high < found.release for clue in clues):
        return None
    return found


def _from_history(pack: Pack, days: Sequence[str]) -> LikelyStart | None:
    """Code fits the releases of the time when it was worked on, not that of a stray late fix."""
    day = days[(len(days) - 1) * 3 // 4]
    lag = _LAG if len(days) >= _FEWEST_DAYS else _LAG_OF_AN_IMPORT
    installed = (date.fromisoformat(day) - lag).isoformat()
    release = pack.history.current_on(installed)
    if pack.is_language:
        release = _PYTHON_3 if installed >= _PYTHON_2_LINGERED_UNTIL else None
    return LikelyStart(release, f"the code was worked on until {day} or later") if release else None


def _from_habits(documents: Sequence[Document]) -> LikelyStart | None:
    habits = (f"{d.path} {habit}" for d in documents if (habit := _python_3_habit(d)))
    return next((LikelyStart(_PYTHON_3, habit) for habit in habits), None)


def _python_3_habit(document: Document) -> str:
    text = document.text
    if document.old_syntax:
        return ""
    if not (text.isascii() or document.notebook or _ENCODING.match(text)):
        return "is not ASCII and names no encoding"
    if "print(" in text and "print_function" not in text:
        for node in ast.walk(parse(text).module):
            match node:
                case ast.Call(ast.Name("print"), [_, _, *_]):  # Python 2 would show a tuple
                    return "calls `print` with several values"
    return ""
