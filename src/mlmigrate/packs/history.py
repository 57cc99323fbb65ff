"""What a pack knows about its library's past, for detecting versions and for pins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from packaging.version import Version

if TYPE_CHECKING:
    from packaging.requirements import Requirement


class Release(NamedTuple):
    requirement: str
    """Its last patch, as `torch==1.7.1`."""
    date: str
    """This is the date of its first patch, as `2020-10-27`."""
    pythons: Sequence[str] = ()
    """Those that it has wheels for; none if any will do."""
    note: str = ""
    """How to get it, if the usual way fails."""


class Refuge(NamedTuple):
    """Code that is no newer than this release, or that uses one of the names, is held on it."""

    release: Version
    names: Sequence[str]

    def shelters(self, feature: str) -> bool:
        return any(f"{feature}.".startswith(f"{name}.") for name in self.names)


@dataclass(frozen=True, eq=False)
class History:
    packages: Mapping[str, str | None]
    """Its names on PyPI and conda, today's first. Each has the new name if it was renamed."""
    table: Path | None = None
    """Written by `make data`."""
    unlisted: Mapping[str, Release] = field(default_factory=dict)
    """The releases that the table lacks."""
    idioms: Mapping[str, str] = field(default_factory=dict)
    """Globs for code, with the releases that it fits: `{"*.sum(keepdim=)": "0.2.."}`."""
    spans: Mapping[str, str] = field(default_factory=dict)
    """Requirements that imply a span of releases, as `{"keras<2.3": "..1.15"}`."""
    companions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For a span of releases, the requirements that it runs with but does not declare."""
    needs: Mapping[str, str] = field(default_factory=dict)
    """Words that its fixes may write, such as a module, with the package that each needs."""

    bundled: Sequence[str] = ()
    """Packages whose version it dictates, so that their pins must go when its own is raised."""

    providers: Mapping[str, str] = field(default_factory=dict)
    """Modules that old code imports without saying so in its requirements, with their package."""

    refuge: Refuge | None = None
    """For a retired library, the old release that still runs."""

    @cached_property
    def releases(self) -> dict[Version, Release]:
        """Oldest first."""
        rows = {Version(name): release for name, release in self.unlisted.items()}
        for line in self.table.read_text("utf-8").splitlines() if self.table else ():
            if not line.startswith("#"):
                name, requirement, date, *pythons = line.split()
                rows.setdefault(Version(name), Release(requirement, date, pythons))
        return dict(sorted(rows.items()))

    def release(self, version: Version) -> Release | None:
        return self.releases.get(Version(f"{version.major}.{version.minor}"))

    def companions_of(self, version: Version) -> "list[Requirement]":
        from packaging.requirements import Requirement  # it is slow to import

        spans = ((parse_span(span), lines) for span, lines in self.companions.items())
        return [
            Requirement(line)
            for (low, high), lines in spans
            if (low or version) <= version <= (high or version)
            for line in lines
        ]

    def current_on(self, date: str) -> Version | None:
        return max(
            (v for v, release in self.releases.items() if release.date <= date), default=None
        )


def parse_span(text: str) -> tuple[Version | None, Version | None]:
    """`0.2..`, `..0.3` or `1.0..1.2`"""
    low, high = (Version(end) if end else None for end in text.split(".."))
    return low, high
