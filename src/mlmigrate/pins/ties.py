"""A release's ties: what it requires with an upper bound, or of a package that has no wheel."""

from collections import defaultdict
from functools import cache

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from mlmigrate.packs.listing import folder_of
from mlmigrate.pins.specifiers import lower_bound


def ties_of(name: str, versions: SpecifierSet) -> list[Requirement] | None:
    """Return those of the newest known release among these, or None if none of them is known.

    A later patch of the same minor release stands in for one that is not known.
    """
    rows = [row.split("\t") for row in _rows().get(name, ())]
    known = {Version(number): ties for numbers, *ties in rows for number in numbers.split()}
    newest = max(versions.filter(known), default=None)  # a pre-release only if nothing else fits
    if newest is None and (floor := lower_bound(versions)):
        patches = (version for version in known if version.release[:2] == floor.release[:2])
        newest = min((version for version in patches if version > floor), default=None)
    return None if newest is None else list(map(Requirement, known[newest]))


def has_no_ties(name: str) -> bool:
    """Tell whether releases of it are known, and none has any. Its others are taken to be alike."""
    return name in _rows() and not any("\t" in row for row in _rows()[name])


@cache
def _rows() -> dict[str, list[str]]:
    table = folder_of("mlmigrate_codemods") / "packages" / "generated" / "ties.tsv"
    rows = defaultdict(list)
    for row in table.read_text("utf-8").splitlines():
        name, _, rest = row.partition("\t")
        rows[name].append(rest)
    return dict(rows)
