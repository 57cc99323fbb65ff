"""Read, analyse, match and check: everything that leads up to a plan."""

import gc
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from mlmigrate.planning.checking import Target, edits_by_path, settle
from mlmigrate.planning.findings import Change
from mlmigrate.planning.packs import installed_packs
from mlmigrate.planning.pinning import moved_pins
from mlmigrate.planning.plans import Plan
from mlmigrate.planning.reading import Progress, Sources, no_progress, read_sources
from mlmigrate.planning.requests import Request, parse_ranges
from mlmigrate.planning.runs import Runs
from mlmigrate.planning.scoping import Scope, left_behind, scope_of
from mlmigrate.planning.survey import Survey
from mlmigrate.rewrite.imports import Removable
from mlmigrate.source.discovery import Selection, display_path, select_files
from mlmigrate.source.parsing import deep_recursion

StrPath = str | os.PathLike[str]


def plan(
    paths: StrPath | Iterable[StrPath],
    ranges: Mapping[str, str] | None = None,
    *,
    select: Collection[str] = (),
    ignore: Collection[str] = (),
    exclude: Collection[str] = (),
    options: Collection[str] = (),
    jobs: int = 1,
    progress: Progress = no_progress,
) -> Plan:
    """Work out the migration of `paths`, as in `plan("src", {"torch": "0.3..2.x"})`.

    Without ranges, the versions are detected. Nothing is written.
    Raises UsageError for a bad request; a bad file is in `Plan.errors`.
    """
    request = Request(parse_ranges(ranges or {}), select, ignore, options, detects=not ranges)
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    return plan_for(select_files([Path(p) for p in given], list(exclude)), request, jobs, progress)


def read_project(selection: Selection, jobs: int, progress: Progress) -> Sources:
    with deep_recursion(), _without_collector():
        return read_sources(selection, _libraries(), jobs, progress)


def plan_for(selection: Selection, request: Request, jobs: int, progress: Progress) -> Plan:
    return plan_from(read_project(selection, jobs, progress), selection, request, progress)


def plan_from(sources: Sources, selection: Selection, request: Request, progress: Progress) -> Plan:
    survey = Survey(selection, sources)
    scopes = [scope_of(project, request) for project in survey.subprojects]
    readable = [location for location in selection.targets if location in sources.units]
    editable = {sources.documents[location].path: location for location in readable}
    runs = Runs(sources, request, editable, progress)
    changes: list[Change] = []
    alike: dict[object, list[Scope]] = defaultdict(list)
    for scope in scopes:
        alike[scope.key].append(scope)
    with deep_recursion(), _without_collector():
        for group in alike.values():
            files = sorted(file for scope in group for file in scope.files)
            changes += runs.changes(files, group[0].versions)

    paths = {path for change in changes for path in change.paths}
    targets = {path: _target(editable[path], sources) for path in paths}
    changes, results = settle(sorted(dict.fromkeys(changes), key=Change.order), targets)
    for declaration, change in moved_pins(survey, scopes, changes, selection, request):
        path = declaration.document.path
        plain = Target(declaration.document, Removable(frozenset(), frozenset()))
        targets[path] = _target(editable[path], sources) if path in editable else plain
        changes.append(change)
        if edits := edits_by_path(changes).get(path):
            results[path] = targets[path].migrated(edits)
    changes.sort(key=Change.order)
    scopes_by_size = sorted(scopes, key=lambda scope: -len(scope.files))
    return Plan(
        versions=scopes_by_size[0].versions if scopes else request.versions,
        subprojects={display_path(s.root): s.versions for s in scopes} if len(alike) > 1 else {},
        files=tuple(editable),
        errors=tuple(sorted({*selection.errors, *sources.errors, *runs.errors})),
        skipped=tuple(sorted(set(selection.skipped))),
        warnings=(*selection.warnings, *dict.fromkeys(runs.warnings)),
        _changes=tuple(changes),
        _chosen=tuple(c for c in changes if c.finding.confidence != "manual"),
        _targets=targets,
        _results=results,
        _is_piped=bool(selection.contents),
        _left_behind=tuple(left_behind(survey.subprojects, scopes)),
    )


def _libraries() -> frozenset[str]:
    return frozenset(name for pack in installed_packs().values() for name in pack.import_names)


def _target(location: Path, sources: Sources) -> Target:
    unit, document = sources.units[location], sources.documents[location]
    exported = frozenset(unit.exported)
    exported |= document.notebook.unread_words if document.notebook else set()
    return Target(document, Removable(_libraries(), exported))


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
