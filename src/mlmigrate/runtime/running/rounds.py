"""One run of the command, and whether it went better than another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from mlmigrate.explain.failing_project import FailingProject
from mlmigrate.explain.places import Place
from mlmigrate.matching.repairs import Conversion
from mlmigrate.plans.doubts import Errors, Observations
from mlmigrate.plans.findings import Change
from mlmigrate.plans.plan import Plan
from mlmigrate.ranges import Range
from mlmigrate.runtime.commands import Ending, Execution
from mlmigrate.runtime.running.crashes import Crash
from mlmigrate.runtime.running.pages import Page
from mlmigrate.runtime.running.traces import Trace

MOST_CRASHES = 10
"""So many of a round's crashes are looked into."""


class Proof(Enum):
    """The proof is what the next run has to show for an attempt to stay."""

    REASONED = auto()
    """A rule or a trial speaks for it, so another error is progress enough."""
    REPAIR = auto()
    """The run must get past the line."""
    GUESS = auto()
    """The same holds, but its changes may be offered again for another crash."""


@dataclass(frozen=True)
class Trial:
    """In a round that is run for it, the probe tries conversions on the operations that fail."""

    places: Sequence[Place] = ()
    conversions: Sequence[Conversion] = ()


@dataclass(frozen=True, eq=False)
class Attempt:
    """Changes that are made for the sake of one crash, and stay only if they cure it."""

    crash: Crash
    changes: tuple[Change, ...]
    proof: Proof = Proof.REASONED
    dropped: tuple[Change, ...] = ()
    """It takes the place of these."""


@dataclass(frozen=True)
class Knowledge:
    """What the rounds so far have added to the plain migration."""

    changes: tuple[Change, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    observations: Observations = field(default_factory=dict)
    errors: Errors = field(default_factory=dict)
    versions: Mapping[str, Range] = field(default_factory=dict)
    """An error has narrowed these."""
    dropped: tuple[Change, ...] = ()
    """These changes are no longer made."""
    fallbacks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Round:
    knowledge: Knowledge
    plan: Plan
    pages: Sequence[Page]
    execution: Execution
    trace: Trace
    crashes: Sequence[Crash]

    @property
    def has_failed(self) -> bool:
        return self.execution.ending is Ending.FAILED


def is_setback(trial: Round, best: Round) -> bool:
    return bool(_futile_changes(trial, best)) or _is_worse(trial, best)


def suspects(trial: Round, best: Round, project: FailingProject) -> list[Change]:
    """Return the changes, of those added since the best round, that a setback speaks against.

    Those are the nearest that the analysis leads to from a new crash. If it leads to none, the
    cures of earlier crashes are the last to be blamed.
    """
    attempts = [a for a in trial.knowledge.attempts if a not in best.knowledge.attempts]
    if any(attempt.proof is Proof.GUESS for attempt in attempts):
        return []  # no guess is made twice
    if futile := _futile_changes(trial, best):
        return futile
    added = [c for c in trial.knowledge.changes if c not in best.knowledge.changes]
    known = {crash.identity for crash in best.crashes}
    nearest: dict[Change, None] = {}
    for crash in [crash for crash in trial.crashes if crash.identity not in known][:MOST_CRASHES]:
        distances = project.distances(project.places(crash.failure))
        traced = {c: distances[line_of(c)] for c in added if line_of(c) in distances}
        nearest |= {c: None for c, steps in traced.items() if steps == min(traced.values())}
    return [*nearest] or [c for c in added if line_of(c) not in trial.knowledge.errors] or added


def precautions_at_crashes(last: Round) -> list[Change]:
    """Return the learnt changes that cure no crash, and stand on a line that fails."""
    places = {crash.place for crash in last.crashes}
    changes = last.knowledge.changes
    return [c for c in changes if c.finding.impact == "numbers" and line_of(c) in places]


def is_relief(trial: Round, best: Round) -> bool:
    is_cured = {crash.identity for crash in best.crashes} - {c.identity for c in trial.crashes}
    return bool(is_cured) and not _is_worse(trial, best)


def has_fallen_back(trial: Round, best: Round) -> bool:
    """Tell whether it ended sooner. It may yet have run a line that the other round lacks."""
    reached, before = trial.trace.reached, best.trace.reached
    missed = {crash.place for crash in best.crashes} & (before - reached)
    return reached < before or (bool(missed) and len(reached) < len(before))


def is_retraction(trial: Round) -> bool:
    """Tell whether its latest attempt was to leave out a change of the plain command."""
    return any(change.is_manual for a in trial.knowledge.attempts[-1:] for change in a.changes)


def line_of(change: Change) -> Place:
    return Place(change.finding.path, change.finding.cell, change.finding.line)


def _futile_changes(trial: Round, best: Round) -> list[Change]:
    attempts = [a for a in trial.knowledge.attempts if a not in best.knowledge.attempts]
    return [change for a in attempts if _is_futile(a, trial) for change in a.changes]


def _is_futile(attempt: Attempt, trial: Round) -> bool:
    if attempt.proof is Proof.REASONED:
        return any(crash.identity == attempt.crash.identity for crash in trial.crashes)
    # Missing data shows that the call went through.
    return any(c.place == attempt.crash.place and "OSError" not in c.kinds for c in trial.crashes)


def _is_worse(trial: Round, best: Round) -> bool:
    if not trial.has_failed:
        return False
    if best.execution.ending is Ending.PASSED or best.trace.passed_tests - trial.trace.passed_tests:
        return True
    known = {crash.identity for crash in best.crashes}
    is_new = not best.has_failed or any(crash.identity not in known for crash in trial.crashes)
    return is_new and has_fallen_back(trial, best)
