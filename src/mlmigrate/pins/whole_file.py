"""Decide what becomes of each requirement of a project, so that they install together."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from mlmigrate.frozen import frozen
from mlmigrate.packs.rules import Pack
from mlmigrate.pins import conda
from mlmigrate.pins.consequences import Consequences
from mlmigrate.pins.libraries import Library
from mlmigrate.pins.packages import OLDEST_PYTHON, known_packages
from mlmigrate.pins.relaxing import floor_of
from mlmigrate.pins.rewriting import KEEP, Move
from mlmigrate.pins.specifiers import has_upper_bound, lower_bound, overlap
from mlmigrate.pins.wheels import has_wheel, source_of
from mlmigrate.versions.declared.requirements import Requirement

_DROP = Move(is_dropped=True)
_FREE = Move(specifier="")


class Place(Enum):
    """The kind of list that a requirement stands in."""

    FILE = auto()
    CONDA_FILE = auto()
    """It has a pip section, or can be given one."""
    COMMAND = auto()
    """A name without a version may be conda's here, and the next command may use anything."""


@frozen
class Listing:
    """What a project lists, and what it does with it."""

    files: Sequence[Sequence[Requirement]]
    imported: Collection[str]
    bystanders: Collection[Requirement]
    """These are the pins of a frozen environment that the code does not use."""
    is_unused: Callable[[Requirement], bool]
    strange_modules: Callable[[], Collection[str]]
    """It gives the imported modules whose package is not known."""
    held: Sequence[Pack]
    """The code imports these libraries, but this run may not move their pins."""
    environment: Mapping[str, Version]


