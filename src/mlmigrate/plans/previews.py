"""What some changes, or one more of them, do to the files: for reviews and reports."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mlmigrate.errors import SourceError
from mlmigrate.plans.checking import Target, edits_by_path, helper_modules
from mlmigrate.plans.findings import Change, Finding
from mlmigrate.plans.plan import Plan, contents_of
from mlmigrate.source.discovery import display_path


class Page(NamedTuple):
    """A file, or a cell of a notebook, before and after."""

    path: str
    cell: int | None
    old: str
    new: str

    @property
    def title(self) -> str:
        return self.path if self.cell is None else f"{self.path}:cell {self.cell}"


def result_of(changes: Sequence[Change], target: Target) -> bytes:
    """Return the file after these changes, or raise SourceError if they cannot be made together."""
    edits = edits_by_path(changes).get(target.document.path)
    is_untouched = edits is None and not target.is_amended
    return target.document.data if is_untouched else target.migrated(edits or [])


def pages(target: Target, before: bytes, after: bytes) -> Iterator[Page]:
    """Yield the pages that differ."""
    old, new = map(target.document.pages, (before, after))
    return (Page(target.document.path, n, old[n], new[n]) for n in old if old[n] != new[n])


def preview(change: Change, made: Sequence[Change], targets: Mapping[str, Target]) -> list[Page]:
    """Return what a change adds to those already made, starting with its finding's file."""
    paths = sorted(change.paths, key=lambda path: (path != change.finding.path, path))
    edited = [
        page
        for target in map(targets.__getitem__, paths)
        for page in pages(target, result_of(made, target), result_of([*made, change], target))
    ]
    before = helper_modules(made, targets)
    modules = (
        _side_page(location, before[location][1] if location in before else old, new)
        for location, (old, new) in helper_modules([*made, change], targets).items()
    )
    return [*edited, *(page for page in modules if page.old != page.new)]


def all_pages(plan: Plan) -> Iterable[Page]:
    for path in plan.changed_files:
        target = contents_of(plan).targets[path]
        yield from pages(target, target.document.data, contents_of(plan).results[path])
    for location, sides in contents_of(plan).side_files.items():
        yield _side_page(location, *sides)


def _side_page(location: Path, before: bytes | None, after: bytes | None) -> Page:
    old, new = ((side or b"").decode(errors="replace") for side in (before, after))
    return Page(display_path(location), None, old, new)


def each_alone(plan: Plan) -> Iterator[tuple[Finding, list[Page]]]:
    """Yield every fix with its own edits, in a file whose old syntax has been dealt with."""
    syntax = [change for change in contents_of(plan).chosen if change.is_syntax]
    for change in contents_of(plan).chosen:
        made = [] if change.is_syntax else [c for c in syntax if c.finding.path in change.paths]
        try:
            yield change.finding, preview(change, made, contents_of(plan).targets)
        except SourceError:
            yield change.finding, []


def line_in_file(plan: Plan, finding: Finding) -> int:
    return contents_of(plan).targets[finding.path].document.line_in_file(finding.line, finding.cell)
