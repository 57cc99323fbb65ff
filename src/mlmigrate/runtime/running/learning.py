"""Turn what a round has shown into more changes."""

import re
from collections import ChainMap, Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from mlmigrate.explain.causes import Diagnosis, diagnose
from mlmigrate.explain.failing_project import FailingProject
from mlmigrate.explain.messages import fitting_rules
from mlmigrate.explain.search import Cause
from mlmigrate.matching.repairs import ConvertedOperand, Repair
from mlmigrate.packs import run_rules
from mlmigrate.packs.installed import find_rule, pack_of
from mlmigrate.packs.rules import Rule
from mlmigrate.plans.doubts import Errors
from mlmigrate.plans.findings import Change
from mlmigrate.plans.plan import Plan, contents_of
from mlmigrate.ranges import Range
from mlmigrate.runtime.running.attempts import (
    failed_with,
    likely,
    narrowed,
    prompted_by,
    subproject_of,
    versions_at,
    with_attempt,
)
from mlmigrate.runtime.running.crashes import Crash
from mlmigrate.runtime.running.evidence import Witness
from mlmigrate.runtime.running.guesses import Guesses
from mlmigrate.runtime.running.live_repairs import call_repair, moved_names, renamed_member
from mlmigrate.runtime.running.problems import is_outside_code
from mlmigrate.runtime.running.remedies import conversions_for
from mlmigrate.runtime.running.replanning import Replanner, effect_of
from mlmigrate.runtime.running.rounds import (
    MOST_CRASHES,
    Attempt,
    Knowledge,
    Proof,
    Round,
    Trial,
    line_of,
)
from mlmigrate.runtime.running.traces import Trace

