"""A copy of a project in which a program may write what it likes."""

import contextlib
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mlmigrate.errors import UsageError
from mlmigrate.plans.plan import Plan, contents_of
from mlmigrate.runtime.janitor import cleared_if_killed
from mlmigrate.runtime.pythons import cache_folder
from mlmigrate.runtime.recipes import Say
from mlmigrate.source.discovery import display_path

_MUCH = 1_000_000_000  # bytes
_CLONE_FILE = 0x40049409  # Linux's FICLONE
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class ScratchCopy:
    def __init__(self, project: Path, home: Path, links: Sequence[Path], say: Say) -> None:
        self.project = project
        self.home = home
        """This folder is for the caller's own files. It goes with the copy."""
        # The copy has as many folders above it as a link such as ../data needs.
        top = Path(os.path.commonpath([project.parent, *(link.parent for link in links)]))
        self._top = home / "copy"
        self.root = self._top / project.relative_to(top)
        self._links = {link: self._top / link.relative_to(top) for link in links}
        self._say = say
        self._copied = 0

    def reset(self, files: Mapping[Path, bytes] | None = None) -> None:
        """Undo whatever a program did, and give some of the project's files other contents."""
        self.root.mkdir(parents=True, exist_ok=True)
        for folder in self.root.parents:
            if folder.is_relative_to(self._top):
                for entry in folder.iterdir():
                    if not self.root.is_relative_to(entry):
                        _remove(entry)
        self._mirror(self.project, self.root)
        for shared, link in self._links.items():
            if not shared.is_relative_to(self.project):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(shared)
        for location, data in (files or {}).items():
            self._replace(location, data)

    def counterpart(self, path: str) -> str:
        """Return the copy's name for an absolute path into the project. Others stay as they are."""
        if os.path.isabs(path) and Path(path).is_relative_to(self.project):
            return str(self.root / Path(path).relative_to(self.project))
        return path

    def _replace(self, location: Path, data: bytes) -> None:
        file = Path(self.counterpart(str(location)))
        if not file.resolve().is_relative_to(self.root):
            raise UsageError(
                f"{display_path(location)} has to change, but it is shared and not copied. "
                "Link only folders of data, or leave the file out with --exclude."
            )
        file.touch()  # a module of helpers is new
        mode = file.stat().st_mode
        file.unlink()  # it may be read-only
        file.write_bytes(data)
        file.chmod(mode)

    def _mirror(self, source: Path, copy: Path) -> None:
        originals = {entry.name: entry for entry in source.iterdir()}
        originals.pop("__pycache__", None)
        for entry in copy.iterdir():
            if entry.name not in originals or not _can_stay(entry, originals[entry.name]):
                _remove(entry)
        for name, original in originals.items():
            try:
                self._copy(original, copy / name)
            except PermissionError:
                self._say(f"{display_path(original)} cannot be read, so the copy lacks it.")

    def _copy(self, original: Path, copy: Path) -> None:
        if original in self._links or _is_environment(original):
            copy.symlink_to(original)
        elif original.is_symlink():
            copy.symlink_to(self.counterpart(os.path.realpath(original)))
        elif original.is_dir():
            if not self.home.parent.is_relative_to(original):  # the cache may be in the project
                copy.mkdir(exist_ok=True)
                self._mirror(original, copy)
        elif original.is_file() and not copy.exists():
            if not _clone(original, copy):
                self._count(original)
                shutil.copyfile(original, copy)
            shutil.copystat(original, copy)

    def _count(self, file: Path) -> None:
        before, self._copied = self._copied, self._copied + file.stat().st_size
        if before < _MUCH <= self._copied:
            self._say(
                f"Copying more than 1 GB, now in {display_path(file.parent)}. "
                "--link DIR shares a folder of data instead."
            )


@contextlib.contextmanager
def scratch_copy(project: Path, links: Sequence[Path], say: Say) -> Iterator[ScratchCopy]:
    """The copy is empty until its first `reset`. The folders in `links` are shared with it."""
    project = project.resolve()
    shared = [Path(os.path.normpath(project / link)) for link in links]
    for link, folder in zip(links, shared, strict=True):
        if not folder.exists():
            raise UsageError(f"--link {link}: no such folder")
        if project.is_relative_to(folder.resolve()):
            raise UsageError(f"--link {link}: it holds the project itself")
    # The cache is more often on the project's file system than /tmp is, as a reflink needs.
    copies = cache_folder().with_name("ml-migrate-copies")
    copies.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix="", dir=copies, ignore_cleanup_errors=True) as home,
        cleared_if_killed(home),
    ):
        yield ScratchCopy(project, Path(home).resolve(), shared, say)


def migrated_files(plan: Plan) -> dict[Path, bytes]:
    """Return what `ScratchCopy.reset` needs to make the copy a migrated one."""
    contents = contents_of(plan)
    return contents.by_location | {file: new for file, (_, new) in contents.modules.items()}


def _is_environment(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in _ENVIRONMENT_MARKS)


def _can_stay(copy: Path, original: Path) -> bool:
    ours, theirs = copy.lstat(), original.lstat()
    if stat.S_ISDIR(ours.st_mode):
        return stat.S_ISDIR(theirs.st_mode)
    is_same = (ours.st_size, ours.st_mtime_ns) == (theirs.st_size, theirs.st_mtime_ns)
    return is_same and stat.S_ISREG(ours.st_mode)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()


def _clone(original: Path, copy: Path) -> bool:
    """Make a copy that shares its blocks until it is written, if the file system can."""
    if sys.platform != "linux":
        return False
    import fcntl

    with original.open("rb") as source, copy.open("wb") as target:
        try:
            fcntl.ioctl(target, _CLONE_FILE, source.fileno())
        except OSError:
            return False
    return True
