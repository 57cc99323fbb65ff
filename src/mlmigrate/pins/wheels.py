"""Which releases of a package have a wheel for a target Python, on x86-64 Linux."""

from functools import cache

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from mlmigrate.packs.history import parse_span
from mlmigrate.packs.listing import folder_of
from mlmigrate.pins.packages import OLDEST_PYTHON, known_packages
from mlmigrate.pins.specifiers import lower_bound, overlap
from mlmigrate.pins.ties import ties_of


@cache
def lacks_wheel(name: str, versions: SpecifierSet, python: Version) -> bool:
    """Tell whether none of these releases has one.

    A package without data gets the benefit of doubt.
    """
    spans = _spans(name, python)
    # The data lists a pre-release under the release that it leads to.
    exact = [c.version for c in versions if c.operator == "==" and "*" not in c.version]
    early = [version for version in exact if Version(version).is_prerelease]
    wanted = SpecifierSet(f"=={Version(early[0]).base_version}") if early else versions
    return spans is not None and not any(overlap(wanted, span) for span in spans)


def has_wheel(name: str, versions: SpecifierSet, python: Version) -> bool:
    """Tell whether one of these releases is known to have one."""
    return any(overlap(versions, span) for span in _spans(name, python) or ())


def is_built_for_its_day(name: str, python: Version) -> bool:
    """Tell whether an old release of it lacks one, though no data says from which on it has one."""
    packages = known_packages()
    return packages.covers(python) and name not in _rows() and packages.is_compiled(name)


def source_of(name: str, versions: SpecifierSet, python: Version) -> str | None:
    """Return the package that pip has to build for these releases: itself, or one that it needs."""
    if lacks_wheel(name, versions, python):
        return name
    ties = ties_of(name, versions) or ()
    return next((tie.name for tie in ties if lacks_wheel(tie.name, tie.specifier, python)), None)


def later_wheels(name: str, versions: SpecifierSet, python: Version) -> Version | None:
    """If these releases have no wheel, the first later one that does.

    Failing that it is the first with one for the Python before, which is the likeliest to build.
    """
    if not lacks_wheel(name, versions, python):
        return None
    starts = filter(None, map(lower_bound, _spans(name, python) or ()))
    pinned = lower_bound(versions) or Version("0")
    later = next((start for start in starts if start > pinned), None)
    return later or later_wheels(name, versions, Version(f"{python.major}.{python.minor - 1}"))


@cache
def _spans(name: str, python: Version) -> list[SpecifierSet] | None:
    packages = known_packages()
    columns = _rows().get(name, ["-"] if packages.is_without_wheels(name) else [])
    if not columns or not packages.covers(python):
        return None
    column = columns[min(python.minor - OLDEST_PYTHON.minor, len(columns) - 1)]
    ends = (parse_span(span) for span in column.split() if span != "-")
    return [SpecifierSet(f">={low},<={high}" if high else f">={low}") for low, high in ends]


@cache
def _rows() -> dict[str, list[str]]:
    table = folder_of("mlmigrate_codemods") / "packages" / "generated" / "wheels.tsv"
    rows = (row.split("\t") for row in table.read_text("utf-8").splitlines() if row[0] != "#")
    return {name: columns for name, *columns in rows}
