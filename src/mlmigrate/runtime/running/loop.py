"""Run, learn and run again, until the command passes or nothing more helps."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from mlmigrate.plans.findings import Change
from mlmigrate.plans.plan import contents_of
from mlmigrate.runtime.commands import Command, Ending
from mlmigrate.runtime.logs import Log, open_log
from mlmigrate.runtime.recipes import Say
from mlmigrate.runtime.running.crashes import crashes_in
from mlmigrate.runtime.running.learning import Learner, Lesson
from mlmigrate.runtime.running.pages import pages_of
from mlmigrate.runtime.running.probing import Probe
from mlmigrate.runtime.running.replanning import Replanner
from mlmigrate.runtime.running.results import History, RunResult, result_of
from mlmigrate.runtime.running.rounds import (
    Knowledge,
    Round,
    Trial,
    has_fallen_back,
    is_relief,
    is_retraction,
    is_setback,
    precautions_at_crashes,
    suspects,
)
from mlmigrate.runtime.running.traces import Trace, read_trace
from mlmigrate.runtime.running.workers import WorkerWatch, has_lost_worker
from mlmigrate.runtime.scratch import ScratchCopy, migrated_files, scratch_copy

_MOST_ROUNDS = 50
_NO_TRIAL = Trial()
_PROBE_NAMES = ("_migrate_see_", "_migrate_turns_", "_migrate_raised_")


@dataclass(frozen=True)
class Task:
    command: Command
    links: Sequence[Path]
    batches: int | None
    say: Say
    echo: Callable[[bytes], object]
    """It gets what the program prints."""


def run_until_it_works(task: Task, replanner: Replanner) -> RunResult:
    with scratch_copy(Path.cwd(), task.links, task.say) as copy, open_log("run-", task.echo) as log:
        history, lesson = _Loop(task, replanner, copy, log).run()
        return result_of(history, lesson, replanner, log.path)


class _Loop:
    def __init__(self, task: Task, replanner: Replanner, copy: ScratchCopy, log: Log) -> None:
        self._task = task
        self._replanner = replanner
        self._copy = copy
        self._log = log
        self._probe = Probe(copy, task.batches)
        self._learner = Learner(replanner, copy.home / "bin")
        self._rounds = 0
        self._watches = True
        self._was_interrupted = False

    def run(self) -> tuple[History, Lesson]:
        """A trial that looks bad is followed while it teaches something, and then given up."""
        first = best = last = self._round(Knowledge())
        lesson = self._learner.learn(last)
        while not self._was_interrupted and self._rounds < _MOST_ROUNDS:
            knowledge = self._next_step(last, best, lesson)
            if self._was_interrupted:
                break
            if knowledge:
                self._announce(c for c in knowledge.changes if c not in last.knowledge.changes)
                last = self._round(knowledge)
                if self._was_interrupted:
                    break
                best = best if is_setback(last, best) else last
            elif last is best:
                relieved = self._without_precautions(best)
                if relieved is None:
                    break
                best = last = relieved
            else:
                for change in suspects(last, best, lesson.project):
                    self._task.say(f"  Withdrawing {change.finding.where}, as it did not help.")
                    self._learner.withdrawn.append(change)
                last = best
            lesson = self._learner.learn(last)
        if last is not best:
            lesson = self._learner.learn(best)
        return History(
            first, best, self._rounds, self._learner.withdrawn, self._was_interrupted
        ), lesson

    def _announce(self, changes: Iterable[Change]) -> None:
        for change in changes:
            where, rule = change.finding.where, change.finding.rule
            if change.is_manual:
                self._task.say(f"  Trying without the change at {where}: {rule}")
            else:
                self._task.say(f"  Trying {where}: {rule} {change.finding.message}")

    def _next_step(self, last: Round, best: Round, lesson: Lesson) -> Knowledge | None:
        if lesson.knowledge.changes != last.knowledge.changes:
            return lesson.knowledge
        if last.has_failed and has_fallen_back(last, best):
            return None  # what has made it worse goes first
        if last is not best and is_retraction(last):
            return None  # more guesses would only chase the error that the change had cured
        return self._learner.persist(last, lesson, partial(self._trial, last.knowledge))

    def _trial(self, knowledge: Knowledge, trial: Trial) -> Trace:
        if not self._watches:
            return Trace()
        self._task.say("  Running again, to try other forms of the values that were refused.")
        return self._round(knowledge, trial).trace

    def _without_precautions(self, best: Round) -> Round | None:
        """A change that rests on the first values may not suit those that a longer run brings."""
        blamed = precautions_at_crashes(best)
        if not blamed:
            return None
        kept = tuple(change for change in best.knowledge.changes if change not in blamed)
        self._task.say(f"  Trying without the change at {blamed[0].finding.where}.")
        trial = self._round(replace(best.knowledge, changes=kept))
        if self._was_interrupted or not is_relief(trial, best):
            return None
        self._learner.withdrawn += blamed
        return trial

    def _round(self, knowledge: Knowledge, trial: Trial = _NO_TRIAL) -> Round:
        replanner, copy, probe = self._replanner, self._copy, self._probe
        plan = replanner.extended(knowledge) if knowledge.changes else replanner.plain
        documents = replanner.sources.documents.values()
        pages = pages_of((d for d in documents if d.location.is_relative_to(copy.project)), plan)
        # A cell is known only by its text, which the notebooks of one project often share.
        command = " ".join(self._task.command.words)
        pages.sort(key=lambda page: page.document.location.name not in command)
        copy.reset(migrated_files(plan))
        probe.prepare(pages, contents_of(plan).doubts, self._watches, trial)
        self._rounds += 1
        self._task.say(f"Round {self._rounds}")
        workers = WorkerWatch(partial(read_trace, probe.records, pages))
        execution = self._task.command.execute(
            copy, self._log.write, import_folder=probe.folder, is_over=workers.is_over
        )
        has_failed = execution.ending is Ending.FAILED
        if has_failed and self._watches and any(n in execution.output for n in _PROBE_NAMES):
            self._task.say("The program does not run while it is watched, so it no longer is.")
            self._watches = False
            return self._round(knowledge)
        trace = read_trace(probe.records, pages)
        self._was_interrupted = execution.ending is Ending.INTERRUPTED
        if not self._was_interrupted and has_lost_worker(lambda: trace, execution.output):
            execution, has_failed = replace(execution, ending=Ending.FAILED), True
        crashes = crashes_in(trace, execution.output, pages, copy) if has_failed else []
        return Round(knowledge, plan, pages, execution, trace, crashes)