_DERIVED = "it follows from what was seen at run time"
# Each guess costs a round. Some of those for a failing line are kept for the last resorts.
_MOST_CAUSES, _MOST_GUESSES = 3, 6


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
        self._guessed: set[object] = set()
        self._guesses_at: Counter[object] = Counter()
        self._tried: set[object] = set()
        """These crashes have had their trial."""

    def learn(self, last: Round) -> Lesson:
        observations = {**last.knowledge.observations, **last.trace.observations}
        knowledge = replace(last.knowledge, observations=observations, errors=_errors(last))
        project = self._replanner.informed(knowledge)
        witness = Witness(observations, last.pages, contents_of(last.plan).doubts)
        news = self._where_it_ran(self._news(project.plan, knowledge), last)
        seen = [witness.vouched(change, _DERIVED) for change in news]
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

    def persist(
        self, last: Round, lesson: Lesson, run: Callable[[Trial], Trace]
    ) -> Knowledge | None:
        """Return what is left to try when a lesson has no new change. `run` repeats the round."""
        knowledge = lesson.knowledge
        # What was already tried for a crash is withdrawn first.
        known = {attempt.crash.identity for attempt in knowledge.attempts}
        crashes = [c for c in last.crashes if c.place and not is_outside_code(c)]
        if not crashes or any(crash.identity in known for crash in crashes):
            return None
        guesses = Guesses(
            self._replanner, replace(last, crashes=crashes), knowledge, lesson.project
        )
        return (
            self._untried(guesses.causes(), crashes[0], _MOST_CAUSES)
            or self._with_conversions(crashes, lesson, run)
            or self._untried(guesses.last_resorts(), crashes[0], _MOST_GUESSES)
        )

    def _where_it_ran(self, changes: list[Change], last: Round) -> list[Change]:
        """An error tells nothing of the versions of the subprojects that did not run."""
        plain = self._replanner.plain
        if not (last.knowledge.versions and plain.subprojects):
            return changes
        ran = {subproject_of(path, plain) for path in {p.path for p in last.trace.reached}}
        return [change for change in changes if subproject_of(change.finding.path, plain) in ran]

    def _untried(self, guesses: Iterator[Knowledge], crash: Crash, most: int) -> Knowledge | None:
        for knowledge in guesses if self._guesses_at[crash.place] < most else ():
            key = crash.identity, *map(effect_of, knowledge.attempts[-1].changes)
            if key not in self._guessed:
                self._guessed.add(key)
                self._guesses_at[crash.place] += 1
                return knowledge
        return None

    def _with_conversions(
        self, crashes: Sequence[Crash], lesson: Lesson, run: Callable[[Trial], Trace]
    ) -> Knowledge | None:
        project, knowledge = lesson.project, lesson.knowledge
        spans = ChainMap(*({**versions_at(crash, project.plan)} for crash in crashes))
        rows = conversions_for({**project.plan.versions, **spans}, project.request.options)
        new = [crash for crash in crashes if crash.identity not in self._tried]
        new = [crash for crash in new if "ImportError" not in crash.kinds]  # it has no operands
        due = [c for c in new if any(re.search(row.error, c.failure.message) for row in rows)]
        self._tried |= {crash.identity for crash in due}
        found = run(Trial([c.place for c in due if c.place], rows)).converted if due else {}
        repairs = [ConvertedOperand(operand, rows[row]) for operand, row in found.items()]
        changes = self._repaired(knowledge, repairs) if repairs else []
        for crash in due:
            own = [c for c in changes if crash is min(due, key=partial(_gap, c))]
            if own:
                vouched = tuple(lesson.witness.vouched(c, failed_with(crash)) for c in own)
                knowledge = with_attempt(knowledge, Attempt(crash, vouched))
        return None if knowledge is lesson.knowledge else knowledge

    def _repaired(self, knowledge: Knowledge, repairs: Sequence[Repair]) -> list[Change]:
        news = self._news(self._replanner.informed(knowledge, repairs).plan, knowledge)
        return [change for change in news if change.finding.rule == run_rules.repair.id]

    def _news(self, plan: Plan, knowledge: Knowledge) -> list[Change]:
        return self._replanner.news(plan, [*knowledge.changes, *self.withdrawn])

    def _with_cure(
        self, knowledge: Knowledge, crash: Crash, diagnosis: Diagnosis, plan: Plan
    ) -> Knowledge:
        for cause in diagnosis.causes:
            if changes := self._settled_changes(cause, crash, knowledge):
                older = _narrowed(cause.rule, cause.changed, crash, plan)
                versions = {**knowledge.versions, **older}
                return replace(with_attempt(knowledge, Attempt(crash, changes)), versions=versions)
        if attempt := self._live_attempt(crash, knowledge, plan):
            return with_attempt(knowledge, attempt)
        return self._with_held_back(knowledge, crash, plan)

    def _with_held_back(self, knowledge: Knowledge, crash: Crash, plan: Plan) -> Knowledge:
        """Try an edit of the failing line that waits on the version, whatever the error says."""
        waiting = [c.finding.rule for c in _manual_at(plan, crash) if c.finding.waits_on]
        for rule in filter(None, map(find_rule, waiting)):
            versions = _narrowed(rule, rule.changed, crash, plan)
            older = replace(knowledge, versions={**knowledge.versions, **versions})
            news = self._news(self._replanner.informed(older).plan, knowledge) if versions else []
            if changes := [change for change in news if line_of(change) == crash.place]:
                return with_attempt(older, Attempt(crash, prompted_by(crash, changes)))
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
        cures = {(c.finding.rule, c.finding.message) for c in news if c.finding in cause.findings}
        # The same edit in the file's other lines would otherwise cost a round each.
        paths = {finding.path for finding in cause.findings}
        near = (change for change in news if change.finding.path in paths)
        return prompted_by(crash, (c for c in near if (c.finding.rule, c.finding.message) in cures))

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
        changes = tuple(
            likely(change, change.finding.evidence or failed_with(crash))
            for change in self._repaired(knowledge, [repair])
        )
        return Attempt(crash, changes, Proof.REPAIR) if changes else None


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


def _gap(change: Change, crash: Crash) -> tuple[bool, int]:
    """An operand may stand on another line of its statement than the traceback names."""
    assert crash.place
    return line_of(change)[:2] != crash.place[:2], abs(change.finding.line - crash.place.line)


def _manual_at(plan: Plan, crash: Crash) -> Iterator[Change]:
    changes = contents_of(plan).changes
    return (c for c in changes if c.is_manual and line_of(c) == crash.place)


def _narrowed(rule: Rule, changed: str | None, crash: Crash, plan: Plan) -> dict[str, Range]:
    pack = pack_of(rule)
    return narrowed(pack.name, changed, crash, plan) if pack else {}
