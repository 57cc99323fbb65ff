"""Let the libraries of a project date each other."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from packaging.version import Version

from mlmigrate.ranges import fitted
from mlmigrate.versions.clues import Clue
from mlmigrate.versions.dates import Dates, date_hints, doubts_about_pins
from mlmigrate.versions.declared.files import Trust
from mlmigrate.versions.estimates import Estimate, estimate

if TYPE_CHECKING:
    from mlmigrate.packs.rules import Pack


def estimate_together(clues: Mapping[Pack, Sequence[Clue]], dates: Dates) -> dict[str, Estimate]:
    """An old library needs an old Python, and that has only old releases of the others.

    The same goes for new ones.
    """
    alone = {pack: estimate(found, pack.releases, ()) for pack, found in clues.items()}
    estimates: dict[str, Estimate] = {}
    python = None
    for pack in sorted(clues, key=lambda pack: (not pack.is_language, bool(pack.follows))):
        hints = _newest_python(alone) if pack.is_language else _from_python(pack, python)
        implied = _oldest_python(alone) if pack.is_language else _from_leaders(pack, estimates)
        found = [*clues[pack], *implied, *doubts_about_pins(pack, dates, clues[pack])]
        others = [*hints, *_from_followers(pack, alone), *date_hints(pack, dates)]
        estimates[pack.name] = estimate(found, pack.releases, others)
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
    if python and python.low.major > 2:
        built = {v: r.pythons for v, r in pack.history.releases.items() if r.pythons}
        offered = [v for v, pythons in built.items() if max(map(Version, pythons)) >= python.low]
        # Only if an earlier release had wheels for other Pythons: the very first had none at all.
        if offered and offered[0] != min(built):
            yield Clue(offered[0], None, f"no earlier one has a wheel for Python {python.low}")


def _from_followers(pack: Pack, estimates: Mapping[Pack, Estimate]) -> Iterator[Clue]:
    for follower, found in estimates.items():
        fitting = follower.follows.get(pack.name, {}) if found.is_dated else {}
        if first := next((v for v, own in fitting.items() if Version(own) >= found.low), None):
            yield Clue(Version(first), None, f"{follower.name} {found.low} needs it")


def _from_leaders(pack: Pack, estimates: Mapping[str, Estimate]) -> Iterator[Clue]:
    for leader, fitting in pack.follows.items():
        if found := estimates.get(leader):
            low, high = (fitted(version, fitting) for version in (found.low, found.high))
            yield Clue(low, high if found.is_bounded else None, f"follows {leader}", Trust.PROSE)
