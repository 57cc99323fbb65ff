"""The folders from which a file can import a new module, however the file is run."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from mlmigrate.analysis.summary import Import
from mlmigrate.project.reading import Sources
from mlmigrate.rewrite.spelling import Speller
from mlmigrate.rewrite.tidying import helper_position
from mlmigrate.source.document import read_data_file
from mlmigrate.source.paths import ancestors, is_notebook
from mlmigrate.source.syntax import Syntax, place_of

_PACKAGING = ("setup.py", "setup.cfg", "pyproject.toml")
_OF_A_PROJECT = (*_PACKAGING, ".git", "requirements*.txt", "environment.y*ml", "Dockerfile")
_DOES_WORK = ast.For | ast.While | ast.With | ast.Expr


class Reach:
    """A new module can be imported just as one beside it already is."""

    def __init__(self, sources: Sources, roots: Collection[Path]) -> None:
        self._sources = sources
        self._roots = roots

    def root_of(self, place: Path) -> Path:
        return next((at for at in (place, *ancestors(place)) if at in self._roots), place)

    def of(self, file: Path, edited: Collection[int | None]) -> dict[Path, str]:
        """Return each folder with what an import puts before the name of a module there.

        An import among the edited statements shows nothing, as it may be one that no longer works.
        """
        if file.name == "setup.py":  # a build runs it without its folder on the path
            return {}
        syntax = Syntax(self._sources.documents[file].text)
        header = syntax.module.body[: helper_position(syntax)]
        imports = [i for s in header if place_of(s) not in edited for i in _imports(s)]
        found = [pair for source in imports for pair in self._beside(source, file)]
        found += [] if is_notebook(file) else self._by_its_use(file, syntax)  # one travels alone
        return {
            folder: prefix
            for folder, prefix in reversed(found)
            if prefix or self._may_be_bare(folder, file)
        }

    def may_extend_path(self, file: Path) -> bool:
        """Tell whether it can count on lying below the root of its repository, wherever it runs.

        That rules out what may be installed, and a folder that may be shipped by itself.
        """
        root = self.root_of(file.parent)
        if is_notebook(file) or self.is_package(file.parent) or not (root / ".git").exists():
            return False
        between = [at for at in ancestors(file) if at.is_relative_to(root) and at != root]
        is_apart = any(any(at.glob(name)) for at in between for name in _OF_A_PROJECT)
        is_packaged = any((root / name).exists() for name in _PACKAGING)
        syntax = Syntax(self._sources.documents[file].text)
        return not (is_apart or is_packaged or _rebinds_os_or_sys(syntax))

    def imports_as_python_2(self, file: Path) -> bool:
        """Tell whether it names a module of its own package without the package."""
        outline = self._sources.outlines[file]
        absolute = (source for source in outline.imports if not source.level)
        roots = (self._sources.modules.root(s, file, outline.search_paths) for s in absolute)
        return any(root and self.is_package(root) for root in roots)

    def _beside(self, source: Import, file: Path) -> Iterator[tuple[Path, str]]:
        modules, paths = self._sources.modules, self._sources.outlines[file].search_paths
        root = modules.root(source, file, paths)
        loaded = modules.files_of(source, file, paths)
        if root and loaded and root in ancestors(file):
            yield from _packages(root, loaded[-1].parent, "." * source.level)

    def _by_its_use(self, file: Path, syntax: Syntax) -> Sequence[tuple[Path, str]]:
        """Its own folder, if it is only run as a script or only imported from a package."""
        folder, roots = file.parent, self._imported_from[file]
        is_relative = any(source.level for source in self._sources.outlines[file].imports)
        if file.stem == "__init__":
            return [] if folder in self._roots else [(folder, ".")]
        if roots and folder not in roots:
            if "__main__" in syntax.text:
                return []
            (root, *others) = roots
            above = _packages(root, folder, "") if root and not others else ()
            return [*above, (folder, ".")]
        is_run = "__main__" in syntax.text or any(map(_does_work, syntax.module.body))
        is_top = folder in self._roots or (not self.is_package(folder) and (is_run or roots))
        return [(folder, "")] if is_top and roots <= {folder} and not is_relative else []

    @cached_property
    def _imported_from(self) -> defaultdict[Path, set[Path | None]]:
        """For each file, the folders in which imports find it. None stands for a relative one."""
        roots: defaultdict[Path, set[Path | None]] = defaultdict(set)
        modules = self._sources.modules
        for importer, outline in self._sources.outlines.items():
            for source in outline.imports:
                for file in modules.files_of(source, importer, outline.search_paths):
                    root = modules.root(source, importer, outline.search_paths)
                    roots[file].add(None if source.level else root)
        return roots

    def _may_be_bare(self, folder: Path, file: Path) -> bool:
        """An installation would leave a new top-level module behind."""
        if self.is_package(folder) and folder not in self._roots:
            return False
        above = (at for at in ancestors(file) if at.is_relative_to(self.root_of(file.parent)))
        packaging = [at / name for at in above for name in _PACKAGING if (at / name).is_file()]
        is_listed = any(file.stem in re.findall(r"\w+", read_data_file(f)) for f in packaging)
        return not packaging or (folder == file.parent and folder.name != "src" and not is_listed)

    def is_package(self, folder: Path) -> bool:
        return folder / "__init__.py" in self._sources.documents


def _imports(statement: ast.stmt) -> list[Import]:
    match statement:
        case ast.Import(names):
            return [Import(alias.name, 0) for alias in names]
        case ast.ImportFrom(module, names, level):
            return [Import(f"{module or ''}.{alias.name}", level) for alias in names]
    return []


def _packages(root: Path, innermost: Path, dots: str) -> Iterator[tuple[Path, str]]:
    """Yield the folders on the way from the root, each with its dotted name."""
    parts = innermost.relative_to(root).parts if innermost.is_relative_to(root) else ()
    for length in range(len(parts) + 1):
        yield root.joinpath(*parts[:length]), dots + "".join(f"{part}." for part in parts[:length])


def _rebinds_os_or_sys(syntax: Syntax) -> bool:
    speller = Speller(syntax)
    return any(
        not (isinstance(binding, ast.alias) and binding.asname is None)
        for name in ("os", "sys")
        for binding in speller.bindings(name, syntax.module.body[0])
    )


def _does_work(statement: ast.stmt) -> bool:
    is_docstring = isinstance(getattr(statement, "value", None), ast.Constant)
    return isinstance(statement, _DOES_WORK) and not is_docstring
