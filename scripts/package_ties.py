"""Add to packages/generated/ties.tsv the ties of the releases whose metadata uv has saved.

    python scripts/package_ties.py "$(uv cache dir)"/wheels-v*/pypi

A tie is a requirement with an upper bound, or one that no wheel satisfies, however indirect. So
make wheels.tsv first, and resolve the requirements of some real projects before either. The rows
of other releases stay. The script asks no index.
"""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import msgpack  # type: ignore[import-untyped]
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from mlmigrate.pins.specifiers import has_upper_bound
from mlmigrate.pins.wheels import lacks_wheel

_TABLE = Path(__file__).parents[1] / "codemods/mlmigrate_codemods/packages/generated/ties.tsv"
_LINUX = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
_PYTHONS = ("3.11", "3.12", "3.13")
_SYSTEMS = [_LINUX | {"python_version": p, "python_full_version": f"{p}.0"} for p in _PYTHONS]
_Releases = dict[str, dict[Version, list[str]]]


def saved_releases(folders: list[str]) -> _Releases:
    """Return the requirements of each release that has a wheel for one of the Pythons."""
    releases: _Releases = defaultdict(dict)
    for file in (file for folder in folders for file in Path(folder).glob("*/*.msgpack")):
        with file.open("rb") as stream:
            name, number, lines, *_ = next(msgpack.Unpacker(stream))
        this = SpecifierSet(f"=={Version(number).base_version}")
        if not all(lacks_wheel(name, this, Version(python)) for python in _PYTHONS):
            releases[name][Version(number)] = lines
    return releases


def in_force(lines: list[str], extras: Collection[str]) -> Iterator[Requirement]:
    """Yield those that hold on all the Pythons."""
    for line in lines:
        with suppress(ValueError):  # metadata from before the standard
            found = Requirement(line)
            found.name, marker = canonicalize_name(found.name), found.marker
            if not marker or any(
                all(marker.evaluate(system | {"extra": extra}) for system in _SYSTEMS)
                for extra in ("", *extras)
            ):
                yield found


def ties_among(lines: list[str], releases: _Releases) -> Iterator[str]:
    pending, seen = list(in_force(lines, ())), set()
    yield from (f"{r.name}{r.specifier}" for r in pending if has_upper_bound(r.specifier))
    while pending:
        found = pending.pop()
        known = releases.get(found.name, {})
        newest = max(found.specifier.filter(known), default=None)
        if lacks_wheel(found.name, found.specifier, Version(_PYTHONS[-1])):
            yield f"{found.name}{found.specifier}"
        elif newest and (key := (found.name, newest, *sorted(found.extras))) not in seen:
            seen.add(key)
            pending += in_force(known[newest], found.extras)


def main(folders: list[str]) -> None:
    rows = _TABLE.read_text("utf-8").splitlines()
    table = [row for row in rows if row[0] == "#"]
    found: dict[tuple[str, Version], list[str]] = {}
    for name, numbers, *ties in (row.split("\t") for row in rows if row[0] != "#"):
        found |= {(name, Version(number)): ties for number in numbers.split()}
    releases = saved_releases(folders)
    for name, known in releases.items():
        for version, lines in known.items():
            # The cache may lack the dependencies that an earlier run could follow.
            earlier = found.get((name, version), ())
            found[name, version] = sorted({*earlier, *ties_among(lines, releases)})
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for (name, version), ties in sorted(found.items()):
        alike[name, *ties].append(str(version))
    table += [
        "\t".join([name, " ".join(same), *ties]) for (name, *ties), same in sorted(alike.items())
    ]
    _TABLE.write_text("\n".join(table) + "\n", "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
