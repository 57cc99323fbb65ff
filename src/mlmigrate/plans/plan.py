"""The plan: an immutable value from which every output starts."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from mlmigrate.errors import FileError
from mlmigrate.plans.contents import Contents
from mlmigrate.plans.findings import Finding
from mlmigrate.plans.writing import WriteResult, write
from mlmigrate.ranges import Range
from mlmigrate.rewrite.diff import unified_diff
from mlmigrate.source.discovery import display_path


@dataclass(frozen=True)
class Plan:
    versions: Mapping[str, Range]
    """These are the versions of the largest subproject."""
    subprojects: Mapping[str, Mapping[str, Range]]
    """The versions of each folder or notebook, if they differ."""
    files: tuple[str, ...]
    """These files were examined."""
    errors: tuple[FileError, ...]
    skipped: tuple[FileError, ...]
    warnings: tuple[str, ...]
    _contents: Contents = field(repr=False)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(change.finding for change in self._contents.changes)

    @property
    def fixes(self) -> tuple[Finding, ...]:
        """The findings whose changes `diff` shows and `write` makes."""
        return tuple(change.finding for change in self._contents.chosen)

    @property
    def changed_files(self) -> tuple[str, ...]:
        return tuple(sorted(self._contents.results))

    def only(self, findings: Iterable[Finding]) -> "Plan":
        """Return the plan that makes just these changes, and the syntax changes that they require.

        A pin moves only with all of its library's changes.
        """
        return replace(self, _contents=self._contents.only(findings))

    def diff(self) -> bytes:
        """Return a unified diff. It is bytes because each file keeps its own encoding."""
        contents, base = self._contents, self._contents.diff_base
        documents = [contents.targets[path].document for path in self.changed_files]
        files = [(d.location, d.path, d.data, contents.results[d.path]) for d in documents]
        others = [(at, display_path(at), *update) for at, update in contents.side_files.items()]
        return b"".join(
            unified_diff(Path(os.path.relpath(at, base)).as_posix() if base else path, old, new)
            for at, path, old, new in (*files, *others)
        )

    def write(self) -> WriteResult:
        """Edit the files, all or none.

        One that is read-only or has changed holds back just the changes that touch it.
        """
        return write(self._contents)


def contents_of(plan: Plan) -> Contents:
    """Return the engine's view of a plan. It is no part of the public interface."""
    return plan._contents  # noqa: SLF001


def with_contents(plan: Plan, contents: Contents) -> Plan:
    return replace(plan, _contents=contents)


def after_running(plan: Plan, was_compared: bool = False) -> Plan:
    """Return the plan whose reports no longer say that nothing was run."""
    contents = contents_of(plan)
    limits = replace(contents.limits, was_run=True, was_compared=was_compared)
    return with_contents(plan, replace(contents, limits=limits))
