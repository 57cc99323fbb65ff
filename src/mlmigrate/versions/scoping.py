"""Which packs run on which files, over which ranges."""

from collections.abc import Mapping
from dataclasses import field, replace
from pathlib import Path

from packaging.version import Version

from mlmigrate.frozen import frozen
from mlmigrate.packs.installed import installed_packs
from mlmigrate.project.requests import Request
from mlmigrate.ranges import Origin, Range, fitted, following, proven_source
from mlmigrate.versions.estimates import Estimate
from mlmigrate.versions.record import Remainder
from mlmigrate.versions.survey import Subproject


@frozen
class Scope:
    root: Path
    files: list[Path]
    versions: Mapping[str, Range]
    remainder: Remainder | None = None
    """If an earlier run has left one, its recorded ranges hold only for the lines listed there."""
    unlisted: Mapping[str, Range] = field(default_factory=dict)
    """For the other lines, these ranges take the place of the recorded ones."""

    @property
    def key(self) -> tuple[object, ...]:
        """Scopes with equal keys can share an analysis."""
        return tuple(
            (name, r.earliest, r.source, r.target, r.is_recorded, proven_source(r))
            for name, r in self.versions.items()
        )


def scope_of(project: Subproject, request: Request) -> Scope:
    packs, versions = installed_packs(), dict(request.versions)
    for name, found in project.estimates.items():
        if name in versions:
            continue
        leaders = [leader for leader in packs[name].follows if leader in request.versions]
        if leaders:
            versions[name] = following(
                leaders[0], versions[leaders[0]], packs[name].follows[leaders[0]]
            )
        elif request.detects:
            refuge = None if name in request.targets else project.refuges.get(name)
            versions[name] = _detected(found, refuge or target_of(name, request))
    for name, ceiling in project.ceilings.items() if request.obeys_pins else ():
        if name in versions and ceiling < versions[name].target:
            versions[name] = replace(versions[name], source=ceiling, target=ceiling)
    return Scope(project.root, project.files, dict(sorted(versions.items())))


def target_of(name: str, request: Request) -> Version:
    pack = installed_packs()[name]
    if name in request.targets:
        return request.targets[name]
    if leader := next(iter(pack.follows), None):
        return fitted(target_of(leader, request), pack.follows[leader])
    return Version(pack.releases[-1])


def _detected(found: Estimate, target: Version) -> Range:
    origin = Origin.DETECTED if found.is_dated else Origin.UNDATED
    earliest, source = min(found.low, target), min(found.high, target)
    return Range(source, target, found.evidence, earliest, origin, _proven_source=found.proven_high)


def left_behind(projects: list[Subproject], scopes: list[Scope]) -> list[str]:
    """Return the packs that did not run, although their library's code looks old."""
    return sorted(
        {
            name
            for project, scope in zip(projects, scopes, strict=True)
            for name, found in project.estimates.items()
            if name not in scope.versions and found.is_bounded
            if found.high < Version(installed_packs()[name].releases[-1])
        }
    )
