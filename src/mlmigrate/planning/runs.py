"""Analyse some files under one set of ranges, and collect their changes."""

import gc
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mlmigrate.analysis.solve import solve
from mlmigrate.errors import FileError
from mlmigrate.matching.guards import Guards
from mlmigrate.matching.project import Project
from mlmigrate.planning.agreement import agreed
from mlmigrate.planning.collecting import Collector
from mlmigrate.planning.findings import Change
from mlmigrate.planning.packs import installed_packs
from mlmigrate.planning.reading import Progress, Sources
from mlmigrate.planning.requests import Request
from mlmigrate.versions.ranges import Range, parse_range


@dataclass
class Runs:
    sources: Sources
    request: Request
    editable: Mapping[str, Path]
    progress: Progress
    errors: list[FileError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _has_run: bool = False

    def changes(self, files: Sequence[Path], versions: Mapping[str, Range]) -> list[Change]:
        changes, warnings = self._run(files, versions)
        self.warnings += warnings
        if all(span.earliest == span.source for span in versions.values()):
            return changes
        oldest = {name: Range(span.earliest, span.target) for name, span in versions.items()}
        return agreed(changes, self._run(files, oldest)[0], versions)

    def _run(
        self, files: Sequence[Path], versions: Mapping[str, Range]
    ) -> tuple[list[Change], list[str]]:
        installed, request = installed_packs(), self.request
        self.progress("Analysing", 0, len(files))
        if self._has_run:
            gc.collect()  # the last run's graph is full of cycles, and the collector is off
        self._has_run = True
        packs = [installed[name] for name in versions]
        collector = Collector(packs, versions, request.rules, request.options, self.editable)
        project = analyse(self.sources, files, versions, self.editable, collector.guards.values())
        changes: list[Change] = []
        for done, location in enumerate(files, 1):
            changes += collector.collect(project._file(location), request.passes)
            self.progress("Matching", done, len(files))
        self.errors += collector.errors
        return changes, collector.warnings


def analyse(
    sources: Sources,
    files: Sequence[Path],
    versions: Mapping[str, Range],
    editable: Collection[str] = (),
    guards: Collection[Guards] = (),
) -> Project:
    """Solve the files, and those that imports connect with them."""
    installed = installed_packs()
    groups = {sources.units[file].group for file in files}
    units = {location: unit for location, unit in sources.units.items() if unit.group in groups}
    models = [
        pack.model(versions.get(name) or parse_range(pack.releases[-1], name, pack.releases))
        for name, pack in installed.items()
    ]
    modules = sorted({module for pack in installed.values() for module in pack.modules})
    documents = {location: sources.documents[location] for location in units}
    solver = solve(units, sources.modules, models)
    return Project(solver, units, documents, versions, modules, editable, guards)
