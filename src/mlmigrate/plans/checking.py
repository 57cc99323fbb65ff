"""Render each file, and leave to the user any change that clashes with another or breaks it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mlmigrate.errors import SourceError
from mlmigrate.frozen import frozen
from mlmigrate.plans.endings import Ending
from mlmigrate.plans.findings import Change
from mlmigrate.plans.sharing import Sharing, importing, modules_for
from mlmigrate.rewrite.edits import Edit, PageEdit, distinct
from mlmigrate.rewrite.imports import Removable
from mlmigrate.rewrite.rendering import render
from mlmigrate.source.comparing import carry_over
from mlmigrate.source.document import Document
from mlmigrate.source.parsing import heavy_work
from mlmigrate.source.syntax import Syntax


class Clash(SourceError):
    def __init__(self, edits: Sequence[Edit]) -> None:
        super().__init__("it overlaps another change; apply that one and run migrate again")
        self.edits = edits


class Revision(NamedTuple):
    """A revision is what the user did to a page in an editor."""

    cell: int | None
    base: str
    edited: str


@frozen
class Target:
    """A file that has changes, with what a review has added to them."""

    document: Document
    removable: Removable
    comments: tuple[Edit, ...] = ()
    revisions: tuple[Revision, ...] = ()
    ending: Ending | None = None
    """An earlier stage may have left one."""
    sharing: Sharing = field(default_factory=dict)

    @property
    def is_amended(self) -> bool:
        return bool(self.comments or self.revisions)

    def migrated(self, edits: Iterable[Edit], syntax: Syntax | None = None) -> bytes:
        """Return the file's new bytes, which are certain to compile if the old text did.

        A caller that has parsed the document can hand over its `syntax`.
        """
        document, edits = self.document, [*edits, *self.comments]
        in_code = [edit for edit in edits if not isinstance(edit, PageEdit)]
        on_pages = [(edit.cell, edit.function) for edit in edits if isinstance(edit, PageEdit)]
        on_pages += [(r.cell, partial(carry_over, r.base, r.edited)) for r in self.revisions]
        try:
            with heavy_work():
                text, clashes = document.text, list[Edit]()
                if in_code:
                    syntax = syntax or Syntax(text)
                    in_code = importing(in_code, self.sharing, syntax)
                    text, clashes = render(syntax, in_code, self.removable)
                data = document.encode(text)
                for cell, function in on_pages:
                    data = document.with_page(data, cell, function(document.pages(data)[cell]))
            if clashes:
                raise Clash(clashes)
            return self.ending.applied_to(data) if self.ending else data
        except SyntaxError as error:
            raise SourceError(f"the result would not compile ({error.msg})") from None


def edits_by_path(changes: Iterable[Change]) -> dict[str, list[Edit]]:
    """A file with a syntax change alone has an entry with no edits."""
    made = [change for change in changes if not change.is_manual]
    edits: dict[str, list[Edit]] = defaultdict(list)
    edits |= {path: [] for change in made for path in sorted(change.paths)}
    for edit in distinct(change.edits for change in made):
        edits[edit.path].append(edit)
    return edits


def helper_modules(
    changes: Iterable[Change], targets: Mapping[str, Target]
) -> dict[Path, tuple[bytes | None, bytes]]:
    """Return the old and the new bytes of the modules that these changes import helpers from."""
    edits = distinct(change.edits for change in changes)
    shared = (targets[e.path].sharing.get(helper) for e in edits for helper in e.code.helpers)
    return modules_for(filter(None, shared))


def settle(
    changes: list[Change], targets: Mapping[str, Target], parsed: Mapping[str, Syntax] | None = None
) -> tuple[list[Change], dict[str, bytes]]:
    """Return the changes that can all be made together, and the files that result."""
    settled = dict(enumerate(changes))
    results: dict[str, bytes] = {}
    while pending := {p: e for p, e in edits_by_path(settled.values()).items() if p not in results}:
        for path, edits in pending.items():
            try:
                results[path] = targets[path].migrated(edits, parsed.get(path) if parsed else None)
            except SourceError as error:
                here = {n: c for n, c in settled.items() if any(e.path == path for e in c.edits)}
                for number in _culprits(here, targets[path], error):
                    for touched in here[number].paths:
                        results.pop(touched, None)
                    left = here[number].left_to_user(str(error))
                    settled[number] = replace(left, is_deferred=isinstance(error, Clash))
                break
    return list(settled.values()), results


def _culprits(changes: dict[int, Change], target: Target, error: SourceError) -> list[int]:
    if isinstance(error, Clash):
        clashing = [n for n, change in changes.items() if set(change.edits) & set(error.edits)]
        if clashing:
            return clashing
    numbers = list(changes)
    good, bad = 0, len(numbers)  # the longest prefix known to work, and the shortest to fail
    while bad - good > 1:
        middle = (good + bad) // 2
        try:
            target.migrated(
                edits_by_path(changes[n] for n in numbers[:middle])[target.document.path]
            )
            good = middle
        except SourceError:
            bad = middle
    return [numbers[good]]
