"""One plan in the making: date the code, run the rules, and move the pins."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from mlmigrate.pins.newer import newer_than_known
from mlmigrate.pipeline.batches import BatchResult, batch_results, batches, merged, target_for
from mlmigrate.pipeline.homes import helpers_of, shared_helpers
from mlmigrate.pipeline.reach import Reach
from mlmigrate.pipeline.unchecked import limits_of
from mlmigrate.pipeline.unlikely import set_aside
from mlmigrate.plans.checking import edits_by_path, settle
from mlmigrate.plans.contents import Contents
from mlmigrate.plans.doubts import Doubt
from mlmigrate.plans.findings import Change, Finding
from mlmigrate.plans.plan import Plan
from mlmigrate.plans.sharing import Sharing
from mlmigrate.project.reading import Resources, Sources, read_sources
from mlmigrate.project.requests import Request
from mlmigrate.source.comparing import split_lines
from mlmigrate.source.discovery import Selection, display_path, select_whole
from mlmigrate.versions.declared.sources import Declaration
from mlmigrate.versions.record import Record, line_key, records_above, remainders_in
from mlmigrate.versions.remembering import for_new_code, remembered
from mlmigrate.versions.scoping import Scope, left_behind, scope_of
from mlmigrate.versions.survey import Survey


class Planning:
    """The versions are settled at once. The rules run when `plan` is first read."""

    def __init__(
        self,
        sources: Sources,
        selection: Selection,
        request: Request,
        resources: Resources,
        records: Mapping[Path, Record] | None = None,
        sharing: Mapping[str, Sharing] | None = None,
    ) -> None:
        """The records, and the modules of shared helpers, are by default those on the disk."""
        self._given_sharing = sharing
        self.sources = sources
        self.selection = selection
        self.request = request
        self.resources = resources
        self._survey = Survey(selection, sources)
        self._detected = [scope_of(project, request) for project in self._survey.subprojects]
        if records is None:
            records = records_above(selection.targets) if selection.roots else {}
        self.records = records
        self.scopes = remembered(self._detected, self.records, request)
        readable = filter(None, map(sources.documents.get, selection.targets))
        self._editable = {document.path: document for document in readable}

    @cached_property
    def whole(self) -> "Planning":
        """The run that would take every file of these subprojects, with every rule and pack."""
        selection = select_whole(self.selection, [scope.root for scope in self.scopes])
        request = self.request.for_whole_migration()
        if selection is self.selection and request is self.request:
            return self
        resources = Resources(cache=self.resources.cache)
        is_read = selection is self.selection
        sources = self.sources if is_read else read_sources(selection, resources)
        return Planning(sources, selection, request, resources)

    @cached_property
    def sharing(self) -> Mapping[str, Sharing]:
        """The helpers that each file imports, since others need them too."""
        if self._given_sharing is not None:
            return self._given_sharing
        roots = {*self.selection.roots, *self.selection.inner_roots}
        return shared_helpers(self._found.changes, self._editable, self.sources, roots)

    @cached_property
    def _found(self) -> BatchResult:
        found = self._run(list(map(for_new_code, self.scopes)))
        if recorded := [scope for scope in self.scopes if scope.remainder]:
            found = self._with_old_lines(found, recorded)
        return self._without_reports_on_own_lines(found)

    @cached_property
    def plan(self) -> Plan:
        selection, scopes, found = self.selection, self.scopes, self._found
        largest = max(scopes, key=lambda scope: len(scope.files), default=None)
        do_differ = len({scope.key for scope in scopes}) > 1
        return Plan(
            versions=largest.versions if largest else self.request.versions,
            subprojects={display_path(s.root): s.versions for s in scopes} if do_differ else {},
            files=tuple(self._editable),
            errors=tuple(sorted({*selection.errors, *self.sources.errors, *found.errors})),
            skipped=tuple(sorted(set(selection.skipped))),
            warnings=(
                *selection.warnings,
                *newer_than_known(self._survey, self.request),
                *dict.fromkeys(found.warnings),
            ),
            _contents=self._with_pins(found),
        )

    def line_of(self, finding: Finding) -> tuple[Path, str]:
        """Return the file of a finding in the code, and its line as a record spells it."""
        document = self._editable[finding.path]
        lines = split_lines(document.pages(document.data)[finding.cell])
        return document.location, line_key("".join(lines[finding.line - 1 :][:1]))

    def _without_reports_on_own_lines(self, found: BatchResult) -> BatchResult:
        files = (item for left in remainders_in(self.records) for item in left.written.items())
        own = {(file, line) for file, lines in files for line in lines}
        if not own:
            return found
        kept = [c for c in found.changes if not c.is_manual or self.line_of(c.finding) not in own]
        return replace(found, changes=kept)

    def _run(self, scopes: Sequence[Scope]) -> BatchResult:
        work = list(batches(self.sources, self.selection, scopes, self.request))
        return merged(batch_results(work, self.resources))

    def _with_old_lines(self, as_new: BatchResult, scopes: Sequence[Scope]) -> BatchResult:
        """At the lines that a record lists, take the findings for the versions that it names."""
        as_old = self._run(scopes)
        remainders = {file: scope.remainder for scope in scopes for file in scope.files}

        def is_at_old_line(change: Change) -> bool:
            remainder = remainders.get(self._editable[change.finding.path].location)
            return remainder is not None and remainder.holds(*self.line_of(change.finding))

        old = [c for c in as_old.changes if c.is_syntax or is_at_old_line(c)]
        new = [c for c in as_new.changes if c.is_syntax or not is_at_old_line(c)]
        changes = sorted(dict.fromkeys([*old, *new]), key=Change.order)
        paths = {path for change in changes for path in change.paths}
        targets = {path: target_for(self._editable[path], as_new.exported[path]) for path in paths}
        changes, results = settle(changes, targets)
        return replace(
            as_new, changes=changes, results=results, errors=as_new.errors + as_old.errors
        )

    def _with_pins(self, found: BatchResult) -> Contents:
        caveats = [change.finding for change in found.changes if change.is_caveat]
        changes = [change for change in found.changes if not change.is_caveat]
        changes, unlikely = set_aside(changes, self._survey, self.scopes, self._editable)
        limits = limits_of(self.sources, self.selection, self.scopes, self.request)
        results, exported = dict(found.results), found.exported
        paths = {path for change in changes for path in change.paths}
        targets = {path: target_for(self._editable[path], exported[path]) for path in paths}
        for declaration, change in self._moved_pins(changes, found.results):
            path = declaration.document.path
            document = self._editable.get(path, declaration.document)  # setup.py may be Python 2
            targets[path] = target_for(document, exported.get(path, frozenset()))
            changes.append(change)
            if edits := edits_by_path(changes).get(path):
                results[path] = targets[path].migrated(edits)
        for path, sharing in self._sharing_in(changes).items():
            targets[path] = replace(targets[path], sharing=sharing)
            results[path] = targets[path].migrated(edits_by_path(changes)[path])
        remainders = remainders_in(self.records)
        endings = {file: end for left in remainders for file, end in left.endings.items()}
        for path in results:
            if ending := endings.get(targets[path].document.location):
                targets[path] = replace(targets[path], ending=ending)
                results[path] = ending.applied_to(results[path])
        changes.sort(key=Change.order)
        return Contents(
            changes=tuple(changes),
            chosen=tuple(c for c in changes if not c.is_manual),
            targets=targets,
            results=results,
            is_piped=bool(self.selection.contents),
            left_behind=tuple(left_behind(self._survey.subprojects, self._detected)),
            limits=replace(limits, unlikely=tuple(unlikely), caveats=tuple(caveats)),
            doubts=tuple(sorted(dict.fromkeys(found.doubts), key=Doubt.order)),
        )

    def _sharing_in(self, changes: Sequence[Change]) -> dict[str, Sharing]:
        """The whole project decides, so that a helper has one home whichever file goes first."""
        paths = {edit.path for _, edit, _ in helpers_of(changes)}
        if not paths or self.selection.contents:
            return {}
        sharing = (self if self._can_place_helpers(paths) else self.whole).sharing
        return {path: sharing[path] for path in sorted(paths & sharing.keys())}

    def _can_place_helpers(self, paths: Collection[str]) -> bool:
        """Tell whether the run lacks only other packs, and those could not move its helpers.

        They have helpers of their own, but may rewrite an import that shows what a file reaches.
        """
        request, roots = self.request, [scope.root for scope in self.scopes]
        has_all_rules = request.rules == request.standing_rules and not request.passes
        has_all_files = select_whole(self.selection, roots) is self.selection
        reach = Reach(self.sources, self.selection.roots)
        files = (self._editable[path].location for path in paths)
        return has_all_rules and has_all_files and not any(map(reach.imports_as_python_2, files))

    def _moved_pins(
        self, changes: Sequence[Change], results: Mapping[str, bytes]
    ) -> Iterator[tuple[Declaration, Change]]:
        declarations = (d for found in self._survey.declarations.values() for d in found)
        if any(declaration.requirements for declaration in declarations):
            from mlmigrate.pins.raising import moved_pins  # it is slow to import

            yield from moved_pins(
                self._survey, self.scopes, changes, results, self.selection, self.request
            )
