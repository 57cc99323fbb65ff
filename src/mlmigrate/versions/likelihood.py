"""Which part of an open interval the code is probably for. This never decides an edit."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, NamedTuple

from packaging.version import Version

from mlmigrate.source.document import Document
from mlmigrate.versions.clues import Clue
from mlmigrate.versions.dates import FEWEST_DAYS, installed_on
from mlmigrate.versions.declared.files import Trust
from mlmigrate.versions.dialect import python_3_habit, tested_on_python_3

if TYPE_CHECKING:
    from mlmigrate.packs.rules import Pack

_PYTHON_3 = Version("3.6")  # what it lacks is a sign of Python 2
_LAG = timedelta(days=91)  # by which an installation may trail the releases
_LAG_OF_AN_IMPORT = timedelta(days=365)  # a commit or two may bring code that is much older


class LikelyStart(NamedTuple):
    release: Version
    """The code is unlikely to be for an earlier one."""
    reason: str


def likely_start(
    pack: Pack, clues: Sequence[Clue], documents: Sequence[Document], days: Sequence[str]
) -> LikelyStart | None:
    """`days` are those with commits to the code. A single clue of older code outweighs them."""
    if pack.is_language:
        declared = _from_test_settings(documents) or _from_prose(clues)
        if declared and declared.release.major == _PYTHON_3.major:  # it may name Python 2 as well
            has_leftover = any(_speaks_for_earlier(c, _PYTHON_3) for c in clues if c.trust is None)
            return None if has_leftover else declared._replace(release=_PYTHON_3)
        found = _from_habits(documents) or _from_language_history(pack, days)
        is_older = found and any(_speaks_for_earlier(clue, found.release) for clue in clues)
        return None if is_older else found
    candidates = [_from_history(pack, clues, days), _from_prose(clues)]
    return max(filter(None, candidates), default=None)


def _speaks_for_earlier(clue: Clue, release: Version) -> bool:
    return clue.is_leftover or (clue.high is not None and clue.high < release)


def _from_language_history(pack: Pack, days: Sequence[str]) -> LikelyStart | None:
    found = _worked_on(pack, days, _late(days))
    return found and found._replace(release=_PYTHON_3)


def _from_history(pack: Pack, clues: Sequence[Clue], days: Sequence[str]) -> LikelyStart | None:
    """Code fits the releases of the time when it was worked on, not that of a stray late fix.

    If it has older spellings than that, the late work was no upgrade, and only its start counts.
    An old spelling beside one that needs a later release is a leftover, which says no more.
    """
    found = _worked_on(pack, days, _late(days))
    ceiling = min((clue.high for clue in clues if clue.high), default=None)
    if not (found and ceiling and ceiling < found.release):
        return found
    found = _worked_on(pack, days, 0)
    code = (clue for clue in clues if clue.trust is None)
    floor = max((LikelyStart(clue.low, clue.text) for clue in code if clue.low), default=None)
    if found and floor and floor.release > ceiling:
        return max(found, floor)
    return found and found._replace(release=min(found.release, ceiling))


def _late(days: Sequence[str]) -> int:
    """Return the number of the day by which three quarters of them had passed."""
    return (len(days) - 1) * 3 // 4


def _worked_on(pack: Pack, days: Sequence[str], number: int) -> LikelyStart | None:
    if not days:
        return None
    lag = _LAG
    if len(days) < FEWEST_DAYS:  # people change their Python less often than their libraries
        lag = _LAG_OF_AN_IMPORT * (2 if pack.is_language else 1)
    release = installed_on(pack, days[number], lag)
    reason = f"the code was worked on until {days[number]} or later"
    return LikelyStart(release, reason) if release else None


def _from_prose(clues: Sequence[Clue]) -> LikelyStart | None:
    """A README that names several releases has the code running on the last of them."""
    named = (c for c in clues if c.trust is Trust.PROSE and c.low and c.low == c.high)
    starts = (LikelyStart(clue.low, clue.text) for clue in named if clue.low)
    found = max(starts, default=None)
    code = (clue for clue in clues if clue.trust is not Trust.PROSE)
    is_older = found and any(_speaks_for_earlier(clue, found.release) for clue in code)
    return None if is_older else found


def _from_test_settings(documents: Sequence[Document]) -> LikelyStart | None:
    names = (tested_on_python_3(document.location.parent) for document in documents[:1])
    return next((LikelyStart(_PYTHON_3, f"{n} tests it on Python 3") for n in names if n), None)


def _from_habits(documents: Sequence[Document]) -> LikelyStart | None:
    habits = (f"{d.path} {habit}" for d in documents if (habit := python_3_habit(d)))
    return next((LikelyStart(_PYTHON_3, habit) for habit in habits), None)
