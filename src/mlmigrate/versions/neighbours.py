"""Let the libraries of a project date each other."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from packaging.version import Version

from mlmigrate.ranges import fitted
from mlmigrate.versions.clues import Clue
from mlmigrate.versions.declared.files import Trust
from mlmigrate.versions.estimates import Estimate, estimate

if TYPE_CHECKING:
    from mlmigrate.packs.rules import Pack


def estimate_together(
    clues: Mapping[Pack, Sequence[Clue]], date: str | None
) -> dict[str, Estimate]:
    """An old library needs an old Python, and that has only old releases of the others."""
    alone = {pack: estimate(found, pack.releases, ()) for pack, found in clues.items()}
    estimates: dict[str, Estimate] = {}
    python = None
    for pack in sorted(clues, key=lambda pack: (not pack.is_language, bool(pack.follows))):
        hints = _newest_python(alone) if pack.is_language else _from_python(pack, python)
        implied = _oldest_python(alone) if pack.is_language else _from_leaders(pack, estimates)
        found = [*clues[pack], *implied]
        estimates[pack.name] = estimate(found, pack.releases, [*hints, *_from_date(pack, date)])
        python = estimates[pack.name] if pack.is_language else python
    return estimates


def _oldest_python(estimates: Mapping[Pack, Estimate]) -> Iterator[Clue]:
    for pack, found in estimates.items():
        release = pack.history.release(found.low)
        if release and release.pythons and "2.7" not in release.pythons and found.low.major:
            # Only that it is Python 3: the oldest wheel is often newer than the oldest that works.
            yield Clue(Version("3.4"), None, f"{pack.name} {found.low} needs Python 3")


def _newest_python(estimates: Mapping[Pack, Estimate]) -> Iterator[Clue]:
    for pack, found in estimates.items():
        release = pack.history.release(found.high)
        if release and release.pythons and found.high < Version(pack.releases[-1]):
            last = max(map(Version, release.pythons))
            yield Clue(None, last, f"{pack.name} {found.high} has no wheel for a later one")


def _from_python(pack: Pack, python: Estimate | None) -> Iterator[Clue]:
    if python and python.is_bounded:
        offered = [
            version
            for version, release in pack.history.releases.items()
            if min(map(Version, release.pythons), default=python.high) <= python.high
        ]
        if offered:
            yield Clue(None, offered[-1], f"no later one has a wheel for Python {python.high}")


def _from_date(pack: Pack, date: str | None) -> Iterator[Clue]:
    """Code cannot be for a release that came after it, but may be for a much older one."""
    if version := pack.history.current_on(date) if date else None:
        yield Clue(None, version, f"its code was last committed on {date}")


def _from_leaders(pack: Pack, estimates: Mapping[str, Estimate]) -> Iterator[Clue]:
    for leader, fitting in pack.follows.items():
        if found := estimates.get(leader):
            low, high = (fitted(version, fitting) for version in (found.low, found.high))
            yield Clue(low, high if found.is_bounded else None, f"follows {leader}", Trust.PROSE)
