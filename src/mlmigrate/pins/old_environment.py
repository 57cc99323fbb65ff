"""What it takes to run the code as it is, with the evidence for each choice."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from packaging.requirements import Requirement
from packaging.version import Version

from mlmigrate.packs.history import Release
from mlmigrate.packs.installed import installed_packs
from mlmigrate.packs.rules import Pack
from mlmigrate.pins import needs
from mlmigrate.pins.needs import Need, Needs
from mlmigrate.pins.packages import known_packages
from mlmigrate.ranges import fitted
from mlmigrate.source.escaping import printable
from mlmigrate.source.git import last_commit_date
from mlmigrate.versions.declared.requirements import Requirement as Declared
from mlmigrate.versions.estimates import Estimate
from mlmigrate.versions.survey import Subproject, Survey

_NEVER = "9999"
_OLDEST_TO_CHOOSE = Version("3.6")  # uv cannot say which wheels an older one has
_LAG = timedelta(days=365)  # for how long a project may stay on an outdated release


@dataclass(frozen=True)
class _Section:
    comments: Sequence[str]
    needs: Sequence[Need]
    """In a library's section, those after the first are its companions."""
    library: str = ""


def old_environment(survey: Survey, project: Subproject) -> Iterator[str]:
    """The lines of a requirements file, with the evidence in comments."""
    python, libraries = _choose_all(project.estimates, installed_packs())
    yield f"# Python {python}"
    yield from _comments(project.estimates["python"].evidence)
    for section in _sections(survey, project, libraries):
        if section.needs:
            first, *rest = (printable(need.line) for need in section.needs)
            remark = f"  # known to fit {section.library}" if section.library else ""
            yield from ("", *_comments(section.comments), first, *(r + remark for r in rest))


def old_needs(survey: Survey, project: Subproject) -> Needs:
    packs = installed_packs()
    python, libraries = _choose_all(project.estimates, packs)
    sections = _sections(survey, project, libraries, python)
    packages = [need for section in sections for need in section.needs]
    if all(need.name != "setuptools" for need in packages):
        # Every environment had it then, so packages import pkg_resources without asking for it.
        packages.append(Need("setuptools", "setuptools<81", "setuptools"))
    remarks = list(needs.unmatched_in_conda(needs.declarations_for(survey, project)))
    remarks += [
        f"The code has outgrown its pin, so it gets {name} {version}: {found.evidence[0]}"
        for name, version in libraries.items()
        if (found := project.estimates[name]).needed
    ]
    releases = [packs[name].history.release(version) for name, version in libraries.items()]
    others = _other_pythons(python, project.estimates["python"].low, releases)
    return Needs(str(python), packages, _date(project, packs), remarks, others)


def _other_pythons(chosen: Version, low: Version, releases: Sequence[Release | None]) -> list[str]:
    if chosen < _OLDEST_TO_CHOOSE:
        return []
    offers = [r.pythons for r in releases if r and str(chosen) in r.pythons]
    others = [
        python
        for python in map(Version, installed_packs()["python"].releases)
        if python != chosen and python >= max(low, _OLDEST_TO_CHOOSE)
        if all(str(python) in offer for offer in offers)
    ]
    return [str(v) for v in sorted(others, key=lambda v: abs(v.minor - chosen.minor))]


def _date(project: Subproject, packs: Mapping[str, Pack]) -> str | None:
    """The last commit, unless that came long after the libraries were outdated."""
    ends = [last_commit_date(project.root)]
    if (era := _era(project.estimates, packs)) != _NEVER:
        # One forgotten pin must not date the project before its other libraries came out.
        floors = (packs[name].history.release(_least(e)) for name, e in project.estimates.items())
        start = max([era, *(release.date for release in floors if release)])
        ends.append(str(date.fromisoformat(start) + _LAG))
    return min(filter(None, ends), default=None)


def _sections(
    survey: Survey,
    project: Subproject,
    libraries: Mapping[str, Version],
    python: Version | None = None,
) -> Iterator[_Section]:
    """With a Python, what cannot be installed on it is left out."""
    packs = installed_packs()
    declarations = needs.declarations_for(survey, project)
    listed = needs.listed_requirements(declarations)
    listed = [found for found in listed if not python or needs.is_installable(found, python)]
    fixed = needs.fixed_releases(declarations)
    by_pack = {package for name in libraries for package in packs[name].history.packages}
    others = [_locked(found, fixed) for found in listed if found.name not in by_pack]
    imported = needs.imported_packages(survey, project)
    names = needs.names_in_use(survey, project)
    settled = by_pack | {found.name for found in others if _is_pinned(found)}
    for name, version in libraries.items():
        is_listed = any(found.name in packs[name].history.packages for found in listed)
        if not is_listed and needs.is_own_folder(survey, project, packs[name].import_names):
            continue
        section = _library(packs[name], version, project.estimates[name], listed)
        companions = packs[name].history.companions_of(version)
        companions = [companion for companion in companions if companion.name not in settled]
        settled |= {companion.name for companion in companions}
        fitting = [Need(c.name, str(c), c.name, is_imported=c.name in names) for c in companions]
        yield replace(section, needs=[*section.needs, *fitting])
    own = [needs.need_for(found, "", names) for found in others]
    yield _Section(["What else the project asks for"], own)
    missing = needs.unlisted(imported, settled | {found.name for found in others})
    added = [Need(name, name, name, is_imported=True) for name in missing]
    yield _Section(["What it imports without asking for it"], added)


