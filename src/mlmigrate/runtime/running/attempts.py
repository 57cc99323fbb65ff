"""Helpers for the changes that are made for the sake of one crash."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import PurePath

from packaging.version import Version

from mlmigrate.packs.installed import installed_packs
from mlmigrate.plans.findings import Change
from mlmigrate.plans.plan import Plan
from mlmigrate.ranges import Range, is_detected
from mlmigrate.runtime.running.crashes import Crash
from mlmigrate.runtime.running.rounds import Attempt, Knowledge


def with_attempt(knowledge: Knowledge, attempt: Attempt) -> Knowledge:
    kept = (change for change in knowledge.changes if change not in attempt.dropped)
    return replace(
        knowledge,
        changes=(*kept, *attempt.changes),
        dropped=(*knowledge.dropped, *attempt.dropped),
        attempts=(*knowledge.attempts, attempt),
    )


def prompted_by(crash: Crash, changes: Iterable[Change]) -> tuple[Change, ...]:
    """What rests on an error is `likely` at most."""
    return tuple(likely(change, failed_with(crash)) for change in changes)


def likely(change: Change, evidence: str) -> Change:
    return replace(change, finding=replace(change.finding, confidence="likely", evidence=evidence))


def failed_with(crash: Crash) -> str:
    return f"the run failed with {crash.failure.headline}"


def subproject_of(path: str, plan: Plan) -> str | None:
    """There is one only if the project's folders or notebooks differ in their versions."""
    roots = (root for root in plan.subprojects if PurePath(path).is_relative_to(root))
    return max(roots, key=lambda root: len(PurePath(root).parts), default=None)


def versions_at(crash: Crash, plan: Plan) -> Mapping[str, Range]:
    root = subproject_of(crash.place.path, plan) if crash.place else None
    return plan.versions if root is None else plan.subprojects[root]


def narrowed(library: str, changed: str | None, crash: Crash, plan: Plan) -> dict[str, Range]:
    """The code is older than the change that it fails on, if detection left that open."""
    span = versions_at(crash, plan).get(library)
    if not (span and is_detected(span) and changed):
        return {}
    releases = map(Version, installed_packs()[library].releases)
    older = [r for r in releases if span.earliest <= r < Version(changed) <= span.source]
    if not older:
        return {}
    evidence = (*span.evidence, failed_with(crash))
    return {library: replace(span, source=older[-1], evidence=evidence, _proven_source=None)}
