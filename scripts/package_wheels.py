"""Add to packages/generated/wheels.tsv which releases have a wheel for Linux on each target Python.

    python scripts/package_wheels.py "$(uv cache dir)"/simple-v*/pypi

Each file in those folders is the page of one package, and is named after it. uv saves one for each
package that it resolves, so resolve the requirements of some real projects first. Only the names of
release files are read, so the pages may be in any format. The rows of other packages stay. The
script asks no index.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from packaging.tags import Tag, compatible_tags, cpython_tags
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version

_TABLE = Path(__file__).parents[1] / "codemods/mlmigrate_codemods/packages/generated/wheels.tsv"
_PYTHONS = ((3, 11), (3, 12), (3, 13))
_PLATFORMS = [f"manylinux_2_{glibc}_x86_64" for glibc in range(5, 36)]
_PLATFORMS += [f"manylinux{year}_x86_64" for year in (1, 2010, 2014)]
_FILE = re.compile(rb"/([\w.+!-]+?)\.(whl|tar\.gz|tar\.bz2|zip)")


def releases_in(page: Path) -> dict[Version, set[Tag]]:
    """Each final release, with the tags of its wheels."""
    releases: dict[Version, set[Tag]] = defaultdict(set)
    for stem, suffix in set(_FILE.findall(page.read_bytes())):
        with suppress(ValueError):  # an early file whose name follows no standard
            if suffix == b"whl":
                _, version, _, tags = parse_wheel_filename(f"{stem.decode()}.whl")
            else:
                version, tags = Version(stem.decode().rpartition("-")[2]), frozenset()
            releases[version] |= tags
    return {v: tags for v, tags in releases.items() if not v.is_prerelease} or releases


def spans(releases: dict[Version, set[Tag]], python: tuple[int, int]) -> Iterator[str]:
    """The runs of releases that have a wheel. One that reaches the newest release is left open."""
    usable = {
        *cpython_tags(python, ["cp{}{}".format(*python)], _PLATFORMS),
        *compatible_tags(python, "cp{}{}".format(*python), _PLATFORMS),
    }
    for has_wheel, group in groupby(sorted(releases), lambda v: bool(releases[v] & usable)):
        run = list(group)
        if has_wheel:
            last = "" if run[-1] == max(releases) else run[-1].base_version
            yield f"{run[0].base_version}..{last}"


def main(folders: list[str]) -> None:
    lines = _TABLE.read_text("utf-8").splitlines()
    heading = [line for line in lines if line[0] == "#"]
    rows = {line.partition("\t")[0]: line for line in lines if line[0] != "#"}
    pages = {canonicalize_name(f.stem): f for folder in folders for f in Path(folder).iterdir()}
    for name, page in pages.items():
        if releases := releases_in(page):
            columns = [" ".join(spans(releases, python)) or "-" for python in _PYTHONS]
            while len(columns) > 1 and columns[-1] == columns[-2]:
                columns.pop()
            rows[name] = "\t".join([name, *columns])
    table = [*heading, *(row for _, row in sorted(rows.items()))]
    _TABLE.write_text("\n".join(table) + "\n", "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
