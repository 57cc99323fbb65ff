"""Read, analyse, match and check: everything that leads up to a plan."""

import gc
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from mlmigrate.analysis.solve import solve
from mlmigrate.matching.project import Project
from mlmigrate.planning.checking import Target, settle
from mlmigrate.planning.collecting import Collector
from mlmigrate.planning.findings import Change
from mlmigrate.planning.packs import installed_packs
from mlmigrate.planning.plans import Plan
from mlmigrate.planning.reading import Progress, Sources, read_sources
from mlmigrate.planning.requests import Request, parse_ranges
from mlmigrate.rewrite.imports import Removable
from mlmigrate.source.discovery import Selection, select_files
from mlmigrate.source.parsing import deep_recursion
from mlmigrate.versions.ranges import Range, following, parse_range

StrPath = str | os.PathLike[str]


def plan(
    paths: StrPath | Iterable[StrPath],
    ranges: Mapping[str, str],
    *,
    select: Collection[str] = (),
    ignore: Collection[str] = (),
    exclude: Collection[str] = (),
    options: Collection[str] = (),
    jobs: int = 1,
    progress: Progress = lambda stage, done, total: None,
) -> Plan:
    """Work out the migration of `paths`, as in `plan("src", {"torch": "0.3..2.x"})`.

    Nothing is written. Raises UsageError for a bad request; a bad file is in `Plan.errors`.
    """
    request = Request(parse_ranges(ranges), select, ignore, options)
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    return plan_for(select_files([Path(p) for p in given], list(exclude)), request, jobs, progress)


def plan_for(selection: Selection, request: Request, jobs: int, progress: Progress) -> Plan:
    installed, versions = installed_packs(), dict(request.versions)
    modules = {module for pack in installed.values() for module in (pack.name, *pack.modules)}
    libraries = frozenset(name for pack in installed.values() for name in pack.import_names)
    with deep_recursion(), _without_collector():
        sources = read_sources(selection, libraries, jobs, progress)
        versions |= _followers(versions, sources)
        packs = [installed[name] for name in versions]
        readable = [location for location in selection.targets if location in sources.units]
        editable = {sources.documents[location].path: location for location in readable}
        collector = Collector(packs, versions, request.rules, request.options, editable)
        changes: list[Change] = []
        if readable:
            progress("Analysing", 0, len(readable))
            models = [
                pack.model(
                    versions.get(name) or parse_range(pack.releases[-1], name, pack.releases)
                )
                for name, pack in installed.items()
            ]
            solver = solve(sources.units, sources.modules, models)
            project = Project(solver, sources.units, sources.documents, versions, sorted(modules))
            for done, location in enumerate(readable, 1):
                changes += collector.collect(project._file(location), request.passes)
                progress("Matching", done, len(readable))

    targets = {}
    for path in {path for change in changes for path in change.paths}:
        unit = sources.units[editable[path]]
        is_package = unit.location.stem == "__init__"  # whose imports are its interface
        exported = frozenset(unit.summary.globals if is_package else unit.exported)
        document = sources.documents[unit.location]
        exported |= document.notebook.unread_words if document.notebook else set()
        targets[path] = Target(document, Removable(libraries, exported))
    changes, results = settle(sorted(dict.fromkeys(changes), key=Change.order), targets)
    return Plan(
        versions=versions,
        files=tuple(editable),
        errors=tuple(sorted({*selection.errors, *sources.errors, *collector.errors})),
        skipped=tuple(sorted(set(selection.skipped))),
        warnings=(*selection.warnings, *dict.fromkeys(collector.warnings)),
        _changes=tuple(changes),
        _chosen=tuple(c for c in changes if c.finding.confidence != "manual"),
        _targets=targets,
        _results=results,
        _is_piped=bool(selection.contents),
    )


def _followers(versions: Mapping[str, Range], sources: Sources) -> dict[str, Range]:
    """The packs that those with a range bring along, if the project imports their library."""
    imported = {name for unit in sources.units.values() for name in unit.group.libraries}
    return {
        name: following(leader, versions[leader], fitting)
        for name, pack in installed_packs().items()
        for leader, fitting in pack.follows.items()
        if name not in versions and leader in versions and pack.import_names & imported
    }


@contextmanager
def _without_collector() -> Iterator[None]:
    """The graph only grows, so the cycle collector would scan it again and again for nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
