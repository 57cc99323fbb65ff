"""Tell which of the listed packages a project makes no use of."""

import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from mlmigrate.frozen import frozen
from mlmigrate.pins.packages import known_packages
from mlmigrate.pins.specifiers import has_upper_bound
from mlmigrate.source.scripts import scripts_under
from mlmigrate.versions.declared.files import kind_of
from mlmigrate.versions.declared.requirements import Purpose, Requirement

_FEWEST_IN_A_FREEZE = 10  # nobody pins so many unused packages by hand
_SHORTEST_LIKENESS = 3


@frozen
class Usage:
    listed: Sequence[Requirement]
    imported: Collection[str]
    """These are the packages that are known to be imported, and the names of all imports."""
    modules: Collection[str]
    """The code imports these from outside the project."""
    read_texts: Callable[[], Iterable[str]]
    """It gives the code as it is after the migration, and the project's scripts and configs."""

    def bystanders(self, in_file: Sequence[Requirement]) -> set[Requirement]:
        """Return the pins of a frozen file that the code does not use. Other files have none."""
        pins = [r for r in in_file if r.purpose is Purpose.RUN and has_upper_bound(r.versions)]
        is_export = any(found.build for found in pins)
        if len(pins) < _FEWEST_IN_A_FREEZE and not is_export:
            return set()
        unused = {found for found in pins if not self._may_be_used(found)}
        if not is_export and len(unused) < _FEWEST_IN_A_FREEZE:
            return set()
        # A repository may need another without declaring it, so they go only all together.
        sources = {found for found in in_file if found.is_source}
        return unused | sources if all(map(self._is_idle_source, sources)) else unused

    def is_unused(self, found: Requirement) -> bool:
        """This takes more proof, as somebody has listed the package on purpose."""
        name, packages = _on_pypi(found), known_packages()
        if packages.is_named_like_a_program(name):
            return name not in self.modules and not self._is_mentioned(f"m {name}")  # python -m
        if packages.is_tool(name) or self._is_called_for(name):
            return False
        if modules := packages.modules_of(name):
            return not any(map(self._is_mentioned, modules))
        return not self._may_be_used(found) and not self.strange_modules()

    def strange_modules(self) -> list[str]:
        """Return the imported modules that neither the data nor a listed name accounts for."""
        return sorted(
            module
            for module in self._unmatched - known_packages().providers.keys()
            if not any(_resembles(module, found.name) for found in self.listed)
        )

    def _may_be_used(self, found: Requirement) -> bool:
        name = _on_pypi(found)
        if name in self.imported or any(_resembles(module, name) for module in self._unmatched):
            return True
        modules = known_packages().modules_of(name)
        return self._is_called_for(name) or any(module in self.modules for module in modules)

    def _is_called_for(self, name: str) -> bool:
        packages = known_packages()
        words = [name, *packages.words_for(name)]
        return packages.is_used_unseen(name) or any(map(self._is_mentioned, words))

    def _is_idle_source(self, found: Requirement) -> bool:
        """A repository may hold any module, so each import has to come from another line."""
        if not found.name or known_packages().is_tool(found.name) or self._may_be_used(found):
            return False
        others = [other.name for other in self.listed if not other.is_source]
        return not self._is_mentioned(found.repository) and all(
            any(_resembles(module, name) for name in others) for module in self._unmatched
        )

    @cached_property
    def _unmatched(self) -> set[str]:
        """The imported modules that no listed package is known to have."""
        names = set(map(_on_pypi, self.listed))
        matched = {module for name in names for module in known_packages().modules_of(name)}
        return set(self.modules) - matched - sys.stdlib_module_names

    def _is_mentioned(self, name: str) -> bool:
        word = name.lower().replace("_", "-")
        return word in self._text and bool(re.search(rf"\b{re.escape(word)}\b", self._text))

    @cached_property
    def _text(self) -> str:
        return "\n".join(self.read_texts()).lower().replace("_", "-")


def scripts_in(home: Path) -> Iterator[str]:
    """Yield the shell scripts and configs, which may run or name a package that no code imports."""
    for file in scripts_under(home):
        with suppress(OSError):
            if not kind_of(file):
                yield file.read_text("utf-8", "replace")


def _on_pypi(found: Requirement) -> str:
    return known_packages().name_on_pypi(found.name)


def _resembles(module: str, package: str) -> bool:
    """A package's modules mostly resemble it, as mcubes does PyMCubes."""
    letters = _letters(module)
    return len(letters) >= _SHORTEST_LIKENESS and letters in _letters(package)


def _letters(name: str) -> str:
    return re.sub(r"[-_.]", "", name.lower())
