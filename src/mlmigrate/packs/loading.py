"""Load a pack: one that is installed, or a file that the user has named."""

import contextlib
import importlib
import importlib.util
import sys
from collections.abc import Iterator
from importlib.metadata import EntryPoint
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from mlmigrate.errors import UsageError
from mlmigrate.packs.listing import TABLE, folder_of
from mlmigrate.packs.rules import Pack
from mlmigrate.packs.tables.table import Table


class Loaded(NamedTuple):
    packs: list[Pack]
    files: list[Path]
    """The files and folders that they are made of, which the cache has to watch."""


@contextlib.contextmanager
def users_code(name: str) -> Iterator[None]:
    """The code's output stays out of the diff, and its failure becomes a message."""
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        raise UsageError(f"{name} cannot be loaded: {error!r}") from error


def load_package(package: str) -> Pack:
    """A package that defines no `pack` is only its table."""
    with users_code(f"the pack {package}"):
        pack = getattr(importlib.import_module(package), "pack", None)
    return pack if isinstance(pack, Pack) else Table(folder_of(package) / TABLE).pack()


def load_entry(entry: EntryPoint) -> Loaded:
    before = set(sys.modules)
    with users_code(f"the pack {entry.value}"):
        pack = entry.load()
    if not isinstance(pack, Pack):
        raise UsageError(f"the entry point {entry.value} is not a Pack")
    return Loaded([pack], _files_of(sys.modules[entry.module], before))


def load_named(path: Path) -> Loaded:
    """The path is a table, a Python file, or a folder with either."""
    is_table_folder = (path / TABLE).is_file()
    if path.suffix.lower() == ".toml":
        return Loaded([Table(path).pack()], [path, path.with_name("generated")])
    if is_table_folder and not (path / "__init__.py").is_file():
        return Loaded([Table(path / TABLE).pack()], [path])
    before = set(sys.modules)
    module = load_module(path)
    packs = [value for value in vars(module).values() if isinstance(value, Pack)]
    if is_table_folder and not packs:
        packs = [Table(path / TABLE).pack()]
    return Loaded(packs, _files_of(module, before))


def load_module(path: Path) -> ModuleType:
    """The path is a file or a package. Its neighbours can be imported, as a script's can."""
    file = path / "__init__.py" if path.is_dir() else path
    name = path.resolve().stem
    if name in sys.modules or name in sys.stdlib_module_names:
        name += "_"
    spec = importlib.util.spec_from_file_location(name, file)
    if not file.is_file() or spec is None or spec.loader is None:
        raise UsageError(f"{file}: no such Python file")
    sys.path.append(str(path.resolve().parent))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    with users_code(str(path)):
        spec.loader.exec_module(module)
    return module


def _files_of(module: ModuleType, modules_before: set[str]) -> list[Path]:
    """A pack is its package or the files beside it, and all that it has imported."""
    file = Path(str(module.__file__))
    own = (
        [file.parent]
        if hasattr(module, "__path__")
        else filter(Path.is_file, file.parent.iterdir())
    )
    imported = (sys.modules[name] for name in sys.modules.keys() - modules_before)
    files = filter(None, (getattr(other, "__file__", None) for other in imported))
    return sorted({*own, *map(Path, files)})
