"""What a project needs installed: what it lists, and what it imports without listing."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import field, replace
from pathlib import Path

from packaging.version import Version

from mlmigrate.frozen import frozen
from mlmigrate.packs.installed import installed_packs
from mlmigrate.pins.packages import known_packages
from mlmigrate.source.declaration_files import Format, format_of
from mlmigrate.versions.declared.files import Trust
from mlmigrate.versions.declared.requirements import Purpose, Requirement
from mlmigrate.versions.declared.sources import Declaration
from mlmigrate.versions.survey import Subproject, Survey

_FOR_DEVELOPERS = re.compile(r"(?<![a-z])(dev\w*|test\w*|docs?|lint|ci|extras?|optional)(?![a-z])")
_PRECEDENCE = (Format.PIP, Format.CONDA, Format.TOML, Format.SETUP_PY, Format.SETUP_CFG)


@frozen
class Need:
    name: str
    line: str
    """It is spelt as in a requirements file."""
    loose: str | None
    """The line to try if that one does not resolve. None if nothing else will do."""
    is_listed: bool = False
    """The line is the project's own."""
    is_imported: bool = False
    is_source: bool = False
    """It is the address of a repository or an archive."""
    way_forward: str = ""
    """This is what to do if the index does not have it."""
    later: Sequence[str] = ()
    """The lines to try in turn if the loose one comes only as source."""


@frozen
class Needs:
    python: str
    packages: Sequence[Need]
    date: str | None = None
    """The day as of which the releases are chosen that nothing pins."""
    remarks: Sequence[str] = field(default=())
    other_pythons: Sequence[str] = ()
    """These would do as well for the code and its libraries, the nearest first."""

    @property
    def imported_pins(self) -> list[str]:
        return [need.line for need in self.packages if need.is_imported and "==" in need.line]


def main_subproject(survey: Survey) -> Subproject:
    return max(survey.subprojects, key=lambda project: len(project.files))


def declarations_for(survey: Survey, project: Subproject) -> list[Declaration]:
    """Its own if they list anything, or else the nearest above. A notebook has both."""
    found: list[Declaration] = []
    for home in (project.root, *project.root.parents):
        found += [d for d in survey.declarations.get(home, ()) if is_main(d, home)]
        if any(d.cell is None and d.requirements for d in found):
            break
    return found


def is_main(declaration: Declaration, home: Path) -> bool:
    """Tell whether it says what running the project takes, and is not for tests or docs."""
    location = declaration.document.location
    if declaration.cell is not None or declaration.trust is Trust.BUILT:
        return True
    is_near = home in (location.parent, location.parent.parent) and (
        location.parent == home or location.parent.name.lower() == "requirements"
    )
    is_binding = declaration.trust in (Trust.PIN, Trust.LOCK)
    return is_near and is_binding and not _FOR_DEVELOPERS.search(location.stem.lower())


def listed_requirements(declarations: Sequence[Declaration]) -> list[Requirement]:
    """Return what it takes to run the project, by the names on PyPI.

    One file speaks for each package.
    """
    listed: list[Requirement] = []
    for declaration in sorted(filter(_installs, declarations), key=_precedence):
        taken = {found.name for found in listed} - {""}
        listed += [found for found in _for_pip(declaration) if found.name not in taken]
    return listed


def fixed_releases(declarations: Sequence[Declaration]) -> dict[str, str]:
    """The specifiers that lock files and constraints give."""
    limiting = (d for d in declarations if not _installs(d))
    return {found.name: found.specifier for d in limiting for found in d.requirements}


def _installs(declaration: Declaration) -> bool:
    is_constraints = "constraint" in declaration.document.location.name.lower()
    return declaration.kind.trust is not Trust.LOCK and not is_constraints


def _precedence(declaration: Declaration) -> tuple[int, int]:
    """Of requirements.txt and requirements-gpu.txt, the one with the plainer name comes first."""
    location = declaration.document.location
    form = format_of(location) or Format.PIP
    return _PRECEDENCE.index(form) if form in _PRECEDENCE else len(_PRECEDENCE), len(location.name)


def _for_pip(declaration: Declaration) -> Iterator[Requirement]:
    packages = known_packages()
    for found in declaration.requirements:
        name = packages.name_on_pypi(found.name)
        if found.purpose is not Purpose.RUN or name == "python":
            continue
        if found.style == "conda" and not _is_on_pypi(name):
            continue
        if name == found.name or found.style == "conda":
            yield replace(found, name=name)
        else:  # a stand-in's own version says nothing
            yield replace(found, name=name, specifier="")


def _is_on_pypi(name: str) -> bool:
    return known_packages().is_on_pypi(name) or name in installed_packs()


def unmatched_in_conda(declarations: Sequence[Declaration]) -> Iterator[str]:
    """A remark on the conda packages that are left out, as PyPI's namesake may be anyone's."""
    packages = known_packages()
    names = {
        found.name
        for declaration in declarations
        for found in declaration.requirements
        if found.style == "conda" and not _is_on_pypi(packages.name_on_pypi(found.name))
        if found.name != "python" and not packages.is_conda_internal(found.name)
    }
    if names:
        yield f"Left out, as their names on PyPI are not known: {', '.join(sorted(names))}"


def is_installable(found: Requirement, python: Version) -> bool:
    """A frozen environment also lists what belongs to another Python, or to conda."""
    return found.applies_to(python) and not known_packages().is_stray(found.name)


def need_for(found: Requirement, loose_specifier: str, imported: Collection[str]) -> Need:
    if found.is_conda_leftover:
        found = replace(found, address="", specifier="")
    loose = replace(found, specifier=loose_specifier) if not found.address else found
    return Need(
        found.name, found.for_pip, loose.for_pip, True, found.name in imported, found.is_source
    )


def imported_packages(survey: Survey, project: Subproject) -> list[list[str]]:
    """For each well-known module that it needs and no pack covers, the packages that have it."""
    packs = [installed_packs()[name] for name in project.estimates]
    covered = {module for pack in packs for module in pack.import_names}
    providers = {m: names for m, names in known_packages().providers.items() if m not in covered}
    for pack in packs:
        providers = {m: [name] for m, name in pack.history.providers.items()} | providers
    roots = survey.imported_names(project)
    return [
        names
        for module, names in sorted(providers.items())
        if module.partition(".")[0] in roots and survey.uses(project, module)
    ]


def is_own_folder(survey: Survey, project: Subproject, modules: Collection[str]) -> bool:
    """Tell whether the code imports from a folder of its own by one of these names.

    If that has no `__init__.py`, an installed package of the name would hide it.
    """
    return any(
        survey.uses(project, f"{file.parent.name}.{file.stem}")
        for file in project.files
        if file.parent.parent == project.root and file.parent.name in modules
    )


def names_in_use(survey: Survey, project: Subproject) -> set[str]:
    """A listed package with one of these names is imported. They are no names to install."""
    known = {name for names in imported_packages(survey, project) for name in names}
    return known | {name.lower().replace("_", "-") for name in survey.imported_names(project)}


def unlisted(imported: Iterable[Sequence[str]], present: Collection[str]) -> list[str]:
    return sorted({names[0] for names in imported if not any(name in present for name in names)})
