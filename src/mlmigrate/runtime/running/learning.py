"""Turn what a round has shown into more changes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.version import Version

from mlmigrate.explain.causes import Diagnosis, diagnose
from mlmigrate.explain.failing_project import FailingProject
from mlmigrate.explain.messages import fitting_rules
from mlmigrate.explain.search import Cause
from mlmigrate.packs import run_rules
from mlmigrate.packs.installed import find_rule, installed_packs, pack_of
from mlmigrate.packs.rules import Rule
from mlmigrate.plans.doubts import Errors
from mlmigrate.plans.findings import Change
from mlmigrate.plans.plan import Plan, contents_of
from mlmigrate.ranges import Range, is_detected
from mlmigrate.runtime.running.crashes import Crash
from mlmigrate.runtime.running.evidence import Witness
from mlmigrate.runtime.running.live_repairs import call_repair, moved_names, renamed_member
from mlmigrate.runtime.running.replanning import Replanner
from mlmigrate.runtime.running.rounds import MOST_CRASHES, Attempt, Knowledge, Round, line_of

_DERIVED = "it follows from what was seen at run time"


@dataclass(frozen=True)
class Lesson:
    knowledge: Knowledge
    """This is for the next round."""
    project: FailingProject
    """Its plan is informed by what was seen."""
    witness: Witness
    diagnoses: Sequence[Diagnosis] = ()
    """If nothing was learnt, there is one for each of the first crashes."""


class Learner:
    def __init__(self, replanner: Replanner, empty_folder: Path) -> None:
        self._replanner = replanner
        self._folder = empty_folder
        self.withdrawn: list[Change] = []
        """They were tried, and are not offered again."""

    def learn(self, last: Round) -> Lesson:
        observations = {**last.knowledge.observations, **last.trace.observations}
        knowledge = replace(last.knowledge, observations=observations, errors=_errors(last))
        project = self._replanner.informed(knowledge)
        witness = Witness(observations, last.pages, contents_of(last.plan).doubts)
        seen = [witness.vouched(c, _DERIVED) for c in self._news(project.plan, knowledge)]
        knowledge = replace(knowledge, changes=(*knowledge.changes, *seen))
        diagnoses = []
        for crash in last.crashes[:MOST_CRASHES]:
            at_line = [change for change in seen if line_of(change) == crash.place]
            if cures := _cures(crash, at_line):
                attempts = (*knowledge.attempts, Attempt(crash, cures))
                knowledge = replace(knowledge, attempts=attempts)
            if not at_line:
                diagnoses.append(diagnose(crash.failure, project))
                knowledge = self._with_cure(knowledge, crash, diagnoses[-1], project.plan)
        return Lesson(knowledge, project, witness, diagnoses)

    def _news(self, plan: Plan, knowledge: Knowledge) -> list[Change]:
        return self._replanner.news(plan, [*knowledge.changes, *self.withdrawn])

    def _with_cure(
        self, knowledge: Knowledge, crash: Crash, diagnosis: Diagnosis, plan: Plan
    ) -> Knowledge:
        for cause in diagnosis.causes:
            if changes := self._settled_changes(cause, crash, knowledge):
                narrowed = _narrowed(cause.rule, cause.changed, crash, plan.versions)
                versions = {**knowledge.versions, **narrowed}
                return replace(_with(knowledge, Attempt(crash, changes)), versions=versions)
        if attempt := self._live_attempt(crash, knowledge, plan):
            return _with(knowledge, attempt)
        return self._with_held_back(knowledge, crash, plan)

    def _with_held_back(self, knowledge: Knowledge, crash: Crash, plan: Plan) -> Knowledge:
        """Try an edit of the failing line that waits on the version, whatever the error says."""
        waiting = [c.finding.rule for c in _manual_at(plan, crash) if c.finding.waits_on]
        for rule in filter(None, map(find_rule, waiting)):
            narrowed = _narrowed(rule, rule.changed, crash, plan.versions)
            older = replace(knowledge, versions={**knowledge.versions, **narrowed})
            news = self._news(self._replanner.informed(older).plan, knowledge) if narrowed else []
            evidence = f"the run failed with {crash.failure.headline}"
            if changes := [_likely(c, evidence) for c in news if line_of(c) == crash.place]:
                return _with(older, Attempt(crash, tuple(changes)))
        return knowledge

    def _settled_changes(
        self, cause: Cause, crash: Crash, knowledge: Knowledge
    ) -> tuple[Change, ...]:
        """Return what a rule changes once the error is taken as evidence of the version."""
        is_own = cause.project is not None and cause.project.package is None
        is_linked = cause.is_assumed and cause.distance.is_traced
        if not (cause.plan and is_own and is_linked) or cause.rule.option:
            return ()
        news = self._news(cause.plan, knowledge)
        if not any(change.finding in cause.findings for change in news):
            return ()
        evidence = f"the run failed with {crash.failure.headline}"
        return tuple(
            _likely(change, evidence) for change in news if change.finding in cause.findings
        )

    def _live_attempt(self, crash: Crash, knowledge: Knowledge, plan: Plan) -> Attempt | None:
        advised = [find_rule(c.finding.rule) for c in _manual_at(plan, crash)]
        # A pack that reports the line knows more of the change than a signature or a name tells.
        if any(rule and pack_of(rule) and not rule.last_resort for rule in advised):
            return None
        is_known_as_removed = any(rule and pack_of(rule) for rule in advised)
        repair = call_repair(crash) or moved_names(crash, self._folder, is_known_as_removed)
        if repair is None and not is_known_as_removed:
            repair = renamed_member(crash)
        if repair is None:
            return None
        news = self._news(self._replanner.informed(knowledge, [repair]).plan, knowledge)
        evidence = f"the run failed with {crash.failure.headline}"
        changes = tuple(
            _likely(change, change.finding.evidence or evidence)
            for change in news
            if change.finding.rule == run_rules.repair.id
        )
        return Attempt(crash, changes, repair) if changes else None


def _cures(crash: Crash, changes: Sequence[Change]) -> tuple[Change, ...]:
    """Return those whose rules name this error. They are to go again if it stays."""
    rules = {rule.id for rule in fitting_rules(crash.failure)} if changes else set()
    return tuple(change for change in changes if change.finding.rule in rules)


def _errors(last: Round) -> Errors:
    errors = dict(last.knowledge.errors)
    for crash in last.crashes:
        if crash.place:
            errors[crash.place] = (*errors.get(crash.place, ()), crash.failure.headline)
    return errors


def _with(knowledge: Knowledge, attempt: Attempt) -> Knowledge:
    changes, attempts = (*knowledge.changes, *attempt.changes), (*knowledge.attempts, attempt)
    return replace(knowledge, changes=changes, attempts=attempts)


def _likely(change: Change, evidence: str) -> Change:
    return replace(change, finding=replace(change.finding, confidence="likely", evidence=evidence))


def _manual_at(plan: Plan, crash: Crash) -> Iterator[Change]:
    changes = contents_of(plan).changes
    return (c for c in changes if c.is_manual and line_of(c) == crash.place)


def _narrowed(
    rule: Rule, changed: str | None, crash: Crash, versions: Mapping[str, Range]
) -> dict[str, Range]:
    """The code is older than the change that it fails on, if detection left that open."""
    pack = pack_of(rule)
    span = versions.get(pack.name) if pack else None
    if not (pack and span and is_detected(span) and changed):
        return {}
    releases = map(Version, installed_packs()[pack.name].releases)
    older = [r for r in releases if span.earliest <= r < Version(changed) <= span.source]
    if not older:
        return {}
    evidence = (*span.evidence, f"the run failed with {crash.failure.headline}")
    return {pack.name: replace(span, source=older[-1], evidence=evidence, _proven_source=None)}
