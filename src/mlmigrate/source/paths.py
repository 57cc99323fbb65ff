"""Joining and climbing paths. pathlib is slow at both, and at hashing a new path."""

from functools import lru_cache
from pathlib import Path


@lru_cache(100_000)
def child(folder: Path, *names: str) -> Path:
    return folder.joinpath(*names)


@lru_cache(100_000)
def ancestors(path: Path) -> tuple[Path, ...]:
    return (path.parent, *ancestors(path.parent)) if path.parent != path else ()
