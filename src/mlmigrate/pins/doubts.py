"""What the user has to see to once the pins have moved."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from mlmigrate.impacts import Impact
from mlmigrate.pins.packages import known_packages
from mlmigrate.pins.rewriting import KEEP, Move
from mlmigrate.pins.specifiers import has_upper_bound
from mlmigrate.pins.ties import has_no_ties, ties_of
from mlmigrate.pins.wheels import has_wheel
from mlmigrate.pins.whole_file import Repinning, on_pypi
from mlmigrate.versions.declared.requirements import Requirement

_ADDRESSES = (
    "These are given as source code, and not as wheels: {}. pip or `migrate env --build` has to "
    "build them, which may take git and a compiler. Their code was not migrated."
)
_UNKNOWN = "migrate cannot tell whether these still install: {}. `migrate env` finds out."


class Doubt(NamedTuple):
    about: Requirement
    message: str
    impact: Impact = "crash"


def doubts_about(
    staying: Mapping[Requirement, Move], repinning: Repinning, names_conda_forge: bool
) -> Iterator[Doubt]:
    """Each known fault is reported at its line. Addresses share one, as do the unknown."""
    addresses, unknown = [], []
    for found, move in staying.items():
        advice = None if names_conda_forge or move.goes_to_pip else _conda_advice(found, repinning)
        source = repinning.source_for(found)
        if fault := _fault(found, repinning) or advice:
            yield Doubt(found, fault)
        elif source in repinning.consequences.raised - {on_pypi(found)}:
            yield Doubt(found, f"This {found.name} asks for an older {source} than the new one.")
        elif source and not known_packages().is_plain_python(source):
            yield Doubt(found, _build_note(found, source, repinning), "warning")
        elif found.is_source:
            addresses += [found] if move == KEEP else []
        elif _is_unknown(found, move, repinning):
            unknown.append(found)
    for listed, message in ((addresses, _ADDRESSES), (unknown, _UNKNOWN)):
        if names := dict.fromkeys(found.name or found.repository for found in listed):
            yield Doubt(listed[0], message.format(", ".join(names)), "warning")


def _fault(found: Requirement, repinning: Repinning) -> str | None:
    name, consequences = on_pypi(found), repinning.consequences
    if leader := repinning.left_behind_by(name):
        return f"No release of {found.name} is known to work with the new {leader}."
    origin = known_packages().origin_of(name)
    if origin and found.style != "conda" and not found.address:
        return f"pip cannot get this {found.name} from PyPI. Install it {origin}."
    if found.name in repinning.held and not _held_can_stay(found, repinning):
        return (
            f"{found.name}{found.versions} does not install beside the pins that move. "
            f"It stays until all of the changes for {repinning.held[found.name].name} are made."
        )
    release, limits = consequences.libraries.get(name), consequences.limits_of(name)
    if release and release not in limits:
        return f"The other packages need {name}{limits}, not {release}."
    return None


def _held_can_stay(found: Requirement, repinning: Repinning) -> bool:
    if not repinning.held[found.name].is_language:
        return repinning.consequences.can_stay(on_pypi(found), found.versions)
    return found.versions.contains(f"{repinning.python}.0") or not has_upper_bound(found.versions)


def _conda_advice(found: Requirement, repinning: Repinning) -> str | None:
    name, consequences = on_pypi(found), repinning.consequences
    release = consequences.libraries.get(name)
    is_raised = found.style == "conda" and name in consequences.raised
    return known_packages().conda_advice(name, release) if is_raised and release else None


def _build_note(found: Requirement, source: str, repinning: Repinning) -> str:
    subject = found.name if source == on_pypi(found) else f"{found.name} needs {source}, which"
    return (
        f"{subject} has no wheel for Python {repinning.python.major}.{repinning.python.minor} on "
        "Linux. pip or `migrate env --build` has to build it, which may take a compiler."
    )


def _is_unknown(found: Requirement, move: Move, repinning: Repinning) -> bool:
    name, packages = on_pypi(found), known_packages()
    if repinning.library_of(found) or name in repinning.held:
        return False
    if move != KEEP:  # the resolver has to find a release, and the newest known one will not do
        is_open = move.specifier is not None and found.style != "conda"
        return is_open and repinning.consequences.is_tied_down(name, SpecifierSet())
    if not has_upper_bound(found.versions):
        return False
    if not packages.covers(repinning.python) or name in _tied_to_unknown_releases(repinning):
        return True
    if found.style == "conda" and found.build:
        return False  # only one that is built for any Python stays
    is_seen = ties_of(name, found.versions) is not None or has_no_ties(name)
    is_at_hand = has_wheel(name, found.versions, repinning.python) and is_seen
    return not (packages.is_known(name) or is_at_hand or packages.is_plain_python(name))


def _tied_to_unknown_releases(repinning: Repinning) -> set[str]:
    """Return what the raised libraries require in other releases than the one that they move to."""
    packages, consequences = known_packages(), repinning.consequences
    return {
        needed.name
        for name in consequences.raised & consequences.libraries.keys()
        if consequences.libraries[name] not in packages.releases_of(name)
        for release in packages.releases_of(name)
        for needed in packages.requirements_of(name, release)
    }
