"""Read the targets, and as much of their project as imports connect to them."""

import contextlib
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from mlmigrate.analysis.graph import Group
from mlmigrate.analysis.modules import Modules
from mlmigrate.errors import FileError, SourceError
from mlmigrate.packs.installed import unmistakable_names
from mlmigrate.project.cache import Cache
from mlmigrate.project.outline import Outline, outline
from mlmigrate.project.trees import Trees
from mlmigrate.project.workers import Workers
from mlmigrate.source.discovery import Selection, display_path
from mlmigrate.source.document import Document, read, read_bytes
from mlmigrate.source.parsing import DEEPEST, Parsed, heavy_work
from mlmigrate.source.paths import is_notebook
from mlmigrate.source.syntax import Syntax

Progress = Callable[[str, int, int], None]
"""It is called with a stage's name, how many of its steps are done, and how many there are."""

_Read = tuple[Document, Outline]
_Loaded = _Read | FileError


def no_progress(stage: str, done: int, total: int) -> None:
    pass


@dataclass
class Resources:
    """The resources decide how the work gets done. None of it can change a result."""

    workers: Workers = field(default_factory=lambda: Workers(1))
    cache: Cache = field(default_factory=Cache)
    progress: Progress = no_progress


@dataclass
class Sources:
    modules: Modules
    documents: dict[Path, Document] = field(default_factory=dict)
    outlines: dict[Path, Outline] = field(default_factory=dict)
    groups: dict[Path, Group] = field(default_factory=dict)
    errors: list[FileError] = field(default_factory=list)
    trees: Trees = field(default_factory=Trees)

    def part(self, files: Collection[Path]) -> "Sources":
        return Sources(
            self.modules.unused(),
            {file: self.documents[file] for file in files},
            {file: self.outlines[file]._replace(features={}) for file in files},
            {file: self.groups[file] for file in files},
            trees=self.trees,
        )


def read_sources(selection: Selection, resources: Resources) -> Sources:
    importable = (file for file in selection.targets if not is_notebook(file))
    projects = [*selection.roots, *selection.inner_roots]
    modules = Modules([*importable, *selection.context], unmistakable_names(), projects)
    name = ("files", str(Path.cwd()), selection.given)
    known: dict[Path, _Read] = resources.cache.load(name) or {}
    trees = Trees()
    loaded = _load_all(selection.targets, selection, known, resources, trees)
    errors = [item for item in loaded.values() if isinstance(item, FileError)]
    imported_words = {file: _imported_words(file) for file in selection.context}
    imports: dict[Path, list[Path]] = {}
    while fresh := [file for file in loaded if file not in imports]:
        imports |= {file: _imports(loaded[file], modules) for file in fresh}
        needed = {other for file in fresh for other in imports[file]}
        names = {file.parent.name if file.stem == "__init__" else file.stem for file in fresh}
        needed |= {file for file, words in imported_words.items() if words & names}
        loaded |= _load_all(sorted(needed - set(loaded)), selection, known, resources, trees)
    good = {file: item for file, item in sorted(loaded.items()) if not isinstance(item, FileError)}
    scripts = {file: item for file, item in good.items() if not item[0].notebook}
    if not selection.contents and any(
        known.get(file) is not item for file, item in scripts.items()
    ):
        resources.cache.store(name, scripts)
    outlines = {file: item[1] for file, item in good.items()}
    documents = {file: item[0] for file, item in good.items()}
    return Sources(modules, documents, outlines, _groups(outlines, imports), errors, trees)


def with_edits(sources: Sources, edited: Mapping[Path, bytes]) -> Sources:
    """The sources as they will read once some files hold these bytes, which are checked results."""
    documents, outlines = dict(sources.documents), dict(sources.outlines)
    for file in edited.keys() & documents.keys():
        old = documents[file]
        loaded = _load(Trees(), (old.path, file, edited[file]), compiles=not old.refusals)
        if not isinstance(loaded, FileError):
            documents[file], outlines[file] = loaded
    return replace(sources, documents=documents, outlines=outlines, trees=Trees())


def unconnected(programs: Mapping[Path, str]) -> Sources:
    """Return the sources of texts that are not on disk, without those that do not parse."""
    sources = Sources(Modules([], unmistakable_names(), []))
    for at, text in programs.items():
        loaded = _load(sources.trees, (display_path(at), at, text.encode()))
        if not isinstance(loaded, FileError):
            sources.documents[at], sources.outlines[at] = loaded
    sources.groups = _groups(sources.outlines, {at: [] for at in sources.outlines})
    return sources


def _load_all(
    files: Sequence[Path],
    selection: Selection,
    known: dict[Path, _Read],
    resources: Resources,
    trees: Trees,
) -> dict[Path, _Loaded]:
    loaded: dict[Path, _Loaded] = {}
    due = []
    for file in files:
        try:
            data = selection.contents[file] if file in selection.contents else read_bytes(file)
        except SourceError as error:
            loaded[file] = FileError(display_path(file), str(error))
            continue
        if file in known and known[file][0].data == data:
            loaded[file] = known[file]
        else:
            due.append((display_path(file), file, data))
    size = sum(len(data) for *_, data in due) // 4  # reading is the lesser part of the work
    for done, item in enumerate(resources.workers.map(partial(_load, trees), due, size)):
        loaded[due[done][1]] = item
        resources.progress("Reading", done + 1, len(due))
    return loaded


def _load(trees: Trees, file: tuple[str, Path, bytes], compiles: bool = False) -> _Loaded:
    try:
        with heavy_work():
            document, tree = read(*file, is_known_to_compile=compiles)
            syntax = Syntax(document.text, Parsed(tree))
            if syntax.depth < DEEPEST:
                trees.keep(document, syntax)
                return document, outline(syntax)
    except SourceError as error:
        return FileError(file[0], str(error))
    except (RecursionError, MemoryError):  # the parser's own limits
        pass
    return FileError(file[0], f"is nested too deeply; the limit is {DEEPEST} levels")


def _imported_words(file: Path) -> set[str]:
    """Return a cheap superset of the modules that a file imports, to find the targets' callers."""
    lines = []
    with contextlib.suppress(SourceError):
        lines = [line for line in read_bytes(file).splitlines() if b"import" in line]
    return set(re.findall(r"\w+", b" ".join(lines).decode(errors="ignore")))


def _imports(item: _Loaded, modules: Modules) -> list[Path]:
    if isinstance(item, FileError):
        return []
    document, found = item
    return [
        file
        for source in found.imports
        for file in modules.files_of(source, document.location, found.search_paths)
    ]


def _groups(outlines: dict[Path, Outline], imports: dict[Path, list[Path]]) -> dict[Path, Group]:
    groups: dict[Path, Group] = {}
    for files in joined([file, *filter(outlines.__contains__, imports[file])] for file in outlines):
        sources = (source for file in files for source in outlines[file].imports)
        group = Group({source.module.partition(".")[0] for source in sources if not source.level})
        groups |= dict.fromkeys(files, group)
    return groups


def joined(parts: Iterable[Iterable[Path]]) -> list[list[Path]]:
    """Return the unions of those that overlap, in order."""
    whole_of: dict[Path, list[Path]] = {}
    for part in parts:
        large: list[Path] = []
        for file in part:
            other = whole_of.setdefault(file, [file])
            if other is not large:
                small, large = sorted((other, large), key=len)
                large += small
                whole_of |= dict.fromkeys(small, large)
    return sorted(sorted(whole) for whole in {id(w): w for w in whole_of.values()}.values())
