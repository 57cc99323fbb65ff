"""Ask git about files. Without git, or outside a repository, nothing is tracked."""

import os
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path


def tracked_files(folder: Path) -> list[Path]:
    names = _git(folder, "ls-files", "-z").split(b"\0")[:-1]
    return [folder / os.fsdecode(name) for name in names]


def last_commit_date(place: Path) -> str | None:
    """As `2017-06-30`, if git knows this folder or file."""
    folder, name = (place, ".") if place.is_dir() else (place.parent, place.name)
    log = ("--literal-pathspecs", "-c", "log.showSignature=false", "log", "-1", "--format=%cs")
    return _git(folder, *log, "--", name).decode(errors="replace").strip() or None


def git_can_restore(locations: Iterable[Path]) -> bool:
    """Whether git's index holds every file as it is, so that `git restore` undoes a write."""
    by_repository = defaultdict(list)
    for location in locations:
        root = next((folder for folder in location.parents if (folder / ".git").exists()), None)
        if root is None:
            return False
        by_repository[root].append(location)
    return all(_match_index(root, files) for root, files in by_repository.items())


def _match_index(root: Path, files: list[Path]) -> bool:
    # Hashes are compared because `git status` would run filters that the repository configures.
    names = [os.fsencode(file.relative_to(root).as_posix()) for file in files]
    listing = _git(root, "ls-files", "--stage", "-z").split(b"\0")[:-1]
    indexed = {name: head.split()[1] for head, _, name in (e.partition(b"\t") for e in listing)}
    hashes = _git(root, "hash-object", "--no-filters", "--stdin-paths", given=b"\n".join(names))
    return hashes.split() == [indexed.get(name) for name in names]


def _git(root: Path, *arguments: str, given: bytes = b"") -> bytes:
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    try:
        return subprocess.run(
            command, cwd=root, input=given, capture_output=True, check=True
        ).stdout
    except (OSError, subprocess.CalledProcessError):
        return b""
