"""Tell which files are ignored: git says so in a repository, and .gitignore files elsewhere."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from mlmigrate.frozen import frozen
from mlmigrate.source import git

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def spec_of(patterns: Iterable[str]) -> "GitIgnoreSpec":
    """Return the matcher for lines of a .gitignore. It raises ValueError for a malformed one."""
    from pathspec import GitIgnoreSpec  # it is slow to import, and git answers for most projects

    return GitIgnoreSpec.from_lines(patterns)


@frozen
class Ignores:
    by_git: frozenset[Path] | None = None
    """It is None where git has no say."""
    specs: tuple[tuple[Path, "GitIgnoreSpec"], ...] = ()
    """Each .gitignore file comes with its folder, the outermost first."""

    def inside(self, folder: Path, is_top: bool) -> "Ignores":
        """Return what holds for the entries of a folder, given what held for the folder itself."""
        starts_repository = is_top or os.path.exists(folder / ".git")
        if starts_repository and (ignored := git.ignored_paths(folder)) is not None:
            return Ignores(frozenset(ignored))
        if self.by_git is not None:
            return self
        return Ignores(None, (*self.specs, *_read(folder)))

    def cover(self, entry: Path, is_folder: bool) -> bool:
        if self.by_git is not None:
            return entry in self.by_git
        for folder, spec in reversed(self.specs):
            relative = entry.relative_to(folder).as_posix()
            verdict = spec.check_file(f"{relative}/" if is_folder else relative).include
            if verdict is not None:
                return verdict
        return False


def _read(folder: Path) -> list[tuple[Path, "GitIgnoreSpec"]]:
    try:
        text = (folder / ".gitignore").read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return []
    return [(folder, spec_of(filter(_is_pattern, text.splitlines())))]


def _is_pattern(line: str) -> bool:
    try:
        spec_of([line])
    except ValueError:  # git passes over a malformed line too
        return False
    return True
