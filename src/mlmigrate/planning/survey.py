"""Divide the files into subprojects, and estimate each one's versions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from packaging.version import Version

from mlmigrate.analysis.summary import Import
from mlmigrate.matching.rules import Pack
from mlmigrate.planning.packs import installed_packs
from mlmigrate.planning.reading import Sources
from mlmigrate.source.discovery import Selection
from mlmigrate.source.git import last_commit_date
from mlmigrate.source.text import Lines, locate
from mlmigrate.versions.clues import Clue, code_clues, declared_clues
from mlmigrate.versions.declared.files import Trust
from mlmigrate.versions.declared.sources import Declaration, install_cells, read_declarations
from mlmigrate.versions.estimates import Estimate
from mlmigrate.versions.neighbours import estimate_together


@dataclass
class Subproject:
    root: Path
    """A folder with requirements of its own, or a notebook."""
    files: list[Path] = field(default_factory=list)
    estimates: dict[str, Estimate] = field(default_factory=dict)
    """For the packs whose library it imports."""


class Survey:
    def __init__(self, selection: Selection, sources: Sources) -> None:
        self._sources = sources
        self._roots = selection.roots
        self._date = cache(last_commit_date)
        self._clues = cache(lambda pack, declaration: list(declared_clues(pack, declaration)))
        found = list(read_declarations(selection.declarations, selection.roots))
        code = [f for f in (*selection.targets, *selection.context) if f.name != "conf.py"]
        with_code = {folder for file in code for folder in file.parents}
        pinning = (
            d.document.location.parent for d in found if d.trust is Trust.PIN and d.requirements
        )
        self._homes = {*self._roots, *(folder for folder in pinning if folder in with_code)}
        for file in selection.targets:
            if file.suffix == ".ipynb" and file in sources.documents:
                self._homes.add(file)
                found += install_cells(sources.documents[file])
        self.declarations: dict[Path, list[Declaration]] = defaultdict(list)
        """By the subproject that they speak for."""
        for declaration in found:
            location = declaration.document.location
            home = self._home(location)
            if declaration.trust is not Trust.PROSE or location.parent == home:
                self.declarations[home].append(declaration)
        self.subprojects = self._subprojects(selection.targets)

    def _home(self, file: Path) -> Path:
        return next((place for place in (file, *file.parents) if place in self._homes), file.parent)

    def _subprojects(self, targets: Sequence[Path]) -> list[Subproject]:
        by_home, wanted = defaultdict(list), set(targets)
        for location in self._sources.units:
            by_home[self._home(location)].append(location)
        return [
            Subproject(home, [f for f in files if f in wanted], self._estimates(home, files))
            for home, files in sorted(by_home.items())
            if wanted.intersection(files)
        ]

    def _estimates(self, home: Path, files: list[Path]) -> dict[str, Estimate]:
        packs = installed_packs()
        used = {
            name: features
            for name, p in packs.items()
            if (features := self._features(p, files)) is not None
        }
        clues = {
            name: [*self._declared(packs[name], home), *code_clues(packs[name], used[name])]
            for name in used
        }
        return estimate_together({packs[name]: clues[name] for name in used}, self._date(home))

    def _features(self, pack: Pack, files: list[Path]) -> dict[str, str] | None:
        """With where each is found. None if no file imports the library."""
        found: dict[str, str] = {}
        users = [file for file in files if self._imports(file, pack)]
        for file in users:
            document, features = self._sources.documents[file], self._sources.features[file]
            lines = Lines(document.text)
            stage = document.old_syntax.constructs if document.old_syntax else ()
            for feature, line in (*features.items(), *((f"<{name}>", 0) for name in stage)):
                if feature not in found:
                    place = document.original_position(lines, lines.offset(line or 1))
                    found[feature] = (
                        locate(document.path, place.line, place.cell) if line else document.path
                    )
        return found if users else None

    def _imports(self, file: Path, pack: Pack) -> bool:
        summary = self._sources.units[file].summary
        names = {source.module.partition(".")[0] for source in summary.imports if not source.level}
        return pack.is_language or any(
            self._sources.modules.root(Import(name, 0), file, summary.search_paths) is None
            for name in names & pack.import_names
        )

    def _declared(self, pack: Pack, home: Path) -> list[Clue]:
        """Its own declarations, else the nearest above that mention the library."""
        notebook = getattr(self._sources.documents.get(home), "notebook", None)
        for place in (home, *home.parents):
            clues = [c for d in self.declarations.get(place, ()) for c in self._clues(pack, d)]
            if notebook and pack.is_language and notebook.python in pack.releases:
                version, path = Version(notebook.python), self._sources.documents[home].path
                clues.append(Clue(version, version, f"{path} last ran on {version}", Trust.IMAGE))
            if clues:
                return clues
        return []
