"""What a plan holds for the engine: its changes, their files and the bytes that result."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from mlmigrate.frozen import frozen
from mlmigrate.impacts import is_needed
from mlmigrate.plans.checking import Target, edits_by_path, helper_modules, settle
from mlmigrate.plans.doubts import Doubt
from mlmigrate.plans.findings import Change, Finding
from mlmigrate.plans.limits import Limits
from mlmigrate.source.roots import project_root

FileUpdates = Mapping[Path, tuple[bytes | None, bytes | None]]
"""The old and the new bytes of some files. None stands for a file that is not there."""


@frozen
class Contents:
    changes: tuple[Change, ...]
    chosen: tuple[Change, ...]
    """These are the changes that the plan makes."""
    targets: Mapping[str, Target]
    results: Mapping[str, bytes]
    is_piped: bool
    """The code came from standard input."""
    left_behind: tuple[str, ...]
    """The project uses these libraries too, and the run does not migrate them."""
    limits: Limits
    doubts: tuple[Doubt, ...] = ()
    """At these places a rule could not tell. They are no findings."""
    is_minimal: bool = False
    """The changes that the program does not need are left out for good."""
    keep_records: Callable[["Contents"], FileUpdates] | None = None

    @cached_property
    def records(self) -> FileUpdates:
        """The records of what is left, which change along with the code."""
        return self.keep_records(self) if self.keep_records else {}

    @cached_property
    def modules(self) -> Mapping[Path, tuple[bytes | None, bytes]]:
        """The modules of shared helpers, which come with the first change that imports one."""
        return helper_modules(self.chosen, self.targets)

    @property
    def side_files(self) -> FileUpdates:
        """The files that change along with the code, and have no finding of their own."""
        return {**self.modules, **self.records}

    def unshared(self) -> "Contents":
        """Return the contents in which each file defines its own helpers."""
        targets = {path: replace(target, sharing={}) for path, target in self.targets.items()}
        return replace(self, targets=targets).only(change.finding for change in self.chosen)

    @property
    def by_location(self) -> dict[Path, bytes]:
        return {self.targets[path].document.location: data for path, data in self.results.items()}

    @property
    def diff_base(self) -> Path | None:
        """The diff's paths count from this folder if they cannot from the working directory."""
        if not any(path.startswith("../") for path in self.results):
            return None
        folders = [self.targets[path].document.location.parent for path in self.results]
        return project_root(Path(os.path.commonpath(folders)))

    def minimal(self) -> "Contents":
        """Return the contents with only the needed changes. A pin does not wait for the others."""
        needed = frozenset(c.finding for c in self.chosen if is_needed(c.finding.impact))
        waived = {change.finding for change in self.chosen} - needed
        chosen = tuple(replace(c, requires=c.requires - waived) for c in self.chosen)
        return replace(self, chosen=chosen, is_minimal=True).only(needed)

    def only(self, findings: Iterable[Finding]) -> "Contents":
        wanted = set(findings)
        wanted -= {change.finding for change in self.chosen if not change.requires <= wanted}
        paths = edits_by_path(change for change in self.chosen if change.finding in wanted)
        chosen = [
            change
            for change in self.chosen
            if change.finding in wanted or (change.is_syntax and change.finding.path in paths)
        ]
        chosen, results = settle(chosen, self.targets)
        for path, target in self.targets.items():
            if target.is_amended and path not in results:
                results[path] = target.migrated([])
        made = tuple(change for change in chosen if not change.is_manual)
        return replace(self, chosen=made, results=results)
