"""Divide the files into subprojects, and estimate each one's versions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from packaging.version import Version

from mlmigrate.analysis.summary import Import
from mlmigrate.packs.installed import installed_packs
from mlmigrate.packs.rules import Pack
from mlmigrate.project.reading import Sources
from mlmigrate.rewrite.helper_modules import holds_helpers
from mlmigrate.source.discovery import Selection
from mlmigrate.source.document import Document
from mlmigrate.source.git import days_of_work, first_date, last_code_date, last_commit_date
from mlmigrate.source.paths import ancestors, is_notebook
from mlmigrate.source.text import locate
from mlmigrate.versions.clues import Clue, code_clues, declared_clues
from mlmigrate.versions.dates import FEWEST_DAYS, Dates
from mlmigrate.versions.declared.files import Trust
from mlmigrate.versions.declared.sources import Declaration, install_cells, read_declarations
from mlmigrate.versions.dialect import (
    PYTHON_2,
    compiled_by_python_3,
    implicit_imports,
    with_dialect,
)
from mlmigrate.versions.estimates import Estimate
from mlmigrate.versions.likelihood import LikelyStart, likely_start
from mlmigrate.versions.neighbours import estimate_together

_OLD_SHARE = 0.1
_MANY_FILES = 10
_PRINT_FUNCTION = "builtins.print(end=)"


@dataclass
class Subproject:
    root: Path
    """A folder with requirements of its own, a notebook, or a stray script in an old dialect."""
    files: list[Path] = field(default_factory=list)
    estimates: dict[str, Estimate] = field(default_factory=dict)
    """There is one for each pack whose library it imports."""
    ceilings: dict[str, Version] = field(default_factory=dict)
    """For those of them that it pins, the newest release that all its pins and locks allow."""
    refuges: dict[str, Version] = field(default_factory=dict)
    """For those of them that are retired, the old release that its code has to stay on."""


class Survey:
    def __init__(
        self,
        selection: Selection,
        sources: Sources,
        is_strict: bool = False,
        is_committed: bool = False,
    ) -> None:
        """If `is_strict`, even one old file dates its whole subproject.

        If `is_committed`, the code is dated as it will be after a commit today.
        """
        self._is_strict = is_strict
        self._sources = sources
        self._roots = selection.roots
        libraries = {name for group in set(sources.groups.values()) for name in group.libraries}
        self._packs = installed_packs().imported_by(libraries)
        self._date = cache(last_code_date)
        self._touched = cache(last_commit_date)
        self._days = cache(days_of_work)
        self._begun = cache(lambda root: first_date(root, FEWEST_DAYS - is_committed))
        self._is_committed = is_committed
        self._clues = cache(lambda pack, declaration: list(declared_clues(pack, declaration)))
        found = list(read_declarations(selection.declarations, selection.roots))
        code = [f for f in (*selection.targets, *selection.context) if f.name != "conf.py"]
        with_code = {folder for file in code for folder in ancestors(file)}
        pinning = (
            d.document.location.parent for d in found if d.trust is Trust.PIN and d.requirements
        )
        self._homes = {*self._roots, *selection.inner_roots, *with_code.intersection(pinning)}
        for file in selection.targets:
            if is_notebook(file) and file in sources.documents:
                self._homes.add(file)
                found += install_cells(sources.documents[file])
        self._homes -= self._dependents(found)
        self.declarations: dict[Path, list[Declaration]] = defaultdict(list)
        """The keys are the subprojects that they speak for."""
        for declaration in found:
            location = declaration.document.location
            home = self._home(location)
            # An image among the code of a subfolder came with that code, as its README did.
            is_local = declaration.trust is Trust.IMAGE and location.parent in with_code
            if location.parent == home or not (is_local or declaration.trust is Trust.PROSE):
                self.declarations[home].append(declaration)
        self.subprojects = self._subprojects(selection.targets)

    def imported_names(self, project: Subproject) -> set[str]:
        """Return the top-level names that its files import, its own modules among them."""
        imports = (
            found for file in project.files for found in self._sources.outlines[file].imports
        )
        return {found.module.partition(".")[0] for found in imports if not found.level}

    def foreign_modules(self, project: Subproject) -> set[str]:
        """Return the top-level names that its files import, and that are none of its own."""
        own = {part for file in project.files for part in file.with_suffix("").parts[-3:]}
        return {
            name
            for file in project.files
            for found in self._sources.outlines[file].imports
            if not found.level and (name := found.module.partition(".")[0]) not in own
        }

    def text_of(self, file: Path) -> str:
        return self._sources.documents[file].text

    def has_word(self, files: Sequence[Path], word: str) -> bool:
        return any(word in self._sources.documents[file].text for file in files)

    def uses(self, project: Subproject, module: str) -> bool:
        """Tell whether it needs a library's module, with no fallback."""
        return any(
            f"{feature}.".startswith(f"{module}.")
            for file in project.files
            if self._is_library(module.partition(".")[0], file)
            for feature in self._sources.outlines[file].features
        )

    def likely_start(self, project: Subproject, pack: Pack, near: Path) -> LikelyStart | None:
        """Files that this run leaves alone count too.

        A library's old spellings speak only for the files that imports connect with them.
        """
        documents, groups = self._sources.documents, self._sources.groups
        files = sorted({*project.files, *(f for f in documents if self._home(f) == project.root)})
        files = [file for file in files if pack.is_language or groups[file] is groups[near]]
        clues = [*self._declared(pack, project.root)]
        clues += (clue for file in files for clue in self._code_clues(pack, file))
        return likely_start(pack, clues, [documents[f] for f in files], self._days(project.root))

    def _is_library(self, name: str, file: Path) -> bool:
        paths = self._sources.outlines[file].search_paths
        return self._sources.modules.root(Import(name, 0), file, paths) is None

    def _home(self, file: Path) -> Path:
        return next(
            (place for place in (file, *ancestors(file)) if place in self._homes), file.parent
        )

    def _dependents(self, declarations: list[Declaration]) -> set[Path]:
        """Return the homes that share code with the project around them, and have no version of
        their own.
        """
        groups = defaultdict(set)
        for location, group in self._sources.groups.items():
            groups[self._home(location)].add(group)
        pinned = {
            self._home(declaration.document.location)
            for declaration in declarations
            for pack in self._packs
            if any(clue.high for clue in self._clues(pack, declaration))
        }
        inner = self._homes - pinned - set(self._roots)
        return {home for home in inner if any(groups[home] & groups[p] for p in home.parents)}

    def _subprojects(self, targets: Sequence[Path]) -> list[Subproject]:
        by_home, wanted = defaultdict(list), set(targets)
        for location in self._sources.documents:
            by_home[self._home(location)].append(location)
        for home, files in list(by_home.items()):
            if stray := self._stray_script(files):
                by_home[home].remove(stray)
                by_home[stray] = [stray]
        return [
            self._subproject(home, files, wanted)
            for home, files in sorted(by_home.items())
            if wanted.intersection(files)
        ]

    def _stray_script(self, files: Sequence[Path]) -> Path | None:
        """The only file in an old dialect, if no import connects it with the others."""
        documents, groups = self._sources.documents, self._sources.groups
        old = [file for file in files if documents[file].old_syntax]
        if len(old) != 1 or len(files) == 1 or self._is_strict:
            return None
        others = [file for file in files if file not in old]
        if any(groups[file] is groups[old[0]] for file in others):
            return None
        languages = [pack for pack in self._packs if pack.is_language]

        def is_old_dialect(file: Path) -> bool:
            clues = (clue for pack in languages for clue in self._code_clues(pack, file))
            return any(clue.high and clue.high.major < 3 for clue in clues)

        return old[0] if is_old_dialect(old[0]) and not any(map(is_old_dialect, others)) else None

    def _subproject(self, home: Path, files: list[Path], wanted: set[Path]) -> Subproject:
        estimates, ceilings = self._estimates(home, files), {}
        for name in estimates:
            clues = self._declared(installed_packs()[name], home)
            if ends := [c.high for c in clues if c.high and c.trust in (Trust.PIN, Trust.LOCK)]:
                ceilings[name] = min(ends)
        chosen = [file for file in files if file in wanted]
        return Subproject(home, chosen, estimates, ceilings, self._refuges(estimates, files))

    def _refuges(self, estimates: dict[str, Estimate], files: list[Path]) -> dict[str, Version]:
        refuges = {}
        for name, found in estimates.items():
            refuge = installed_packs()[name].history.refuge
            features = (text for file in files for text in self._sources.outlines[file].features)
            if refuge and (found.high <= refuge.release or any(map(refuge.shelters, features))):
                refuges[name] = refuge.release
        return refuges

    def _estimates(self, home: Path, files: list[Path]) -> dict[str, Estimate]:
        clues = {
            pack: self._all_clues(pack, home, users)
            for pack in self._packs
            if (users := [file for file in files if self._imports(file, pack)])
        }
        root = next((root for root in self._roots if home.is_relative_to(root)), None)
        begun = self._begun(root) if root else None
        dates = Dates(begun, None if self._is_committed else self._date(home), self._touched(home))
        estimates = estimate_together(clues, dates)
        firm = {pack: [c for c in own if c.trust is not Trust.PROSE] for pack, own in clues.items()}
        for name, proven in estimate_together(firm, dates).items() if firm != clues else ():
            if proven.high > estimates[name].high:
                estimates[name] = estimates[name]._replace(proven_high=proven.high)
        return estimates

    def _all_clues(self, pack: Pack, home: Path, files: list[Path]) -> list[Clue]:
        by_file = [self._code_clues(pack, file) for file in files]
        code = [clue for found in by_file for clue in found]
        old_files = sum(any(map(_is_of_old_code, found)) for found in by_file)
        # A maintained project has a few forgotten files, which must not date the rest.
        is_old = self._is_strict or old_files >= min(len(files) * _OLD_SHARE, _MANY_FILES)
        clues = [*self._declared(pack, home)]
        clues += (clue if is_old else _overruled(clue) for clue in code)
        documents = [self._sources.documents[file] for file in files]
        if pack.is_language and any(document.old_syntax for document in documents):
            clues += compiled_by_python_3(documents)
        return with_dialect(clues, by_file, documents)

    def _code_clues(self, pack: Pack, file: Path) -> list[Clue]:
        document, lines = self._sources.documents[file], self._sources.outlines[file].features
        if holds_helpers(document.text):  # migrate's own output is never evidence
            return []
        constructs = document.old_syntax.constructs if document.old_syntax else ()
        features = dict.fromkeys([*lines, *(f"<{name}>" for name in constructs)])
        if document.old_syntax or "__future__.print_function" in features:
            features.pop(_PRINT_FUNCTION, None)  # Python 2 ran it, or the syntax stage wrote it
        clues = [*code_clues(pack, features, lambda found: _where(document, lines.get(found, 0)))]
        if pack.is_language:
            imports = self._sources.outlines[file].imports
            clues += implicit_imports(document, imports, self._sources.documents)
        return clues

    def _imports(self, file: Path, pack: Pack) -> bool:
        imports = self._sources.outlines[file].imports
        names = {source.module.partition(".")[0] for source in imports if not source.level}
        return pack.is_language or any(self._is_library(n, file) for n in names & pack.import_names)

    def _declared(self, pack: Pack, home: Path) -> list[Clue]:
        """Return its own declarations, else the nearest above that mention the library."""
        document = self._sources.documents.get(home)
        kernel = _kernel_clues(pack, document) if document and pack.is_language else []
        for place in (home, *home.parents):
            clues = [c for d in self.declarations.get(place, ()) for c in self._clues(pack, d)]
            if clues or any(clue.high for clue in kernel):
                return [*clues, *kernel]
        return []  # a kernel's name alone only makes Python 2 unlikely


def _kernel_clues(pack: Pack, document: Document) -> list[Clue]:
    python = document.notebook.python if document.notebook else None
    if python is None or python not in ("3", *pack.releases):
        return []
    low, high = (Version("3.0"), None) if python == "3" else (Version(python),) * 2
    return [Clue(low, high, f"{document.path} last ran on {python}", Trust.IMAGE)]


def _is_of_old_code(clue: Clue) -> bool:
    return clue.high is not None or clue.is_leftover


def _overruled(clue: Clue) -> Clue:
    if not _is_of_old_code(clue):
        return clue
    return Clue(None, None, clue.text, overruled=PYTHON_2 if clue.is_leftover else clue.high)


def _where(document: Document, line: int) -> str:
    place = document.original_position(document.lines.offset(line or 1))
    return locate(document.path, place.line, place.cell) if line else document.path
