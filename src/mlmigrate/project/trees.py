"""Keep the trees that reading made, so that the analysis need not parse the files again."""

from pathlib import Path

from mlmigrate.source.document import Document
from mlmigrate.source.syntax import Syntax

_MOST_KEPT = 2_000_000  # characters of code, which is about what one batch holds anyway


class Trees:
    """The trees stay in their process, since parsing is faster than unpickling."""

    def __init__(self) -> None:
        self._trees: dict[Path, Syntax] = {}
        self._room = _MOST_KEPT

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Trees, ()

    def keep(self, document: Document, syntax: Syntax) -> None:
        is_plain = not (document.notebook or document.has_newer_syntax)
        if is_plain and len(document.text) <= self._room:
            self._room -= len(document.text)
            self._trees[document.location] = syntax

    def take_syntax(self, document: Document) -> Syntax:
        return self._trees.pop(document.location, None) or Syntax(document.text)
