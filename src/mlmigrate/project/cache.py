"""Keep results between runs. An entry that is damaged or outdated counts as absent."""

import contextlib
import hashlib
import io
import os
import pickle
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mlmigrate.packs.installed import installed_packs

_FORMAT = 1
_DIGEST_SIZE = 20  # bytes
_KEPT_SECONDS = 14 * 24 * 3600
# Plain data only, so that no entry can make Python run anything.
_PLAIN = {
    "pathlib": {"PosixPath", "WindowsPath"},
    "pathlib._local": {"PosixPath", "WindowsPath"},
    "mlmigrate.project.outline": {"Outline"},
    "mlmigrate.analysis.summary": {"Import"},
    "mlmigrate.errors": {"FileError"},
    "mlmigrate.pipeline.batches": {"BatchResult"},
    "mlmigrate.plans.doubts": {"Doubt", "Expression"},
    "mlmigrate.plans.findings": {"Change", "Finding"},
    "mlmigrate.rewrite.edits": {
        *("AddItem", "Code", "Delete", "Helper", "Hole", "Insert", "NewImport", "Refusal"),
        *("PageEdit", "RemoveItem", "Replace", "Substitution", "Wrap"),
    },
    "mlmigrate.source.document": {"Document"},
    "mlmigrate.source.parsing": {"OldSyntax"},
    "mlmigrate.source.text": {"Lines", "Position", "Replacement", "Span"},
}


class Cache:
    """This base class keeps nothing."""

    def load(self, name: object) -> Any:
        return None

    def store(self, name: object, value: object) -> None:
        pass


def user_cache(roots: Iterable[Path]) -> Cache:
    """The cache is never kept inside a scanned project."""
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = Path(os.path.realpath(base), "ml-migrate")
    is_usable = os.path.isabs(base) and not any(map(folder.is_relative_to, roots))
    return _FolderCache(folder) if is_usable else Cache()


def digest(*parts: object) -> bytes:
    hashed = hashlib.blake2b(digest_size=_DIGEST_SIZE)
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        hashed.update(b"%d:" % len(data))
        hashed.update(data)
    return hashed.digest()


class _FolderCache(Cache):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._code = _code_digest()
        self._is_pruned = False

    def load(self, name: object) -> Any:
        try:
            data = self._file(name).read_bytes()
            seal, payload = data[:_DIGEST_SIZE], data[_DIGEST_SIZE:]
            return (
                _Reader(io.BytesIO(payload)).load() if seal == self._seal(name, payload) else None
            )
        except Exception:  # whatever is wrong with it, the work can be done again
            return None

    def store(self, name: object, value: object) -> None:
        payload = pickle.dumps(value)
        with contextlib.suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            self._prune()
            descriptor, temporary = tempfile.mkstemp(dir=self._folder)
            try:
                with os.fdopen(descriptor, "wb") as stream:
                    stream.write(self._seal(name, payload) + payload)
                os.replace(temporary, self._file(name))
            finally:
                Path(temporary).unlink(missing_ok=True)

    def _file(self, name: object) -> Path:
        return self._folder / digest(name).hex()

    def _seal(self, name: object, payload: bytes) -> bytes:
        return digest(self._code, name, payload)

    def _prune(self) -> None:
        if self._is_pruned:
            return
        for entry in os.scandir(self._folder):
            if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(entry)
        self._is_pruned = True


class _Reader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name not in _PLAIN.get(module, ()):
            raise pickle.UnpicklingError(name)
        return super().find_class(module, name)


def _code_digest() -> bytes:
    """Return a digest of all that decides a result, besides the input."""
    libraries = filter(None, map(find_spec, ("fissix", "libcst", "packaging")))
    tops = [Path(__file__).parents[1], *installed_packs().files()]
    tops += [Path(spec.origin) for spec in libraries if spec.origin]  # an upgrade writes it anew
    files = sorted(file for top in tops for file in _files_in(top))
    stamps = [(file, (status := os.stat(file)).st_mtime_ns, status.st_size) for file in files]
    return digest(_FORMAT, sys.version, stamps)


def _files_in(top: Path) -> Iterator[str]:
    if top.is_file():
        yield str(top)
    for folder, inner, names in os.walk(top):
        inner[:] = [name for name in inner if name != "__pycache__" and not name.startswith(".")]
        yield from filter(os.path.exists, (os.path.join(folder, name) for name in names))
