"""Try the full run that would follow a partial one, and record where it would go astray."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from mlmigrate.pipeline.planning import Planning
from mlmigrate.plans.contents import Contents
from mlmigrate.plans.endings import Ending
from mlmigrate.plans.plan import contents_of
from mlmigrate.project.reading import Resources, with_edits
from mlmigrate.versions.record import Record, Remainder

_Entry = TypeVar("_Entry")


def with_corrections(left: Sequence[Remainder], whole: Planning, made: Contents) -> list[Remainder]:
    """Return the remainders with what lets a later run end as `whole` does."""
    records = {
        location: Record(b"", [own for own in left if own.location == location])
        for location in {own.location for own in left}
    }
    sources = with_edits(whole.sources, made.by_location)
    later = Planning(sources, whole.selection, whole.request, Resources(), records, whole.sharing)
    homes = sorted({scope.root for scope in whole.scopes}, reverse=True)
    endings = _by_home(dict(_endings(whole, later, made)), homes)
    written = _by_home(_reported_own_lines(whole, later), homes)
    remainders = {home: Remainder(home, {}, {}) for home in (*endings, *written)}
    remainders |= {own.home: own for own in left}
    return [
        replace(own, endings=endings[home], written=written[home])
        for home, own in remainders.items()
    ]


def _endings(whole: Planning, later: Planning, made: Contents) -> Iterator[tuple[Path, Ending]]:
    at_once = contents_of(whole.plan).by_location
    # The later run has read the files of requirements from the disk, without these edits.
    stale = made.by_location.keys() - later.sources.documents.keys()
    for file, staged in contents_of(later.plan).by_location.items():
        if file not in stale and at_once.get(file, staged) != staged:
            yield file, Ending.between(staged, at_once[file])


def _reported_own_lines(whole: Planning, later: Planning) -> dict[Path, list[str]]:
    """Find the reports by rules that have nothing to report in the file now."""
    reports = [
        [c.finding for c in contents_of(planning.plan).changes if c.is_manual and c.is_dated]
        for planning in (whole, later)
    ]
    known = {(finding.path, finding.rule) for finding in reports[0]}
    lines = defaultdict(list)
    for finding in reports[1]:
        if (finding.path, finding.rule) not in known and finding.path in later.plan.files:
            file, line = later.line_of(finding)
            lines[file].append(line)
    return lines


def _by_home(
    entries: Mapping[Path, _Entry], homes: Sequence[Path]
) -> defaultdict[Path, dict[Path, _Entry]]:
    """`homes` has the inner ones first."""
    grouped: defaultdict[Path, dict[Path, _Entry]] = defaultdict(dict)
    for file, entry in entries.items():
        if home := next((home for home in homes if file.is_relative_to(home)), None):
            grouped[home][file] = entry
    return grouped
