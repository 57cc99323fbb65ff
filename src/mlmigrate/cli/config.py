"""`[tool.migrate]` in pyproject.toml. It is data only, and can never load code."""

import os
import tomllib
from collections.abc import Sequence
from dataclasses import field
from pathlib import Path
from typing import Any

from mlmigrate.errors import UsageError, suggestion
from mlmigrate.frozen import frozen
from mlmigrate.packs.choosing import check_patterns
from mlmigrate.packs.installed import installed_packs
from mlmigrate.project.requests import parse_ranges
from mlmigrate.source.discovery import display_path

FORMAT = 1
_LISTS = ("select", "ignore", "exclude")


@frozen
class Config:
    root: Path = Path()
    """Its folder, from which `exclude` counts."""
    ranges: dict[str, str] = field(default_factory=dict)
    options: list[str] = field(default_factory=list)
    select: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)


def find_config(paths: Sequence[Path]) -> Config:
    """Return the nearest config above the paths, up to the root of their repository."""
    start = Path(os.path.commonpath([path.resolve() for path in paths]))
    for folder in (start, *start.parents):
        file = folder / "pyproject.toml"
        try:
            if (table := _read(file)) is not None:
                return _checked(table, folder)
        except (UsageError, ValueError, OSError) as error:
            raise UsageError(f"{display_path(file)}: {error}") from None
        if os.path.exists(folder / ".git"):
            break
    return Config()


def _read(file: Path) -> Any:
    data = file.read_bytes() if os.path.isfile(file) else b""
    try:
        tool = tomllib.loads(data.decode("utf-8-sig")).get("tool")
    except ValueError:
        if b"tool.migrate" in data:
            raise
        return None  # an old project's own trouble
    return tool.get("migrate") if isinstance(tool, dict) else None


def _checked(table: Any, root: Path) -> Config:
    if not isinstance(table, dict):
        raise UsageError("tool.migrate must be a table")
    if table.get("format-version", FORMAT) != FORMAT:
        raise UsageError(f"this migrate reads format-version {FORMAT}; upgrade it")
    packs = installed_packs()
    options = [name for pack in packs.listings.values() for name in pack.options]
    known = ["format-version", *_LISTS, *packs, *options]
    for key, value in table.items():
        if key not in known:
            hint = suggestion(key, known) or f"; the keys are {', '.join(known)}"
            raise UsageError(f"[tool.migrate] has no key {key}{hint}")
        if key in packs and not isinstance(value, str):
            raise UsageError(f'{key} must be a range in quotes, such as "{packs[key].releases[0]}"')
        if key in options and not isinstance(value, bool):
            raise UsageError(f"{key} must be true or false")
        if key in _LISTS and not (
            isinstance(value, list) and all(isinstance(v, str) for v in value)
        ):
            raise UsageError(f"{key} must be a list of strings")
    config = Config(
        root,
        {name: table[name] for name in packs if name in table},
        [name for name in options if table.get(name)],
        *(table.get(key, []) for key in _LISTS),
    )
    parse_ranges(config.ranges)
    check_patterns([*config.select, *config.ignore])
    return config
