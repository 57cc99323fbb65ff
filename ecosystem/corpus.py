"""The releases in corpus.toml."""

import datetime
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

Kind = Literal["old", "current", "unrelated"]
_KINDS: tuple[Kind, ...] = ("old", "current", "unrelated")


@dataclass(frozen=True)
class Suite:
    """A release's own tests, as far as they run offline."""

    arguments: list[str]
    """For pytest."""
    passing: int
    """So many must pass after the migration."""
    needs: Sequence[str] = ()
    """Pure Python releases that the tests import, as NAME==VERSION."""
    stubs: Sequence[str] = ()
    """Modules that are imported only to go online. Empty ones take their place."""


@dataclass(frozen=True)
class Release:
    kind: Kind
    name: str
    version: str = ""
    """Only the standard library has none: it is that of the running Python."""
    date: datetime.date | None = None
    """Becomes that of the last commit, which migrate would find in a clone."""
    from_oldest: tuple[str, ...] = ()
    """Packs that get their whole range. With none, migrate detects the versions."""
    suite: Suite | None = None

    @property
    def title(self) -> str:
        return f"{self.name}-{self.version}" if self.version else self.name


def load(path: Path) -> list[Release]:
    corpus = tomllib.loads(path.read_text())
    releases = [_release(kind, row, corpus) for kind in _KINDS for row in corpus.get(kind, [])]
    if strays := set(corpus.get("tests", {})) - {release.title for release in releases}:
        raise ValueError(f"{path} has tests for {min(strays)}, but no such release")
    return releases


def _release(kind: Kind, row: dict[str, Any], corpus: dict[str, Any]) -> Release:
    name, version = row["name"], row.get("version", "")
    tests = corpus.get("tests", {}).get(f"{name}-{version}")
    suite = Suite(**tests) if tests else None
    return Release(kind, name, version, row.get("date"), tuple(row.get("from-oldest", ())), suite)
