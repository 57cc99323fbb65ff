"""A requirements file for running the code as it is, with the evidence for each line."""

from collections.abc import Iterator, Mapping

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from mlmigrate.matching.rules import Pack
from mlmigrate.planning.packs import installed_packs
from mlmigrate.planning.survey import Subproject, Survey
from mlmigrate.report.escaping import printable
from mlmigrate.versions.declared.files import Trust
from mlmigrate.versions.estimates import Estimate
from mlmigrate.versions.history import Release, parse_span
from mlmigrate.versions.ranges import fitted

_NEVER = "9999"


def old_environment(survey: Survey, project: Subproject) -> Iterator[str]:
    packs, estimates = installed_packs(), project.estimates
    era, cause = _era(estimates, packs)
    chosen = {name: _choose(found, packs[name], era) for name, found in estimates.items()}
    for name in chosen:
        for leader, fitting in packs[name].follows.items():
            if leader in chosen and not estimates[name].exact:
                chosen[name] = fitted(chosen[leader], fitting)
    libraries = {n: v for n, v in chosen.items() if not packs[n].is_language}
    releases = {n: packs[n].history.release(v) for n, v in libraries.items()}
    for name in chosen.keys() - libraries.keys():
        python = _python(chosen[name], estimates[name], releases)
        yield f"# Python {python}"
        yield from _comments(estimates[name].evidence)
        # A library that nothing pins has to have a wheel for that Python.
        for other in libraries:
            if not estimates[other].exact and not packs[other].follows:
                libraries[other] = _with_wheel(
                    libraries[other], python, estimates[other], packs[other]
                )
    pinned = set()
    for name, version in libraries.items():
        found, history = estimates[name], packs[name].history
        release = history.release(version)
        yield ""
        yield from _comments(found.evidence)
        if version < found.high:
            yield f"# {cause}"
        if release and release.note:
            yield f"# {release.note}"
        yield found.exact or (
            release.requirement if release else f"{next(iter(history.packages))}=={version}.*"
        )
        pinned |= set(history.packages)
        for span, requirements in history.companions.items():
            low, high = parse_span(span)
            if (low or version) <= version <= (high or version):
                yield from (f"{line}  # known to fit {name} {version}" for line in requirements)
    if others := list(_other_requirements(survey, project, pinned | {"python"})):
        yield from ("", "# What else the project asks for", *others)


def _comments(evidence: tuple[str, ...]) -> Iterator[str]:
    return (f"# {printable(text)}" for text in evidence)


def _era(estimates: Mapping[str, Estimate], packs: Mapping[str, Pack]) -> tuple[str, str]:
    """The last day on which nothing that the code is known to predate had come out."""
    ends = [(_NEVER, "")]
    for name, found in estimates.items():
        later = [r.date for v, r in packs[name].history.releases.items() if v > found.high]
        if found.is_bounded and later and not packs[name].is_language:
            ends.append((min(later), f"the release of the time of {name} {found.high}"))
    return min(ends)


def _choose(found: Estimate, pack: Pack, era: str) -> Version:
    then = max((v for v, r in pack.history.releases.items() if r.date < era), default=found.low)
    return max(found.low, min(found.high, then))


def _python(wanted: Version, found: Estimate, releases: Mapping[str, Release | None]) -> Version:
    """The nearest that the code allows and that the most libraries have wheels for."""
    offers = [list(map(Version, r.pythons)) for r in releases.values() if r and r.pythons]
    candidates = {wanted, *(version for offer in offers for version in offer)}
    return max(
        (v for v in candidates if found.low <= v and (v.major == wanted.major)),
        key=lambda v: (
            sum(v in offer for offer in offers),
            v <= wanted,
            -abs(v.minor - wanted.minor),
        ),
    )


def _with_wheel(version: Version, python: Version, found: Estimate, pack: Pack) -> Version:
    fitting = [
        v
        for v, release in pack.history.releases.items()
        if found.low <= v <= found.high and (not release.pythons or str(python) in release.pythons)
    ]
    return max((v for v in fitting if v <= version), default=min(fitting, default=version))


def _other_requirements(survey: Survey, project: Subproject, pinned: set[str]) -> Iterator[str]:
    listed: dict[str, SpecifierSet] = {}
    for declaration in survey.declarations.get(project.root, ()):
        is_main = declaration.document.location.parent == project.root or declaration.cell
        counts = declaration.trust is Trust.BUILT or (declaration.trust is Trust.PIN and is_main)
        for found in declaration.requirements if counts else ():
            if found.style != "conda" and canonicalize_name(found.name) not in pinned:
                listed.setdefault(found.name, found.versions)
    return (f"{name}{versions}" for name, versions in listed.items())
