"""What becomes of a line that conda installs. No data says which releases its channels have."""

import re

from packaging.version import Version

from mlmigrate.pins.libraries import Library
from mlmigrate.pins.packages import known_packages
from mlmigrate.pins.rewriting import Move
from mlmigrate.pins.specifiers import has_upper_bound, lower_bound
from mlmigrate.versions.declared.requirements import Requirement

_FOR_ANY_PYTHON = re.compile(r"[= ]py[_h]")  # a build string such as `py_0` or `pyhd3eb1b0_0`


def library_move(library: Library) -> Move:
    """Its patch is left open, and a release that conda may not have yet is not insisted on."""
    target = Version(f"{library.release.major}.{library.release.minor}")
    settled = library.pack.history.current_on(known_packages().conda_date) or target
    fired = {change.finding.rule for change in library.changes}
    needed = [Version(r.needs) for r in library.pack.rules if r.needs and r.id in fired]
    floor = max([settled, library.span.earliest, *needed])
    return Move(release=target) if floor >= target else Move(specifier=f">={floor}")


def is_built_for_one_python(found: Requirement) -> bool:
    """Old releases mostly were, even those in pure Python, or for old system libraries.

    A compiler or another program that somebody has pinned does not depend on Python.
    """
    if _FOR_ANY_PYTHON.match(found.build) or not has_upper_bound(found.versions):
        return False
    name, packages = known_packages().successor_of(found.name), known_packages()
    return bool(found.build) or packages.is_on_pypi(name) or not packages.is_tool(name)


def lower_bound_move(found: Requirement, python: Version) -> Move:
    """No more is asked than is needed, so that conda can take whichever release it has."""
    oldest = known_packages().oldest_for(known_packages().successor_of(found.name), python)
    floor = max(filter(None, [oldest, lower_bound(found.versions)]), default=None)
    return Move(specifier=f">={floor.base_version}" if floor else "")


def to_pip(found: Requirement, move: Move | None) -> Move:
    """Return the move to the pip section, for one that is worked out from PyPI's releases."""
    specifier = found.specifier
    if move and move.release:
        is_exact = has_upper_bound(found.versions)
        specifier = f"=={move.release}" if is_exact else f">={move.release}"
    elif move and move.specifier is not None:
        specifier = move.specifier
    name = move.name if move and move.name else known_packages().successor_of(found.name)
    return Move(name, specifier=specifier, goes_to_pip=True)
