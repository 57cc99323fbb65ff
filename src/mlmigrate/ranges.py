"""Parse `0.2->2.x` and its other spellings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache

from packaging.version import Version

from mlmigrate.errors import UsageError

_parsed = cache(Version)
_ARROW = re.compile(r"\s*(?:->|→|\.\.|:)\s*")


class Origin(Enum):
    """The origin says how migrate came by a range."""

    GIVEN = auto()
    DETECTED = auto()
    UNDATED = auto()
    """Detection found no evidence."""
    RECORDED = auto()
    """An earlier run detected it, and left it in the project's record."""
    CURRENT = auto()
    """With `--current`, the code counts as written for the target."""


@dataclass(frozen=True)
class Range:
    """The version that code was written for, and the one that it should run on."""

    source: Version
    target: Version
    evidence: tuple[str, ...] = field(default=("given",), compare=False)
    _earliest: Version | None = field(default=None, compare=False, repr=False)
    _origin: Origin = field(default=Origin.GIVEN, compare=False, repr=False)
    _proven_source: Version | None = field(default=None, compare=False, repr=False, kw_only=True)
    _latest: Version | None = field(default=None, compare=False, repr=False, kw_only=True)

    @property
    def earliest(self) -> Version:
        """The oldest possible source.

        It is before `source` if that was detected, and the evidence leaves older releases open.
        """
        return self._earliest or self.source

    @property
    def latest(self) -> Version:
        """The newest possible source. It is after `source` at the old end of an interval."""
        return self._latest or self.source

    @property
    def is_recorded(self) -> bool:
        """It says whether an earlier run has edited the code, which may thus hold newer
        spellings.
        """
        return self._origin is Origin.RECORDED

    def starts_before(self, version: str) -> bool:
        return is_before(self.source, version)

    def reaches(self, version: str) -> bool:
        return not is_before(self.target, version)


def origin_of(span: Range) -> Origin:
    """This is a function, and no property, because the members of `Range` are public."""
    return span._origin  # noqa: SLF001


def proven_source(span: Range) -> Version:
    """The latest release that the code may be for, if the project's prose is wrong."""
    return span._proven_source or span.source  # noqa: SLF001


def is_detected(span: Range) -> bool:
    return origin_of(span) in (Origin.DETECTED, Origin.UNDATED, Origin.RECORDED)


@cache
def is_before(version: Version, other: str) -> bool:
    return version < Version(other)


def parse_range(
    text: str, library: str, releases: Sequence[str], to: Version | None = None
) -> Range:
    """`releases` are the library's minor releases, oldest first. `to` is the default target."""
    ends = _ARROW.split(text.strip())
    if len(ends) > 2 or not all(ends):
        example = f"{releases[0]}..{releases[-1]}"
        raise UsageError(f"--{library} {text}: expected a range such as {example}")
    source = _candidates(ends[0], library, releases)[0]
    target = _candidates(ends[1] if ends[1:] else str(to or releases[-1]), library, releases)[-1]
    if source > target:
        raise UsageError(f"--{library} {text}: the range runs backwards; migrate only upgrades")
    return Range(source, target)


def following(leader: str, versions: Range, fitting: Mapping[str, str]) -> Range:
    """Return the range of a library whose releases go with those of another."""
    source, target = (fitted(end, fitting) for end in (versions.source, versions.target))
    return Range(source, target, (f"follows {leader}",))


def fitted(version: Version, fitting: Mapping[str, str]) -> Version:
    earlier = [own for other, own in fitting.items() if Version(other) <= version]
    return Version(earlier[-1] if earlier else next(iter(fitting.values())))


def is_release(text: str, releases: Sequence[str]) -> bool:
    try:
        return bool(_candidates(text, "", releases))
    except UsageError:
        return False


def _candidates(text: str, library: str, releases: Sequence[str]) -> list[Version]:
    """Return the versions that `text` may mean: several for `2.x`, one for `0.4.1`."""
    try:
        release = Version(re.sub(r"\.[xX*]$", "", text)).release
    except ValueError:
        raise UsageError(f"--{library}: {text!r} is not a version") from None
    known = list(map(_parsed, releases))
    matches = [version for version in known if version.release[: len(release)] == release]
    if not matches and any(version.release[:2] == release[:2] for version in known):
        matches = [Version(".".join(map(str, release)))]
    if not matches:
        raise UsageError(
            f"--{library}: {text} is not a release that migrate knows "
            f"({releases[0]} to {releases[-1]})"
        )
    return matches
