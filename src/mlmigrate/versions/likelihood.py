"""Which part of an open interval the code is probably for. This never decides an edit."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from packaging.version import Version

from mlmigrate.source.document import Document
from mlmigrate.source.parsing import parse
from mlmigrate.versions.clues import Clue

if TYPE_CHECKING:
    from mlmigrate.packs.rules import Pack

_PYTHON_3 = Version("3.6")  # what it lacks is a sign of Python 2
_PYTHON_2_LINGERED_UNTIL = "2018-01-01"
_ENCODING = re.compile(r"\A(.*\n)?.*coding[:=]")


class LikelyStart(NamedTuple):
    release: Version
    """The code is unlikely to be for an earlier one."""
    reason: str


def likely_start(
    pack: Pack, clues: Iterable[Clue], documents: Sequence[Document], begun: str | None
) -> LikelyStart | None:
    """`begun` is the date of the first commit. A single clue of older code outweighs it."""
    found = _of_language(documents, begun) if pack.is_language else _of_library(pack, begun)
    if found is None or any(clue.high and clue.high < found.release for clue in clues):
        return None
    return found


def _of_library(pack: Pack, begun: str | None) -> LikelyStart | None:
    """A year allows for work before the first commit, and for an installation that lagged."""
    release = pack.history.current_on(f"{int(begun[:4]) - 1}{begun[4:]}") if begun else None
    return LikelyStart(release, f"its first commit was on {begun}") if release else None


def _of_language(documents: Sequence[Document], begun: str | None) -> LikelyStart | None:
    for document in documents:
        if habit := _python_3_habit(document):
            return LikelyStart(_PYTHON_3, f"{document.path} {habit}")
    if begun and begun >= _PYTHON_2_LINGERED_UNTIL:
        return LikelyStart(_PYTHON_3, f"its first commit was on {begun}")
    return None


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
