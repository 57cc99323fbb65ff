"""What is known of a pack before it is loaded: its flags, and the imports that call for it.

`migrate --help` needs no more than this, so nothing here may import the engine.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field
from functools import cache, cached_property
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path

from mlmigrate.errors import UsageError
from mlmigrate.frozen import frozen

TABLE = "table.toml"
_BUNDLED = "mlmigrate_codemods"
_FIRST_SECTION = re.compile(r"^\[+\w", re.MULTILINE)


@frozen
class Listing:
    name: str
    modules: Sequence[str] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    is_language: bool = False
    package: str = ""
    """The Python package that holds its table, if it is installed as one."""
    is_reserved: bool = False
    """No pack that `--pack` names may take its place."""

    @cached_property
    def import_names(self) -> set[str]:
        return {name.partition(".")[0] for name in (self.name, *self.modules)}

    @property
    def is_bundled(self) -> bool:
        return self.package.startswith(f"{_BUNDLED}.")


@cache
def pack_entries() -> list[EntryPoint]:
    """Each names a `Pack`, a package with a table, or a package of such packages."""
    return list(entry_points(group="mlmigrate.packs"))


@cache
def listed_tables() -> dict[str, Listing]:
    """The installed packs that have a table, by name. None of their code is run."""
    listings = [
        _listing(table, package)
        for entry in pack_entries()
        if not entry.attr
        for table, package in _tables_in(entry.module)
    ]
    return {listing.name: listing for listing in listings}


def folder_of(package: str) -> Path:
    spec = find_spec(package)
    if spec is None or not spec.submodule_search_locations:
        raise UsageError(f"the pack {package} cannot be loaded: it is no package")
    return Path(spec.submodule_search_locations[0])


def _tables_in(package: str) -> Iterator[tuple[Path, str]]:
    folder = folder_of(package)
    if (folder / TABLE).is_file():
        yield folder / TABLE, package
    for table in sorted(folder.glob(f"*/{TABLE}")):
        yield table, f"{package}.{table.parent.name}"


def _listing(table: Path, package: str) -> Listing:
    """Only the keys above the first section are parsed. Loading the pack checks them all."""
    try:
        head = tomllib.loads(_FIRST_SECTION.split(table.read_text("utf-8-sig"), maxsplit=1)[0])
        return Listing(
            head["name"],
            expand_names(head.get("modules", ())),
            dict(head.get("options", {})),
            head.get("language", False),
            package,
            head.get("reserved", False),
        )
    except KeyError as missing:
        raise UsageError(f"{table}: the key {missing.args[0]} is missing") from None
    except (OSError, TypeError, ValueError) as error:
        raise UsageError(f"{table}: {error}") from None


def expand_names(names: str | Sequence[str]) -> list[str]:
    """Split at white space, and write `a.{b c}` out as `a.b` and `a.c`."""
    text = names if isinstance(names, str) else " ".join(names)
    return [name for word in re.findall(r"(?:\{[^{}]*\}|\S)+", text) for name in _expand(word)]


def _expand(word: str) -> list[str]:
    group = re.search(r"\{([^{}]*)\}", word)
    if group is None:
        return [word]
    before, after = word[: group.start()], word[group.end() :]
    choices = group[1].replace(",", " ").split()
    return [name for choice in choices for name in _expand(before + choice + after)]
