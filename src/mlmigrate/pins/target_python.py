"""Choose the Python that the pins are for. The migrated code runs on the earlier ones too."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from packaging.version import Version

from mlmigrate.pins.libraries import Library
from mlmigrate.pins.packages import known_packages
from mlmigrate.pins.whole_file import Listing, Repinning
from mlmigrate.ranges import is_detected
from mlmigrate.versions.declared.requirements import Purpose, Requirement


class Choice(NamedTuple):
    repinning: Repinning
    newest: Version
    """This is the Python that the code was migrated to."""
    causes: Sequence[Requirement] = ()
    """These have wheels for the chosen Python, and none for the newest."""


def choose(listing: Listing, libraries: Sequence[Library], is_open: bool) -> Choice:
    """Take the newest Python on which pip has to build the fewest packages.

    `is_open` says that the user has asked for none.
    """
    best = newest = Repinning(listing, libraries)
    fewest = most = _to_build(newest)
    for python in _earlier_pythons(libraries) if is_open else ():
        if not fewest:
            break
        other = Repinning(listing, [library.on_python(python) for library in libraries])
        if len(built := _to_build(other)) < len(fewest):
            best, fewest = other, built
    return Choice(best, newest.python, [found for found in most if found not in fewest])


def _to_build(repinning: Repinning) -> list[Requirement]:
    return [r for r in repinning.listed if r.purpose is Purpose.RUN and repinning.source_for(r)]


def _earlier_pythons(libraries: Sequence[Library]) -> Iterator[Version]:
    """They come newest first, and none is before the one that the project has already."""
    language = next((library for library in libraries if library.pack.is_language), None)
    if language is None or not is_detected(language.span):
        return
    releases = [library.pack.history.release(library.span.target) for library in libraries]
    for python in map(Version, reversed(language.pack.releases)):
        is_offered = all(str(python) in r.pythons for r in releases if r and r.pythons)
        is_between = language.span.earliest <= python < language.span.target
        if is_between and is_offered and known_packages().covers(python):
            yield python