class Repinning:
    def __init__(self, listing: Listing, libraries: Sequence[Library]) -> None:
        self.listing = listing
        self.libraries = libraries
        self.held = {package: pack for pack in listing.held for package in pack.history.packages}
        self.python = _target_python(libraries)
        self.listed = [r for file in listing.files for r in file if r.applies_to(self.python)]
        raised = [lib for lib in libraries if any(map(lib.move_for, filter(lib.owns, self.listed)))]
        changed = [lib for lib in libraries if lib.span.source < lib.span.target]
        self._freed = {name for lib in changed for name in lib.pack.history.bundled}
        # A project that is up to date keeps its other pins, whatever Python they are for.
        self._is_moving = bool(raised) or any(
            not change.is_manual for lib in changed for change in lib.changes
        )
        self._is_moving |= any(lib.span.is_recorded for lib in changed)  # an earlier stage's edits
        pins = defaultdict(list)
        for found in self.listed:
            if found.name not in self._freed:
                pins[on_pypi(found)].append(found.versions)
        self.consequences = Consequences(
            self.python,
            pins,
            {
                n: lib.release_under(self.listed)
                for lib in libraries
                for n in lib.pack.history.packages
                if n not in self._freed
            },
            {name for library in raised for name in library.pack.history.packages},
            self.held,
            listing.environment,
        )
        if self._is_moving:
            self.consequences.settle()

    def concerns(self, found: Requirement) -> bool:
        return self._is_moving and found.applies_to(self.python)

    def library_of(self, found: Requirement) -> Library | None:
        """It is None for a library whose version another one dictates."""
        owners = (library for library in self.libraries if library.owns(found))
        return None if found.name in self._freed else next(owners, None)

    def move_for(self, found: Requirement, place: Place = Place.FILE) -> Move | None:
        if not self.concerns(found):
            return None
        if found.style == "conda":
            move = self._conda_move(found, place)
        else:
            move = self._published(found) or self._pip_move(found, place)
        if move is None and found.is_conda_leftover:
            return _FREE
        if move is None and found.is_misspelt:
            return Move(specifier=found.specifier)
        return move or (KEEP if found.build else None)

    def is_loosened(self, found: Requirement) -> bool:
        """Tell whether it is a bystander that may hold back, or refuse, the packages that move."""
        name = on_pypi(found)
        if found not in self.listing.bystanders or found.address:
            return False
        is_in_doubt = found.style == "conda" or not known_packages().is_known(name)
        return is_in_doubt and self.consequences.can_stay(name, found.versions)

    def is_dropped_unused(self, found: Requirement) -> bool:
        """Tell whether it goes only because no use of it was found, which may be mistaken."""
        if not _can_go(found) or self._belongs_to_the_old(found):
            return False
        is_bystander, name = found in self.listing.bystanders, on_pypi(found)
        if found.address:
            return is_bystander and found.is_source
        packages, floor = known_packages(), SpecifierSet(floor_of(found))
        is_leftover = is_bystander and not packages.is_tool(name)
        if found.style == "conda":
            return is_leftover
        is_in_trouble = self.left_behind_by(name) or packages.origin_of(name)
        if is_in_trouble or source_of(name, floor, self.python):
            return is_bystander or self.listing.is_unused(found)
        return is_leftover and not (packages.is_known(name) or has_wheel(name, floor, self.python))

    def left_behind_by(self, name: str) -> str | None:
        """Return the library that it no longer fits. One that is held on a refuge does fit."""
        if any(name in lib.pack.history.packages and lib.is_on_refuge for lib in self.libraries):
            return None
        leaders = self.consequences.raised.intersection(known_packages().built_for(name))
        return min(leaders, default=None)

    def source_for(self, found: Requirement) -> str | None:
        """Return the package that pip has to build for it: itself, or one that it requires."""
        if found.style == "conda" or found.address or self.left_behind_by(on_pypi(found)):
            return None
        move, versions = self.move_for(found), found.versions
        if move and move.is_dropped:
            return None
        if move and move != KEEP:
            versions = SpecifierSet(
                f"=={move.release.base_version}" if move.release else move.specifier or ""
            )
        return source_of(move.name if move and move.name else on_pypi(found), versions, self.python)

    def _pip_move(self, found: Requirement, place: Place) -> Move | None:
        if library := self.library_of(found):
            return self._library_move(found, library, place)
        if found.name in self.held:
            return None
        if self._belongs_to_the_old(found):
            return _DROP
        if place is not Place.COMMAND and self.is_dropped_unused(found):
            return _DROP
        if place is not Place.COMMAND and on_pypi(found) != found.name:
            return self._renamed(found, Move(on_pypi(found), specifier=""))
        return self._other_release(found)

    def _library_move(self, found: Requirement, library: Library, place: Place) -> Move | None:
        """People list what pip never could install: Python itself, or a library by conda's name."""
        move, name = library.move_for(found), known_packages().name_on_pypi(found.name)
        if found.style != "pip" or place is Place.COMMAND:
            return move
        if library.pack.is_language:
            return _DROP if move and _can_go(found) else move
        if name != found.name and not (move and move.name):
            return self._renamed(found, replace(move or KEEP, name=name))
        return move

    def _conda_move(self, found: Requirement, place: Place) -> Move | None:
        name, library = on_pypi(found), self.library_of(found)
        if found.name in self.held:
            return None
        if not library and (self._belongs_to_the_old(found) or self.is_dropped_unused(found)):
            return _DROP
        move = library.move_for(found) if library else self._other_release(found)
        if place is Place.CONDA_FILE and self._leaves_conda(name):
            return conda.to_pip(found, move)
        if library and move and move.release and not library.pack.is_language:
            return replace(conda.library_move(library), name=move.name)
        if library or move == _FREE or name in self.held or self.left_behind_by(name):
            return move
        if self.is_loosened(found):
            return _FREE
        is_due = move or conda.is_built_for_one_python(found)
        return conda.lower_bound_move(found, self.python) if is_due else None

    def _leaves_conda(self, name: str) -> bool:
        migrated = {*self.consequences.libraries, *self.consequences.raised}
        return name not in self.held and not migrated.isdisjoint(known_packages().pip_leaders(name))

    def _published(self, found: Requirement) -> Move | None:
        """Put a release in the place of its makers' repository."""
        name = known_packages().published_from(found.address) if found.is_source else None
        if name is None or name in self.held or found.name not in ("", name):
            return None
        move = Move(name, specifier="")
        for library in (lib for lib in self.libraries if name in lib.pack.history.packages):
            if library.keeps_old_name:
                return None
            move = Move(library.pack.history.packages[name] or name, library.release)
        return self._renamed(found, move)

    def _renamed(self, found: Requirement, move: Move) -> Move:
        files = (file for file in self.listing.files if found in file)
        is_listed = all(any(r.name == move.name and r != found for r in file) for file in files)
        return _DROP if is_listed and _can_go(found) else move

    def _belongs_to_the_old(self, found: Requirement) -> bool:
        packages = known_packages()
        if not _can_go(found):
            return False
        is_internal = found.style == "conda" and packages.is_conda_internal(on_pypi(found))
        if is_internal and has_upper_bound(found.versions):
            return True
        if found in self.listing.bystanders and packages.is_only_a_dependency(found.name):
            return True  # whatever still needs it will bring it along
        leaders = packages.dropped_with(found.name)
        if found.name not in self.listing.imported:
            leaders += packages.needless_after(found.name)
        return (
            packages.is_stray(found.name)
            or (packages.covers(self.python) and packages.is_obsolete(found.name))
            or not self.consequences.raised.isdisjoint(leaders)
        )

    def _other_release(self, found: Requirement) -> Move | None:
        name, consequences = on_pypi(found), self.consequences
        if name in self._freed:
            return _FREE if has_upper_bound(found.versions) else None
        if self.left_behind_by(name):
            return None
        if self.is_loosened(found):
            return Move(specifier=floor_of(found))
        if consequences.can_stay(name, found.versions):
            return None
        if release := consequences.chosen.get(name) or consequences.libraries.get(name):
            return Move(release=release)
        limits = consequences.open_range(name, found.versions)
        floor = SpecifierSet(floor_of(found))  # lest an ancient release be taken for its wheel
        return Move(specifier=_shortest(limits & floor if overlap(limits, floor) else limits))


def on_pypi(found: Requirement) -> str:
    return known_packages().successor_of(found.name)


def _can_go(found: Requirement) -> bool:
    """One with a condition or with settings of its own is there on purpose."""
    return not (found.marker or found.has_fields)


def _target_python(libraries: Sequence[Library]) -> Version:
    """If Python itself is not migrated, it is the oldest with data that the libraries run on."""
    for library in libraries:
        if library.pack.is_language:
            return library.release
    releases = (library.pack.history.release(library.span.target) for library in libraries)
    newest = [max(map(Version, r.pythons)) for r in releases if r and r.pythons]
    return min([OLDEST_PYTHON, *newest])


def _shortest(limits: SpecifierSet) -> str:
    """The highest of the lower bounds, and the lowest of the upper ones."""
    floor = lower_bound(limits)
    ceilings = [clause for clause in limits if clause.operator in ("<", "<=")]
    ceiling = min(ceilings, key=lambda clause: Version(clause.version), default=None)
    return ",".join(filter(None, [f">={floor}" if floor else "", str(ceiling or "")]))
