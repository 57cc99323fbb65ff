"""A user's own pass over whole files, as one change for each file that it alters."""

import contextlib
import sys
from collections.abc import Callable, Sequence
from functools import lru_cache
from keyword import iskeyword
from typing import NamedTuple

from mlmigrate.errors import SourceError
from mlmigrate.frozen import frozen
from mlmigrate.nodes.project import File
from mlmigrate.plans.findings import Change, finding_at
from mlmigrate.rewrite.edits import NOTHING, Transform
from mlmigrate.source.comparing import first_difference
from mlmigrate.source.document import Document


class Passed(NamedTuple):
    text: str
    warnings: Sequence[str] = ()


@frozen
class Pass:
    id: str
    message: str
    transform: Callable[[str, Document], Passed]
    """It gets the current text of a document, which other changes may have edited."""

    def run(self, file: File) -> tuple[list[Change], list[str]]:
        """Return the change, if any, and the warnings. It raises SourceError if the pass fails."""
        document = file.document

        @lru_cache(4)
        def passed(text: str) -> Passed:
            try:
                with contextlib.redirect_stdout(sys.stderr):  # stdout is for the diff
                    return self._keeping_shell_names(text, document)
            except (Exception, SystemExit) as error:
                raise SourceError(f"{self.id} failed: {error!r}") from None

        new, said = passed(document.text)
        warnings = [f"{document.path}: {self.id}: {warning}" for warning in said]
        if new == document.text:
            return [], warnings
        position = document.original_position(first_difference(document.text, new))
        finding = finding_at(
            document.path, position, self.id, "likely", self.message, impact="tidy"
        )
        edit = Transform(document.path, 0, NOTHING, lambda text: passed(text).text)
        return [Change(finding, (edit,))], warnings

    def _keeping_shell_names(self, text: str, document: Document) -> Passed:
        """A last line shows the pass the names that a notebook uses where it cannot see them."""
        words = document.notebook.unread_words if document.notebook else set()
        names = sorted(word for word in words if word.isidentifier() and not iskeyword(word))
        if not names:
            return self.transform(text, document)
        uses = f"[{', '.join(names)}]\n"
        new, warnings = self.transform(text + uses, document)
        if not new.endswith(uses):
            warning = "nothing was changed, as a magic or an unreadable cell would need an edit too"
            return Passed(text, [*warnings, warning])
        return Passed(new.removesuffix(uses), warnings)
