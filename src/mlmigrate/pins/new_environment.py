"""What the migrated project needs installed."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from packaging.version import Version

from mlmigrate.packs.installed import installed_packs
from mlmigrate.packs.rules import Pack
from mlmigrate.pins import needs
from mlmigrate.pins.needs import Need, Needs
from mlmigrate.pins.packages import known_packages
from mlmigrate.pins.relaxing import floor_of
from mlmigrate.pins.wheels import source_of
from mlmigrate.plans.plan import Plan, contents_of
from mlmigrate.ranges import Range
from mlmigrate.source.discovery import display_path
from mlmigrate.versions.declared.requirements import Requirement
from mlmigrate.versions.declared.sources import Declaration
from mlmigrate.versions.survey import Subproject, Survey


def new_needs(survey: Survey, project: Subproject, plan: Plan) -> Needs:
    """The needs of the project as the plan leaves it, whether that is written or not."""
    packs = installed_packs()
    declarations = [_migrated(d, plan) for d in needs.declarations_for(survey, project)]
    versions = plan.subprojects.get(display_path(project.root), plan.versions)
    libraries = {
        packs[name]: span
        for name, span in versions.items()
        if name in project.estimates and not packs[name].is_language
    }
    python, *others = _pythons(declarations, libraries)
    imported = needs.imported_packages(survey, project)
    imported += [[package] for package in _needed_by_fixes(survey, project, plan, libraries)]
    listed = [r for r in needs.listed_requirements(declarations) if needs.is_installable(r, python)]
    by_pack = {name for pack in libraries for name in pack.history.packages}
    names = needs.names_in_use(survey, project)
    packages = [
        need
        for pack, span in libraries.items()
        for need in _library(pack, span, listed)
        if need.is_listed or not needs.is_own_folder(survey, project, pack.import_names)
    ]
    packages += [needs.need_for(r, floor_of(r), names) for r in listed if r.name not in by_pack]
    missing = needs.unlisted(imported, {need.name for need in packages})
    packages += [Need(name, name, name, is_imported=True) for name in missing]
    remarks = list(needs.unmatched_in_conda(declarations))
    if missing:
        remarks.append(f"Added, as the code imports them: {', '.join(missing)}")
    return Needs(str(python), packages, None, remarks, [str(other) for other in others])


def _migrated(declaration: Declaration, plan: Plan) -> Declaration:
    document = declaration.document
    data = contents_of(plan).results.get(document.path)
    if data is None:
        return declaration
    return replace(declaration, text=document.pages(data)[declaration.cell])


def _pythons(declarations: Sequence[Declaration], libraries: Mapping[Pack, Range]) -> list[Version]:
    """Return those that will do, the one with the most wheels first.

    The one that runs migrate is at hand, so it wins a tie.
    """
    running = Version("{}.{}".format(*sys.version_info))
    candidates = [running, *map(Version, reversed(installed_packs()["python"].releases))]
    releases = (pack.history.release(span.target) for pack, span in libraries.items())
    for offered in (release.pythons for release in releases if release and release.pythons):
        candidates = [python for python in candidates if str(python) in offered] or candidates
    for found in (r for d in declarations for r in d.requirements if r.name == "python"):
        named = {Version(c.version.removesuffix(".*")).release[:2] for c in found.versions}
        allowed = [
            python
            for python in candidates
            if found.versions.contains(f"{python}.99")
            or (python.release in named and "<" not in found.specifier)
        ]
        candidates = allowed or candidates
    candidates = list(filter(known_packages().covers, dict.fromkeys(candidates))) or candidates[:1]
    listed = needs.listed_requirements(declarations)

    def lacking(python: Version) -> int:
        return sum(
            bool(source_of(r.name, r.versions, python)) for r in listed if r.applies_to(python)
        )

    return sorted(candidates, key=lacking)


def _library(pack: Pack, span: Range, listed: Sequence[Requirement]) -> Iterator[Need]:
    """The project's lines for it, and the target, which is what the code was migrated to."""
    own = [found for found in listed if found.name in pack.history.packages]
    for found in own:
        yield replace(needs.need_for(found, "", [found.name]), loose=None)
    release = pack.history.release(span.target)
    name = release.requirement.partition("==")[0] if release else next(iter(pack.history.packages))
    if not any("==" in found.specifier for found in own):
        name = own[0].name if own else name
        yield Need(name, f"{name}=={span.target}.*", name, is_imported=True)


def _needed_by_fixes(
    survey: Survey, project: Subproject, plan: Plan, libraries: Mapping[Pack, Range]
) -> set[str]:
    written = set(re.findall(r"\w+", plan.diff().decode(errors="replace")))
    words = written | survey.imported_names(project)
    return {
        package
        for pack in libraries
        for word, package in pack.history.needs.items()
        if word in words
    }
