"""Read and summarise the targets, and as much of their project as imports connect to them."""

import multiprocessing
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from mlmigrate.analysis.graph import Group, Unit
from mlmigrate.analysis.modules import Modules
from mlmigrate.analysis.statements import summarise
from mlmigrate.analysis.summary import Summary
from mlmigrate.errors import FileError, SourceError
from mlmigrate.source.discovery import Selection, display_path
from mlmigrate.source.document import Document, read
from mlmigrate.source.parsing import deep_recursion
from mlmigrate.versions.features import features

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, how many of its steps are done, and how many there are."""

_FILES_WORTH_A_POOL = 200
_Outcome = tuple[Document, Summary, dict[str, int]] | FileError


def no_progress(stage: str, done: int, total: int) -> None:
    pass


@dataclass
class Sources:
    modules: Modules
    documents: dict[Path, Document] = field(default_factory=dict)
    units: dict[Path, Unit] = field(default_factory=dict)
    features: dict[Path, dict[str, int]] = field(default_factory=dict)
    errors: list[FileError] = field(default_factory=list)


def read_sources(
    selection: Selection, libraries: Collection[str], jobs: int, progress: Progress
) -> Sources:
    importable = (file for file in selection.targets if file.suffix != ".ipynb")
    sources = Sources(Modules([*importable, *selection.context], libraries))
    on_disk = [file for file in selection.targets if file not in selection.contents]
    outcomes = dict(zip(on_disk, _load_all(on_disk, jobs, progress), strict=True))
    outcomes |= {file: _load(file, data) for file, data in selection.contents.items()}
    sources.errors = [outcome for outcome in outcomes.values() if isinstance(outcome, FileError)]
    imported_words = {file: _imported_words(file) for file in selection.context}
    fresh = list(outcomes)
    while fresh:
        needed = {file for location in fresh for file in _imports(outcomes[location], sources)}
        names = {file.parent.name if file.stem == "__init__" else file.stem for file in fresh}
        needed |= {file for file, words in imported_words.items() if words & names}
        fresh = sorted(needed - set(outcomes))
        outcomes.update(zip(fresh, _load_all(fresh, jobs, progress), strict=True))
    for location, outcome in sorted(outcomes.items()):
        if not isinstance(outcome, FileError):
            sources.documents[location] = outcome[0]
            sources.features[location] = outcome[2]
            sources.units[location] = Unit(location, outcome[1], Group())
    _join_groups(sources, outcomes)
    return sources


def _load_all(files: Sequence[Path], jobs: int, progress: Progress) -> Iterator[_Outcome]:
    done = 0
    if jobs > 1 and len(files) >= _FILES_WORTH_A_POOL:
        try:
            with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
                for outcome in pool.map(_load, files, chunksize=16):
                    progress("Reading", done := done + 1, len(files))
                    yield outcome
        except (BrokenExecutor, OSError):
            pass  # this process does the rest
    for file in files[done:]:
        progress("Reading", done := done + 1, len(files))
        yield _load(file)


def _load(location: Path, data: bytes | None = None) -> _Outcome:
    path = display_path(location)
    try:
        with deep_recursion():
            document, tree = read(path, location, data)
            return document, summarise(tree), features(tree)
    except SourceError as error:
        return FileError(path, str(error))
    except (RecursionError, MemoryError):
        return FileError(path, "is nested too deeply")


def _imported_words(file: Path) -> set[str]:
    """A cheap superset of the modules that a file imports, to find who may call the targets."""
    try:
        lines = [line for line in file.read_bytes().splitlines() if b"import" in line]
    except OSError:
        return set()
    return set(re.findall(r"\w+", b" ".join(lines).decode(errors="ignore")))


def _imports(outcome: _Outcome, sources: Sources) -> list[Path]:
    if isinstance(outcome, FileError):
        return []
    document, summary, _ = outcome
    return [
        file
        for source in summary.imports
        for file in sources.modules.files_of(source, document.location, summary.search_paths)
    ]


def _join_groups(sources: Sources, outcomes: dict[Path, _Outcome]) -> None:
    members = {unit.group: [unit] for unit in sources.units.values()}
    for location, unit in sources.units.items():
        for other in filter(None, map(sources.units.get, _imports(outcomes[location], sources))):
            small, large = sorted((unit.group, other.group), key=lambda group: len(members[group]))
            for member in members.pop(small) if small is not large else ():
                member.group = large
                members[large].append(member)
    for unit in sources.units.values():
        absolute = (source for source in unit.summary.imports if not source.level)
        unit.group.libraries.update(source.module.partition(".")[0] for source in absolute)
