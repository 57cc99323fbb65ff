"""A body of code that may hold the cause: a project, an installed package or a few lines."""

import contextlib
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from packaging.version import Version

from mlmigrate.diagnose.failures import Failure
from mlmigrate.diagnose.places import Place, find_place
from mlmigrate.diagnose.tracing import Distances, trace
from mlmigrate.matching.rules import Rule
from mlmigrate.planning.packs import pack_of
from mlmigrate.planning.planner import plan_from, read_project
from mlmigrate.planning.plans import Plan
from mlmigrate.planning.reading import Progress, Sources, no_progress
from mlmigrate.planning.requests import Request
from mlmigrate.planning.runs import analyse
from mlmigrate.source.discovery import Selection
from mlmigrate.source.parsing import deep_recursion
from mlmigrate.versions.ranges import Range


@dataclass(eq=False)
class Site:
    selection: Selection
    request: Request
    base: Path = Path()
    """The folder from which its paths count."""
    package: str | None = None
    """Its name and version, if it is installed."""
    jobs: int = 1
    progress: Progress = no_progress

    @cached_property
    def plan(self) -> Plan:
        """The full migration."""
        return self._plan(self.request)

    def places(self, failure: Failure) -> list[Place]:
        found = (
            find_place(f, self._sources.documents) for f in dict.fromkeys(failure.frames[::-1])
        )
        return [place for place in found if place][::-1]

    def distances(self, places: list[Place]) -> Distances:
        paths = {place.path for place in places}
        files = [at for at, document in self._sources.documents.items() if document.path in paths]
        if not files:
            return {}
        with deep_recursion():
            return trace(analyse(self._sources, files, self.plan.versions), places)

    def detected(self, rule: Rule) -> Range | None:
        pack = pack_of(rule)
        ranges = (v.get(pack.name) for v in self._all_versions() if pack)
        return min(filter(None, ranges), key=lambda span: span.source, default=None)

    def plan_if_older(self, rule: Rule) -> Plan | None:
        """Its changes if the code is from before the library changed, as the error suggests."""
        pack, span, request = pack_of(rule), self.detected(rule), copy(self.request)
        if pack is None or span is None or rule.id not in request.rules:
            return None
        if pack.name not in request.versions:
            older = [
                v for v in map(Version, pack.releases) if rule.changed and v < Version(rule.changed)
            ]
            source = min([span.source, *older[-1:]])
            request.versions = {**request.versions, pack.name: Range(source, span.target)}
        request.options = {*request.options, *filter(None, [rule.option])}
        return self._plan(request)

    def _all_versions(self) -> Iterable[dict[str, Range]]:
        return map(dict, self.plan.subprojects.values() or [self.plan.versions])

    @cached_property
    def _sources(self) -> Sources:
        with contextlib.chdir(self.base):
            return read_project(self.selection, self.jobs, self.progress)

    def _plan(self, request: Request) -> Plan:
        sources = self._sources
        with contextlib.chdir(self.base):
            return plan_from(sources, self.selection, request, self.progress)
