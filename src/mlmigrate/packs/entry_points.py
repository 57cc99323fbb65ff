"""Find the packs that installed distributions declare.

Importing `importlib.metadata` takes a fifteenth of a small run, so the usual folders are read here.
"""

import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

_GROUP = "mlmigrate.packs"
_SECTION = re.compile(rf"^\s*\[{re.escape(_GROUP)}\](.*?)(?=^\s*\[|\Z)", re.MULTILINE | re.DOTALL)
_TARGET = re.compile(r"^\s*[^#\s][^=\n]*=\s*([\w.]+)(?: *: *([\w.]+))?", re.MULTILINE)


class Entry(NamedTuple):
    """It names a `Pack`, or without `attr` a package with a table or a package of such packages."""

    module: str
    attr: str

    def __str__(self) -> str:
        return f"{self.module}:{self.attr}" if self.attr else self.module


@cache
def pack_entries() -> list[Entry]:
    has_archives = any(os.path.isfile(place) or place.endswith(".egg") for place in sys.path)
    if not has_archives and (entries := list(_in_folders())):
        return entries
    from importlib.metadata import entry_points

    return [Entry(entry.module, entry.attr or "") for entry in entry_points(group=_GROUP)]


def _in_folders() -> Iterator[Entry]:
    """A distribution hides those of its name further down the path."""
    seen = set()
    for folder in _metadata_folders():
        name = re.sub(r"[_.]+", "_", folder.stem.partition("-")[0]).lower()
        file = folder / "entry_points.txt"
        if name not in seen and os.path.isfile(file):
            for section in _SECTION.findall(file.read_text("utf-8", errors="replace")):
                yield from map(Entry._make, _TARGET.findall(section))
        seen.add(name)


def _metadata_folders() -> Iterator[Path]:
    for place in sys.path:
        try:
            names = os.listdir(place or ".")
        except OSError:
            continue
        yield from (Path(place, n) for n in names if n.endswith((".dist-info", ".egg-info")))
