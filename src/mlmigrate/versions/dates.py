"""What the dates of a project's commits say about the releases that it was written for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING, NamedTuple

from packaging.version import Version

from mlmigrate.versions.clues import Clue
from mlmigrate.versions.declared.files import Trust

if TYPE_CHECKING:
    from mlmigrate.packs.rules import Pack

FEWEST_DAYS = 3
"""With commits on fewer days, the history may only show when older code was put into git."""

_LONGEST_LAG = timedelta(days=730)  # by which an installation trails the releases
_PYTHON_2_LINGERED_UNTIL = "2018-01-01"
_FIRST_USED_PYTHON_3 = Version("3.4")


class Dates(NamedTuple):
    begun: str | None = None
    """The day of the first commit, if the history shows work on the code."""
    last: str | None = None
    """The day of the last commit to the code."""
    touched: str | None = None
    """The day of the last commit to any file."""


def date_hints(pack: Pack, dates: Dates) -> Iterator[Clue]:
    """Code cannot be for a release that came after it, and is hardly for one that was long gone."""
    if dates.last and (version := pack.history.current_on(dates.last)):
        yield Clue(None, version, f"its code was last committed on {dates.last}")
    if dates.begun and (version := installed_on(pack, dates.begun, _LONGEST_LAG)):
        yield Clue(version, None, f"its history begins on {dates.begun}")


def doubts_about_pins(pack: Pack, dates: Dates, clues: Sequence[Clue]) -> Iterator[Clue]:
    """Bots raise the pins of abandoned code, which may never have run on what they name."""
    if pack.is_language or not (dates.last and dates.touched):
        return
    written_for, committed = map(pack.history.current_on, (dates.last, dates.touched))
    pinned = [c.low for c in clues if c.trust in (Trust.PIN, Trust.LOCK) and c.low and c.high]
    if pinned and written_for and committed and written_for < min(pinned) <= committed:
        text = f"its code was last committed on {dates.last}, before that release came out"
        yield Clue(None, written_for, text)


def installed_on(pack: Pack, day: str, lag: timedelta) -> Version | None:
    """Return the release of an installation that was made this long before the day."""
    installed = (date.fromisoformat(day) - lag).isoformat()
    if pack.is_language:
        return _FIRST_USED_PYTHON_3 if installed >= _PYTHON_2_LINGERED_UNTIL else None
    return pack.history.current_on(installed)
