"""Divide the work into batches that need nothing of each other, and get each one's result."""

import gc
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from mlmigrate.errors import FileError
from mlmigrate.frozen import frozen
from mlmigrate.packs.installed import library_names
from mlmigrate.pipeline.batch_analyser import BatchAnalyser
from mlmigrate.pipeline.doctests import doctest_changes
from mlmigrate.plans.checking import Target, settle
from mlmigrate.plans.doubts import Doubt
from mlmigrate.plans.findings import Change
from mlmigrate.project.cache import Cache, digest
from mlmigrate.project.reading import Progress, Resources, Sources, joined, no_progress
from mlmigrate.project.requests import Request
from mlmigrate.ranges import Range, proven_source
from mlmigrate.rewrite.helper_modules import holds_helpers
from mlmigrate.rewrite.imports import Removable
from mlmigrate.source.discovery import Selection
from mlmigrate.source.document import Document, read_data_file
from mlmigrate.source.parsing import heavy_work
from mlmigrate.source.paths import ancestors
from mlmigrate.versions.scoping import Scope

_LARGEST_HOME = 2_000_000  # characters of code
_OBJECTS_WORTH_COLLECTING = 200_000


@frozen
class Batch:
    """A git or packaging root, with whatever imports connect to it."""

    sources: Sources
    runs: Sequence[tuple[list[Path], Mapping[str, Range]]]
    """The files to migrate, with their versions."""
    request: Request

    @property
    def size(self) -> int:
        return sum(len(document.text) for document in self.sources.documents.values())

    @property
    def name(self) -> object:
        return "batch", str(Path.cwd()), self.runs[0][0][0], sorted(self.runs[0][1])

    def inputs(self) -> bytes:
        """Return a digest of all that its result depends on."""
        runs = [
            (files, [(n, r, r.earliest, r.is_recorded, proven_source(r)) for n, r in spans.items()])
            for files, spans in self.runs
        ]
        settings = self.request.rules, sorted(self.request.options)
        files = (part for d in self.sources.documents.values() for part in (d.path, d.data))
        return digest(runs, settings, self.sources.modules.signature, *files)


@frozen
class BatchResult:
    changes: list[Change]
    results: dict[str, bytes]
    exported: dict[str, frozenset[str]]
    errors: list[FileError]
    warnings: list[str]
    data_files: dict[Path, str]
    doubts: list[Doubt]


def merged(results: Sequence[BatchResult]) -> BatchResult:
    return BatchResult(
        [change for result in results for change in result.changes],
        {path: data for result in results for path, data in result.results.items()},
        {path: names for result in results for path, names in result.exported.items()},
        [error for result in results for error in result.errors],
        [warning for result in results for warning in result.warnings],
        {file: text for result in results for file, text in result.data_files.items()},
        [doubt for result in results for doubt in result.doubts],
    )


def batches(
    sources: Sources, selection: Selection, scopes: Sequence[Scope], request: Request
) -> Iterator[Batch]:
    roots = {*selection.roots, *selection.packages}
    sizes: Counter[Path] = Counter()
    for file, document in sources.documents.items():
        for folder in ancestors(file):
            sizes[folder] += len(document.text)
    together: dict[object, list[Path]] = defaultdict(list)
    for file, group in sources.groups.items():
        together[group].append(file)
        together[_home(file, roots, sizes)].append(file)
    scope_of = {file: scope for scope in scopes for file in scope.files}
    for files in joined(together.values()):
        runs: dict[object, tuple[list[Path], Mapping[str, Range]]] = {}
        for file in files:
            if scope := scope_of.get(file):
                runs.setdefault(scope.key, ([], scope.versions))[0].append(file)
        if runs:
            yield Batch(sources.part(files), list(runs.values()), request)


def _home(file: Path, roots: Collection[Path], sizes: Mapping[Path, int]) -> Path:
    """Return its root, or in a very large one the highest folder that is of a project's size."""
    folders = ancestors(file)
    for folder, above in pairwise(folders):
        if folder in roots or sizes[above] > _LARGEST_HOME:
            return folder
    return folders[-1]


def batch_results(all_batches: Sequence[Batch], resources: Resources) -> list[BatchResult]:
    """Return the results in the batches' order."""
    if any(batch.request.passes for batch in all_batches):
        resources = Resources(progress=resources.progress)  # only this process has that code
    if any(batch.request.library_folders for batch in all_batches):
        resources = replace(resources, cache=Cache())  # what is installed may have changed
    if any(b.request.observations or b.request.errors or b.request.repairs for b in all_batches):
        resources = replace(resources, cache=Cache())  # they hold for one run
    inputs = [batch.inputs() for batch in all_batches]
    found = {
        n: kept
        for n, batch in enumerate(all_batches)
        if (kept := _kept(batch, inputs[n], resources))
    }
    due = sorted(set(range(len(all_batches))) - set(found), key=lambda n: -all_batches[n].size)
    size = sum(all_batches[n].size for n in due[1:])  # the largest takes its time anyway
    is_shared = resources.workers.would_share(len(due), size)
    work = partial(_work, progress=no_progress if is_shared else resources.progress)
    for n, result in zip(
        due, resources.workers.map(work, [all_batches[n] for n in due], size), strict=True
    ):
        found[n] = result
        resources.progress("Projects", len(found), len(all_batches))
        if not result.errors:
            resources.cache.store(all_batches[n].name, (inputs[n], result))
    return [found[n] for n in range(len(all_batches))]


def _kept(batch: Batch, inputs: bytes, resources: Resources) -> BatchResult | None:
    entry: tuple[bytes, BatchResult] | None = resources.cache.load(batch.name)
    if entry is None or entry[0] != inputs:
        return None
    is_fresh = all(read_data_file(file) == text for file, text in entry[1].data_files.items())
    return entry[1] if is_fresh else None


def _work(batch: Batch, progress: Progress) -> BatchResult:
    documents = batch.sources.documents
    editable = {documents[file].path: documents[file] for files, _ in batch.runs for file in files}
    runs = BatchAnalyser(batch.sources, batch.request, editable, progress)
    changes: list[Change] = []
    with heavy_work():
        for files, versions in batch.runs:
            changes += runs.changes(files, versions)
            changes += doctest_changes(batch.sources, files, versions, batch.request)
            if gc.get_count()[0] > _OBJECTS_WORTH_COLLECTING:
                gc.collect(0)  # the analysis is full of cycles
        changes = [c for c in changes if not _takes_helper_for_old(c, editable)]
        exported = {
            path: frozenset(runs.exported.get(d.location, ())) for path, d in editable.items()
        }
        paths = {path for change in changes for path in change.paths}
        targets = {path: target_for(editable[path], exported[path]) for path in paths}
        changes, results = settle(
            sorted(dict.fromkeys(changes), key=Change.order), targets, runs.parsed
        )
    return BatchResult(
        changes, results, exported, runs.errors, runs.warnings, runs.data_files, runs.doubts
    )


def _takes_helper_for_old(change: Change, editable: Mapping[str, Document]) -> bool:
    """A module of shared helpers was written for the target, whatever dates its project."""
    return change.is_dated and holds_helpers(editable[change.finding.path].text)


def target_for(document: Document, exported: frozenset[str]) -> Target:
    unread = document.notebook.unread_words if document.notebook else set()
    return Target(document, Removable(library_names(), exported | unread))
