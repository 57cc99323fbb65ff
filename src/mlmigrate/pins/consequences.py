"""Work out, offline, which other packages have to move when some libraries do."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from mlmigrate.pins.packages import known_packages
from mlmigrate.pins.specifiers import has_upper_bound, overlap
from mlmigrate.pins.ties import ties_of
from mlmigrate.pins.wheels import is_built_for_its_day, lacks_wheel, later_wheels

_NEWEST = Version("99999")  # stands for whatever a resolver takes if nothing pins a package


@dataclass
class Consequences:
    """The releases that will be installed, and what those demand of all the other packages."""

    python: Version
    pins: Mapping[str, Sequence[SpecifierSet]]
    """This is what the project asks for, by the names on PyPI."""
    libraries: Mapping[str, Version]
    """The migration has settled these."""
    raised: set[str]
    """These do not stay on the release that the project had."""
    held: Collection[str] = ()
    """These may not move, whatever the others demand."""
    environment: Mapping[str, Version] = field(default_factory=dict)
    """A package that has to move goes to its release here, if it has one."""
    chosen: dict[str, Version | None] = field(default_factory=dict)
    """The other packages that get a new release. None where the resolver has to choose it."""
    _limits: dict[str, SpecifierSet] = field(default_factory=dict)
    _required: set[str] = field(default_factory=set)

    def settle(self) -> None:
        """Each step moves one package further up, so this ends."""
        self._update_limits()
        while name := next(self._unsettled(), None):
            self.chosen[name] = self._release_for(name)
            if self._is_pinned(name):
                self.raised.add(name)
            self._update_limits()

    def can_stay(self, name: str, versions: SpecifierSet) -> bool:
        if not has_upper_bound(versions):
            return True
        is_led_away = name not in self.libraries and any(
            leader in self.raised for leader in known_packages().leaders_of(name)
        )
        if is_led_away or later_wheels(name, versions, self.python):
            return False
        if is_built_for_its_day(name, self.python):
            return False
        return overlap(versions, self.limits_of(name)) and not self.is_tied_down(name, versions)

    def is_tied_down(self, name: str, versions: SpecifierSet) -> bool:
        """Tell whether these releases are known to refuse what is installed beside them."""
        return any(map(self._cannot_hold, ties_of(name, versions) or ()))

    def _cannot_hold(self, tie: Requirement) -> bool:
        pinned = self.chosen.get(tie.name) if self._is_pinned(tie.name) else None
        if release := self.libraries.get(tie.name) or pinned:
            return release not in tie.specifier
        if known_packages().is_plain_python(tie.name):
            return False
        is_outdated = later_wheels(tie.name, tie.specifier, self.python) is not None
        return is_outdated or not overlap(tie.specifier, self.limits_of(tie.name))

    def limits_of(self, name: str) -> SpecifierSet:
        usable = known_packages().usable_releases(name, self.python)
        return self._limits.get(name, SpecifierSet()) & usable

    def open_range(self, name: str, versions: SpecifierSet) -> SpecifierSet:
        """What a pin that cannot stay becomes, if no release is known to fit."""
        start = later_wheels(name, versions, self.python)
        limits, later = self.limits_of(name), SpecifierSet(f">={start}" if start else "")
        return limits & later if overlap(limits, later) else limits

    def _is_pinned(self, name: str) -> bool:
        return any(map(has_upper_bound, self.pins.get(name, ())))

    def _unsettled(self) -> Iterator[str]:
        for name in sorted({*self.pins, *self._required} - {*self.libraries, *self.held}):
            if name in self.chosen:
                release = self.chosen[name]
                is_final = release is None or name in self.environment
                is_due = not is_final and not self._fits(name, release or _NEWEST)
            elif self._is_pinned(name):
                is_due = not all(self.can_stay(name, versions) for versions in self.pins[name])
            else:
                is_due = name in self._required
            if is_due:
                yield name

    def _release_for(self, name: str) -> Version | None:
        """A pin takes the smallest step. What nothing pins gets the newest release."""
        if name in self.environment:
            return self.environment[name]
        packages = known_packages()
        known = packages.releases_of(name) if packages.covers(self.python) else []
        earlier = self.chosen.get(name) or Version("0")
        ordered = known if self._is_pinned(name) else reversed(known)
        return next((one for one in ordered if one > earlier and self._fits(name, one)), None)

    def _fits(self, name: str, release: Version) -> bool:
        if release not in self.limits_of(name):
            return False
        if lacks_wheel(name, SpecifierSet(f"=={release.base_version}"), self.python):
            return False
        return all(
            self.libraries[needed.name] in needed.specifier
            if needed.name in self.libraries
            else overlap(needed.specifier, self.limits_of(needed.name))
            and not lacks_wheel(needed.name, needed.specifier, self.python)
            for needed in known_packages().requirements_of(name, release)
        )

    def _update_limits(self) -> None:
        packages = known_packages()
        required: list[Requirement] = []
        beside: list[Requirement] = []
        for name, release in {**self.chosen, **self.libraries}.items():
            required += packages.requirements_of(name, release) if release else []
            beside += packages.beside(name, release or _NEWEST)
        self._required = {needed.name for needed in required}
        self._limits = _by_name([*required, *beside])


def _by_name(requirements: Iterable[Requirement]) -> dict[str, SpecifierSet]:
    limits: dict[str, SpecifierSet] = defaultdict(SpecifierSet)
    for needed in requirements:
        limits[needed.name] &= needed.specifier
    return dict(limits)
