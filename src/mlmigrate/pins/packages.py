"""What is known about commonly pinned packages. The files are read when first needed."""

import re
import tomllib
from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import Any, cast

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from mlmigrate.packs.listing import folder_of

OLDEST_PYTHON = Version("3.11")  # that of the first number in the table's [oldest]
# A main branch, a commit or a release's tag. Another branch may hold what was never released.
_REPOSITORY = re.compile(
    r"git\+\w+://(?:git@)?github\.com/([\w-]+/[\w.-]+?)(?:\.git)?/?"
    r"(?:@(?:main|master|[0-9a-f]{7,40}|v?\d[\d.]*))?(?:#egg=[\w.-]+)?"
)


class Packages:
    def __init__(self, table: dict[str, Any], releases: str) -> None:
        self._table = table
        self._releases = releases
        self.usable_releases = cache(self._usable_releases)
        self._releases_by_version = cache(self._parse_releases)

    def is_known(self, name: str) -> bool:
        return name in self._table["oldest"] or name in self._any_release

    def is_on_pypi(self, name: str) -> bool:
        """Tell whether the name means the same there as in conda."""
        return self.is_known(name) or any(name in names for names in self.providers.values())

    def name_on_pypi(self, name: str) -> str:
        return str(self._table["other-names"].get(name, name))

    def successor_of(self, name: str) -> str:
        """The name to use on PyPI today."""
        return str(self._table["successors"].get(name, self.name_on_pypi(name)))

    def is_obsolete(self, name: str) -> bool:
        return name in self._table["obsolete"].split()

    def is_stray(self, name: str) -> bool:
        return name in (*self._table["strays"].split(), *self._table["standard-modules"].split())

    def is_only_a_dependency(self, name: str) -> bool:
        return _matches(name, self._table["only-dependencies"])

    def is_used_unseen(self, name: str) -> bool:
        return _matches(name, self._table["used-unseen"])

    def is_plain_python(self, name: str) -> bool:
        return name in self._table["plain-python"].split()

    def is_without_wheels(self, name: str) -> bool:
        return name in self._table["without-wheels"].split()

    def is_compiled(self, name: str) -> bool:
        return name in self._table["compiled"].split()

    def words_for(self, name: str) -> list[str]:
        """Return the words by which code uses it through another package."""
        return list(self._table["used-through"].get(name, "").split())

    def origin_of(self, name: str) -> str | None:
        """Return how to get it, if PyPI does not have it."""
        rows = self._table["elsewhere"].items()
        return next((str(origin) for globs, origin in rows if _matches(name, globs)), None)

    def is_tool(self, name: str) -> bool:
        return _matches(name, self._table["tools"])

    def is_named_like_a_program(self, name: str) -> bool:
        return name in self._table["program-names"].split()

    def modules_of(self, name: str) -> list[str]:
        """Return its top-level modules, if they are known."""
        return self._modules.get(name, [])

    def published_from(self, address: str) -> str | None:
        """Return the package that the makers of this repository publish from it."""
        found = _REPOSITORY.fullmatch(address)
        return cast("str | None", found and self._table["repositories"].get(found[1].lower()))

    def pip_leaders(self, name: str) -> list[str]:
        """The libraries whose migration takes it from conda to the pip section."""
        return self._owners("from-pip", name)

    @property
    def conda_date(self) -> str:
        return str(self._table["conda-date"])

    def conda_advice(self, name: str, version: Version) -> str | None:
        """Return what to say if a conda environment asks for this release without conda-forge."""
        for condition, text in self._table["without-conda-forge"].items():
            if (needed := Requirement(condition)).name == name and version in needed.specifier:
                return str(text)
        return None

    def is_gpu_library(self, name: str) -> bool:
        return _matches(name, self._table["gpu-libraries"])

    def covers(self, python: Version) -> bool:
        return python >= OLDEST_PYTHON

    def is_conda_internal(self, name: str) -> bool:
        return not self.is_known(name) and _matches(name, self._table["conda-internals"])

    def oldest_for(self, name: str, python: Version) -> Version | None:
        """The first release that has a wheel for that Python and imports there."""
        numbers = self._table["oldest"].get(name, "").split()
        if not numbers or not self.covers(python):
            return None
        return Version(numbers[min(python.minor - OLDEST_PYTHON.minor, len(numbers) - 1)])

    def _usable_releases(self, name: str, python: Version) -> SpecifierSet:
        oldest = self.oldest_for(name, python)
        clauses = [f"!={number}" for number in self._table["refused"].get(name, "").split()]
        return SpecifierSet(",".join([*clauses, f">={oldest}"] if oldest else clauses))

    def beside(self, name: str, version: Version) -> list[Requirement]:
        """Return what other packages have to be, if they are installed with this release."""
        rows = self._beside.get(name, ())
        return [_parsed(line) for floor, lines in rows if version >= floor for line in lines]

    def leaders_of(self, name: str) -> list[str]:
        """The packages that cannot move without it."""
        return self._owners("moves-with", name)

    def dropped_with(self, name: str) -> list[str]:
        """The packages whose move makes it needless."""
        return self._owners("dropped-with", name)

    def needless_after(self, name: str) -> list[str]:
        """The packages whose move makes it needless, unless the code imports it."""
        return self._owners("needless-after", name)

    def built_for(self, name: str) -> list[str]:
        """The packages whose move leaves it without a release that is known to fit."""
        return self._owners("built-for", name)

    def releases_of(self, name: str) -> list[Version]:
        """Those whose requirements are known, the oldest first."""
        return sorted(map(Version, self._requirements.get(name, ())))

    def requirements_of(self, name: str, version: Version) -> list[Requirement]:
        return list(map(_parsed, self._releases_by_version(name).get(version, ())))

    def _parse_releases(self, name: str) -> dict[Version, list[str]]:
        return {_version(n): lines for n, lines in self._requirements.get(name, {}).items()}

    @cached_property
    def providers(self) -> dict[str, list[str]]:
        """Modules, each with the packages that have it. The first is the usual one."""
        imports = dict(self._table["imports"])
        imports |= {name: name for name in imports.pop("same-name").split()}
        return {module: names.split() for module, names in imports.items()}

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        given = dict(self._table["modules"])
        given |= {name: name.replace("-", "_") for name in given.pop("same-name").split()}
        modules = defaultdict(list, {name: own.split() for name, own in given.items()})
        for module, names in self.providers.items():
            for name in names:
                modules[name].append(module.partition(".")[0])
        return modules

    def _owners(self, section: str, name: str) -> list[str]:
        return [owner for owner, globs in self._table[section].items() if _matches(name, globs)]

    @cached_property
    def _any_release(self) -> frozenset[str]:
        return frozenset(self._table["any-release"].split())

    @cached_property
    def _beside(self) -> dict[str, list[tuple[Version, list[str]]]]:
        rows = defaultdict(list)
        for condition, lines in self._table["beside"].items():
            name, _, floor = condition.partition(">=")
            rows[name].append((Version(floor), lines.split()))
        return rows

    @cached_property
    def _requirements(self) -> dict[str, dict[str, list[str]]]:
        by_name: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for row in self._releases.splitlines():
            if not row.startswith("#"):
                name, number, *lines = row.split("\t")
                by_name[name][number] = lines
        return by_name


_parsed, _version = cache(Requirement), cache(Version)  # settling asks for the same ones often


def _matches(name: str, globs: str) -> bool:
    return any(fnmatchcase(name, glob) for glob in _globs(globs))


@cache
def _globs(text: str) -> list[str]:
    return list(map(canonicalize_name, text.split()))


@cache
def known_packages() -> Packages:
    folder = folder_of("mlmigrate_codemods") / "packages"
    table = tomllib.loads((folder / "known.toml").read_text("utf-8"))
    return Packages(table, (folder / "generated" / "releases.tsv").read_text("utf-8"))
