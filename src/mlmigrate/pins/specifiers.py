"""Questions about specifiers that `packaging` does not answer."""

from functools import cache

from packaging.specifiers import SpecifierSet
from packaging.version import Version


def lower_bound(versions: SpecifierSet) -> Version | None:
    floors = (c.version for c in versions if c.operator in ("==", "~=", ">=", ">"))
    return max((Version(floor.removesuffix(".*")) for floor in floors), default=None)


def has_upper_bound(versions: SpecifierSet) -> bool:
    return any(clause.operator in ("==", "~=", "<", "<=") for clause in versions)


@cache  # settling asks the same at each of its steps
def overlap(first: SpecifierSet, second: SpecifierSet) -> bool:
    """Tell whether some version satisfies both. If any does, one at or just above a bound does."""
    both = first & second
    named = [Version(clause.version.removesuffix(".*")) for clause in both]
    above = [f"{bound.base_version}.0.0.1" for bound in named]
    candidates = ["0", *map(str, named), *(bound.base_version for bound in named), *above]
    return any(both.contains(candidate, prereleases=True) for candidate in candidates)
