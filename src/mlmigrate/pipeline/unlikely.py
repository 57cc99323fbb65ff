"""Set aside the findings that hold only for a release which the code is probably not for."""

from collections.abc import Mapping, Sequence
from functools import cache

from mlmigrate.packs.installed import find_rule, pack_of
from mlmigrate.plans.findings import Change
from mlmigrate.plans.limits import Unlikely
from mlmigrate.ranges import is_before
from mlmigrate.source.document import Document
from mlmigrate.versions.scoping import Scope
from mlmigrate.versions.survey import Survey


def set_aside(
    changes: Sequence[Change],
    survey: Survey,
    scopes: Sequence[Scope],
    documents: Mapping[str, Document],
) -> tuple[list[Change], list[Unlikely]]:
    """Return the changes that stay, and the findings that go under what was not checked."""
    versions = {file: scope.versions for scope in scopes for file in scope.files}
    numbers = {file: n for n, project in enumerate(survey.subprojects) for file in project.files}
    start_of = cache(lambda number, pack: survey.likely_start(survey.subprojects[number], pack))

    def unlikely(change: Change) -> Unlikely | None:
        finding = change.finding
        rule = find_rule(finding.rule) if finding.waits_on else None
        pack = rule and pack_of(rule)
        if not (pack and change.holds_before and pack.name == finding.waits_on):
            return None
        file = documents[finding.path].location
        span = versions[file][pack.name]
        # After a stage, the code no longer shows all the signs of its age.
        start = None if span.is_recorded else start_of(numbers[file], pack)
        if start is None or is_before(min(start.release, span.source), change.holds_before):
            return None
        return Unlikely(finding, start.reason)

    verdicts = list(map(unlikely, changes))
    kept = [change for change, verdict in zip(changes, verdicts, strict=True) if not verdict]
    return kept, list(filter(None, verdicts))
