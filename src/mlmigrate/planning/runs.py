"""Analyse some files under one set of ranges, and collect their changes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from mlmigrate.analysis.evaluate import Evaluator
from mlmigrate.analysis.graph import Unit, cut
from mlmigrate.analysis.model import Model
from mlmigrate.analysis.solve import solve
from mlmigrate.analysis.statements import summarise
from mlmigrate.analysis.summary import Summary
from mlmigrate.errors import FileError
from mlmigrate.matching.guards import Guards
from mlmigrate.matching.project import Project
from mlmigrate.planning.agreement import agreed
from mlmigrate.planning.collecting import Collector
from mlmigrate.planning.findings import Change
from mlmigrate.planning.packs import installed_packs
from mlmigrate.planning.reading import Progress, Sources, no_progress
from mlmigrate.planning.requests import Request
from mlmigrate.source.syntax import Syntax
from mlmigrate.versions.ranges import Range, parse_range

_LARGEST_SNIPPET = 100_000  # characters


class Analysis:
    """Of some files, and those that imports connect with them."""

    def __init__(self, sources: Sources, files: Sequence[Path]) -> None:
        groups = {sources.groups[file] for file in files}
        self._modules = sources.modules
        self._documents = {
            at: d for at, d in sources.documents.items() if sources.groups[at] in groups
        }
        self._syntaxes = {at: Syntax(document.text) for at, document in self._documents.items()}
        self.units = {
            at: Unit(
                at, summarise(syntax.module), sources.groups[at], sources.outlines[at].search_paths
            )
            for at, syntax in self._syntaxes.items()
        }
        self._solved: tuple[list[object], Evaluator] | None = None

    def release(self) -> None:
        """Cut the cycles. Freeing by reference counts is far cheaper than collecting."""
        self._unsolve()
        for unit in self.units.values():
            unit.summary = Summary()

    def _unsolve(self) -> None:
        for unit in self.units.values():
            cut(unit.cells)
            unit.cells = []
        if self._solved:
            self._solved[1].graph.release()
            self._solved[1].__dict__ = {}
        self._solved = None

    def is_solved_for(self, versions: Mapping[str, Range]) -> bool:
        """Most models are the same for every version."""
        return self._solved is not None and self._solved[0] == _states(_models(versions))

    def project(
        self,
        versions: Mapping[str, Range],
        editable: Collection[str] = (),
        guards: Collection[Guards] = (),
    ) -> Project:
        if self._solved is None or not self.is_solved_for(versions):
            self._unsolve()
            models = _models(versions)
            self._solved = _states(models), solve(self.units, self._modules, models)
        modules = sorted({module for pack in installed_packs().values() for module in pack.modules})
        files = {at: (self.units[at], self._documents[at], self._syntaxes[at]) for at in self.units}
        return Project(self._solved[1], files, versions, modules, editable, guards)


def _models(versions: Mapping[str, Range]) -> list[Model]:
    return [
        pack.model(versions.get(name) or parse_range(pack.releases[-1], name, pack.releases))
        for name, pack in installed_packs().items()
    ]


def _states(models: Sequence[Model]) -> list[object]:
    return [(type(model), dict(vars(model))) for model in models]


@dataclass
class Runs:
    sources: Sources
    request: Request
    editable: Collection[str]
    progress: Progress = no_progress
    errors: list[FileError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    exported: dict[Path, set[str]] = field(default_factory=dict)
    """The names that other files take from each."""
    data_files: dict[Path, str] = field(default_factory=dict)
    """What rules have read besides code."""

    def changes(self, files: Sequence[Path], versions: Mapping[str, Range]) -> list[Change]:
        if self._is_unconcerned(files, versions):
            return []
        self.progress("Analysing", 0, len(files))
        analysis, rules = Analysis(self.sources, files), self.request.rules
        changes, warnings = self._run(analysis, files, versions, rules)
        self.warnings += warnings
        if open_ones := [name for name, span in versions.items() if span.earliest < span.source]:
            oldest = {name: Range(span.earliest, span.target) for name, span in versions.items()}
            # Unless the values or the language may differ, the other packs would find the same.
            packs = [installed_packs()[name] for name in open_ones]
            dialects = {
                (versions[p.name].source.major, oldest[p.name].source.major)
                for p in packs
                if p.is_language
            }
            if analysis.is_solved_for(oldest) and all(new == old for new, old in dialects):
                rules = rules & {r.id for pack in packs for r in pack.rules if not r.last_resort}
            same = [change for change in changes if change.finding.rule not in rules]
            changes = agreed(
                changes, [*same, *self._run(analysis, files, oldest, rules)[0]], versions
            )
        for location, unit in analysis.units.items():
            self.exported.setdefault(location, set()).update(unit.exported)
        analysis.release()
        return changes

    def _is_unconcerned(self, files: Sequence[Path], versions: Mapping[str, Range]) -> bool:
        """Whether a whole program has nothing to do with the packs. A snippet may lack imports."""
        packs = [installed_packs()[name] for name in versions]
        names = {name for pack in packs for name in pack.import_names}
        documents = [self.sources.documents[file] for file in files]
        return not (
            self.request.passes
            or sum(len(document.text) for document in documents) < _LARGEST_SNIPPET
            or any(pack.is_language for pack in packs)
            or any(names & self.sources.groups[file].libraries for file in files)
            or any(d.old_syntax or d.refusals or "migrate:" in d.text for d in documents)
        )

    def _run(
        self,
        analysis: Analysis,
        files: Sequence[Path],
        versions: Mapping[str, Range],
        rules: Collection[str],
    ) -> tuple[list[Change], list[str]]:
        packs = [installed_packs()[name] for name in versions]
        collector = Collector(packs, versions, rules, self.request.options, self.editable)
        project = analysis.project(versions, self.editable, collector.guards.values())
        changes: list[Change] = []
        for done, location in enumerate(files, 1):
            changes += collector.collect(project._files[location], self.request.passes)
            self.progress("Matching", done, len(files))
        self.errors += collector.errors
        self.data_files |= project._data_files
        project._release()
        return changes, collector.warnings