def _locked(found: Declared, fixed: Mapping[str, str]) -> Declared:
    if _is_pinned(found) or not fixed.get(found.name):
        return found
    return replace(found, specifier=fixed[found.name])


def _is_pinned(found: Declared) -> bool:
    return "==" in found.specifier


def _library(pack: Pack, version: Version, found: Estimate, listed: Sequence[Declared]) -> _Section:
    release = pack.history.release(version)
    comments = list(found.evidence)
    if version < found.high:
        comments.append("the release that goes with the others")
    if release and release.note:
        comments.append(release.note)
    usual = f"{next(iter(pack.history.packages))}=={version}.*"
    exact = found.exact if found.low <= version <= found.high else None
    name, _, number = (exact or (release.requirement if release else usual)).partition("==")
    name = known_packages().name_on_pypi(name)
    line = f"{name}=={number}"
    own = next((other for other in listed if other.name == name and not other.address), None)
    if own:  # it may have extras, a marker or a suffix such as .post2
        is_same = str(own.versions) == f"=={number}" and "+" not in own.specifier
        line = (own if is_same else replace(own, specifier=f"=={number}")).for_pip
    way_forward = _way_forward(pack, release)
    # A freeze may hold a follower from before its leader was upgraded. Then only the leader counts.
    loose = None if way_forward else f"{name}=={version}.*" if exact and not pack.follows else name
    need = Need(name, line, loose, bool(exact), is_imported=True, way_forward=way_forward)
    later = [f"{name}=={other}.*" for other in pack.history.releases if other > version]
    return _Section(comments, [replace(need, later=later)], f"{pack.name} {version}")


def _way_forward(pack: Pack, release: Release | None) -> str:
    if release is None or not release.note:
        return ""
    later = (other for other in pack.history.releases.values() if other.date > release.date)
    nearest = next((other.requirement for other in later if not other.note), None)
    advice = f"{release.note} Name a folder that holds the wheel in PIP_FIND_LINKS."
    return f"{advice} The nearest release that is still served is {nearest}." if nearest else advice


def _comments(evidence: Sequence[str]) -> Iterator[str]:
    return (f"# {printable(text)}" for text in evidence)


def _choose_all(
    estimates: Mapping[str, Estimate], packs: Mapping[str, Pack]
) -> tuple[Version, dict[str, Version]]:
    """Python's release, and the libraries'."""
    era = _era(estimates, packs)
    chosen = {name: _choose(found, packs[name], era) for name, found in estimates.items()}
    wanted = chosen.pop("python")
    releases = [packs[name].history.release(version) for name, version in chosen.items()]
    python = _python(wanted, estimates["python"], releases)
    limits = [limit for name in chosen for limit in packs[name].history.companions_of(chosen[name])]
    for name in sorted(chosen, key=lambda name: bool(packs[name].follows)):
        is_outgrown = any(estimates[n].needed for n in packs[name].follows.keys() & chosen.keys())
        if not estimates[name].exact or is_outgrown:
            chosen[name] = _installable(chosen[name], python, limits, estimates[name], packs[name])
            for leader in packs[name].follows.keys() & chosen.keys():
                chosen[name] = fitted(chosen[leader], packs[name].follows[leader])
    return python, chosen


def _era(estimates: Mapping[str, Estimate], packs: Mapping[str, Pack]) -> str:
    """The last day on which nothing that the code is known to predate had come out."""
    ends = [_NEVER]
    for name, found in estimates.items():
        later = [r.date for v, r in packs[name].history.releases.items() if v > found.high]
        if found.is_bounded and later and not packs[name].is_language:
            ends.append(min(later))
    return min(ends)


def _choose(found: Estimate, pack: Pack, era: str) -> Version:
    then = max((v for v, r in pack.history.releases.items() if r.date < era), default=found.low)
    return max(_least(found), min(found.high, then))


def _least(found: Estimate) -> Version:
    """A pin that the code has outgrown gives an environment in which it cannot run."""
    return found.needed or found.low


def _python(wanted: Version, found: Estimate, releases: list[Release | None]) -> Version:
    """The nearest that the code allows and that the most libraries have wheels for."""
    offers = [list(map(Version, r.pythons)) for r in releases if r and r.pythons]
    candidates = {wanted, *(version for offer in offers for version in offer)}
    return max(
        (v for v in candidates if found.low <= v and (v.major == wanted.major)),
        key=lambda v: (
            sum(v in offer for offer in offers),
            v <= wanted,
            -abs(v.minor - wanted.minor),
        ),
    )


def _installable(
    version: Version, python: Version, limits: list[Requirement], found: Estimate, pack: Pack
) -> Version:
    """The nearest that has a wheel for that Python, and that the other libraries accept."""
    fitting = [
        v
        for v, release in pack.history.releases.items()
        if _least(found) <= v <= found.high
        and (not release.pythons or str(python) in release.pythons)
        if all(v in limit.specifier for limit in limits if limit.name in pack.history.packages)
    ]
    return max((v for v in fitting if v <= version), default=min(fitting, default=version))
