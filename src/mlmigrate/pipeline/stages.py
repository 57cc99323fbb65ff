"""Keep the record of what a run leaves behind, so that a migration can be done in stages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from packaging.version import Version

from mlmigrate.impacts import is_needed
from mlmigrate.packs import pin_rules
from mlmigrate.packs.installed import find_rule, installed_packs, pack_of
from mlmigrate.pipeline.corrections import with_corrections
from mlmigrate.pipeline.planning import Planning
from mlmigrate.plans.contents import Contents, FileUpdates
from mlmigrate.plans.findings import Change
from mlmigrate.plans.plan import contents_of
from mlmigrate.project.reading import Sources, with_edits
from mlmigrate.ranges import Range, is_detected
from mlmigrate.source.comparing import line_successors
from mlmigrate.source.parsing import heavy_work
from mlmigrate.versions.record import Remainder, encode, line_key, remainders_in
from mlmigrate.versions.scoping import Scope, scope_of
from mlmigrate.versions.survey import Survey


class RecordKeeper:
    """It compares what a plan makes with what a run on the whole project would find."""

    def __init__(self, planning: Planning) -> None:
        self._planning = planning

    def updates(self, made: Contents) -> FileUpdates:
        """The records that have to be written, changed or removed along with these changes."""
        if not self._may_matter(made):
            return {}
        with heavy_work():
            remainders = list(self._remainders(made))
            if self._may_go_astray(made):
                remainders = with_corrections(remainders, self._whole, made)
        records, homes = self._whole.records, {scope.root for scope in self._whole.scopes}
        remainders += [left for left in remainders_in(records) if left.home not in homes]
        updates = {}
        for location in sorted({*records, *(left.location for left in remainders)}):
            old = records[location].data if location in records else None
            new = encode(left for left in remainders if left.location == location)
            if new != (old and encode(records[location].remainders)):
                updates[location] = old, new
        return updates

    def _may_matter(self, made: Contents) -> bool:
        """A given range is no evidence that an edit could erase, but Python 2's syntax is."""
        planning = self._planning
        if made.is_piped or planning.request.is_for_current_code:
            return False
        if planning.records:
            return True
        return any(planning.request.detects or change.is_syntax for change in made.chosen)

    @property
    def _whole(self) -> Planning:
        return self._planning.whole

    def _remainders(self, made: Contents) -> Iterator[Remainder]:
        # Whichever is cheaper goes first: a second plan costs more than dating the code again.
        is_planned = self._whole is self._planning
        if is_planned and not any(map(_depends_on_version, self._left(made))):
            return
        for scope, redated in self._redated(made):
            files = set(scope.files)
            left = [c for c in self._left(made) if self._location(c) in files or _is_pin(c)]
            left = [c for c in left if self._location(c).is_relative_to(scope.root)]
            if any(_pack_name(c) in (*redated, None) for c in left if _depends_on_version(c)):
                yield Remainder(scope.root, _old_versions(scope), self._lines(left, made))

    def _redated(self, made: Contents) -> Iterator[tuple[Scope, set[str]]]:
        """Each scope with the packs that would be dated otherwise, once the edits are committed."""
        whole = self._whole
        edited = made.by_location
        is_committed = bool(edited or whole.records)
        after = with_edits(whole.sources, edited)
        survey = Survey(whole.selection, after, is_committed=is_committed)
        scopes = (scope_of(project, whole.request) for project in survey.subprojects)
        afterwards = {file: scope.versions for scope in scopes for file in scope.files}
        moves_pins = any(map(_is_pin, made.chosen))  # the survey reads them from the disk
        blurred = self._blurred(made, after)
        for scope in whole.scopes:
            redated = {
                name
                for name, ends in _old_versions(scope).items()
                if moves_pins
                or name in blurred
                or scope.versions[name].is_recorded
                or any(_ends(afterwards[f], name) != ends for f in scope.files)
            }
            if redated:
                yield scope, redated

    def _blurred(self, made: Contents, after: Sources) -> set[str | None]:
        """Return the packs whose rules may lose a local sign of old code, whatever else dates it.

        That is a file's old syntax, the old name of a package, or a spelling on the same line.
        """
        has_all_rules = self._whole.request is self._planning.request
        left = self._left(made, self._planning if has_all_rules else self._whole)
        lines = {_line(change) for change in made.chosen}
        ported = {
            path for c in made.chosen if c.is_syntax or _is_of_language(c) for path in c.paths
        }
        blurred = {
            _pack_name(c)
            for c in left
            if (c.is_dated and _line(c) in lines)
            or (c.is_manual and _is_of_language(c) and c.finding.path in ported)
        }
        for file in made.by_location.keys() & after.outlines.keys():
            old, new = (_imported(sources, file) for sources in (self._whole.sources, after))
            lost, gained = map(installed_packs().imported_by, (old - new, new - old))
            blurred |= {pack.name for pack in lost if pack in gained and not pack.is_language}
        return blurred

    def _may_go_astray(self, made: Contents) -> bool:
        """Tell whether a later run may edit a file again, or take this run's edits for old code."""
        planning = self._planning
        if any(target.comments or target.revisions for target in made.targets.values()):
            return False  # one full run would lack what the user has added
        is_at_risk = any(change.is_dated for change in made.chosen) or any(
            left.endings or left.written for left in remainders_in(planning.records)
        )
        has_all_rules = self._whole.request is planning.request
        if has_all_rules and made.chosen == contents_of(planning.plan).chosen and not is_at_risk:
            return False  # without planning the whole project
        left = [change for change in self._left(made) if change.edits]
        return any(is_at_risk or _is_pin(c) or c.paths & made.results.keys() for c in left)

    def _left(self, made: Contents, planning: Planning | None = None) -> list[Change]:
        done = set(map(_place, made.chosen))
        targets = made.targets.values()
        ignored = {(edit.path, edit.place) for target in targets for edit in target.comments}
        return [
            change
            for change in contents_of((planning or self._whole).plan).changes
            if _place(change) not in done and (change.finding.path, change.statement) not in ignored
            if not change.is_syntax
            if is_needed(change.finding.impact) or not made.is_minimal
        ]

    def _location(self, change: Change) -> Path:
        return contents_of(self._whole.plan).targets[change.finding.path].document.location

    def _lines(self, left: Sequence[Change], made: Contents) -> dict[Path, list[str]]:
        """The lines of the findings as they read after the edits."""
        numbers: dict[tuple[str, int | None], set[int]] = defaultdict(set)
        for change in left:
            numbers[change.finding.path, change.finding.cell].add(change.finding.line - 1)
        lines: dict[Path, dict[str, None]] = defaultdict(dict)
        for (path, cell), wanted in numbers.items():
            document = contents_of(self._whole.plan).targets[path].document
            before = document.pages(document.data)[cell]
            after = document.pages(made.results.get(path, document.data))[cell]
            keys = map(line_key, line_successors(before, after, wanted))
            lines[document.location] |= dict.fromkeys(filter(None, keys))
        return {location: list(keys) for location, keys in lines.items()}


def _depends_on_version(change: Change) -> bool:
    return not change.is_manual or change.is_deferred or change.is_dated


def _old_versions(scope: Scope) -> dict[str, tuple[Version, Version]]:
    return {
        name: (span.earliest, span.source)
        for name, span in scope.versions.items()
        if is_detected(span) and span.earliest < span.target
    }


def _ends(versions: Mapping[str, Range], name: str) -> tuple[Version, Version] | None:
    return (versions[name].earliest, versions[name].source) if name in versions else None


def _place(change: Change) -> object:
    return change.finding.where, change.finding.rule


def _line(change: Change) -> object:
    return change.finding.path, change.finding.cell, change.finding.line


def _imported(sources: Sources, file: Path) -> set[str]:
    return {found.module.partition(".")[0] for found in sources.outlines[file].imports}


def _is_pin(change: Change) -> bool:
    return any(change.finding.rule == rule.id for rule in pin_rules.RULES)


def _is_of_language(change: Change) -> bool:
    name = _pack_name(change)
    return name is not None and installed_packs()[name].is_language


def _pack_name(change: Change) -> str | None:
    rule = find_rule(change.finding.rule)
    pack = rule and pack_of(rule)
    return pack.name if pack else None
