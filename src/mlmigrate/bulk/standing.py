"""How far one repository is proved and what holds it back, read from the files in its folder."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mlmigrate.bulk.outcomes import FINDINGS, RepositoryState
from mlmigrate.impacts import IMPACTS, Impact, gravest
from mlmigrate.packs.installed import find_rule
from mlmigrate.plans.findings import Finding
from mlmigrate.report.items import items_of
from mlmigrate.report.wording import count

Verdict = Literal["failed", "blocked", "review", "unproved", "proved"]
_Report = Mapping[str, Any]
_REPORTED = re.compile(r"Report (an? .*)")


class Check(NamedTuple):
    passed: bool | None
    """It is None if the check did not run."""
    text: str


NOT_CHECKED = Check(None, "not checked")


@dataclass(frozen=True)
class Cause:
    impact: Impact
    topic: str
    """Repositories that wait for the same thing share this sentence."""
    text: str
    rule: str = ""
    places: int = 1
    first: str = ""
    """The first of its places."""


@dataclass(frozen=True)
class Standing:
    title: str = ""
    """The pull request's."""
    checks: Mapping[str, Check] = field(default_factory=dict)
    causes: Sequence[Cause] = ()
    """This is what is left to do, the gravest first."""
    unchecked: Sequence[str] = ()
    has_failed: bool = False
    caveats: Sequence[str] = ()
    """Each says what could not be checked at some place."""

    def of_impact(self, impact: Impact) -> list[Cause]:
        return [cause for cause in self.causes if cause.impact == impact]

    @property
    def verdict(self) -> Verdict:
        """Only a check that ran and passed makes it `proved`."""
        if self.has_failed:
            return "failed"
        if self.of_impact("crash"):
            return "blocked"
        if self.of_impact("numbers"):
            return "review"
        return "proved" if self.checks["runs"].passed else "unproved"


def read_standing(out: Path, outcome: RepositoryState) -> Standing:
    try:
        report = json.loads((out / outcome.folder / FINDINGS).read_bytes())
    except (OSError, ValueError):  # the migration itself has failed
        report = {}
    return standing_of(outcome, report)


def standing_of(outcome: RepositoryState, report: _Report) -> Standing:
    causes = [*failures_in(report), *_unread_files(report), *_findings_left(report)]
    causes.sort(key=lambda cause: IMPACTS.index(cause.impact))
    checks = {
        "patched": _patched(outcome, report),
        "installs": _installs(report),
        "runs": _runs(outcome, report),
        "tests": _tests(report),
        "numbers": _numbers(report),
    }
    title = _title(report, checks, causes) if report else ""
    caveats = list(dict.fromkeys(caveat["message"] for caveat in report.get("caveats", ())))
    has_failed = outcome.status == "failed"
    return Standing(title, checks, causes, report.get("unchecked", ()), has_failed, caveats)


def _title(report: _Report, checks: Mapping[str, Check], causes: Sequence[Cause]) -> str:
    if checks["numbers"].passed is not None:
        proof = "same numbers" if checks["numbers"].passed else "numbers not shown to be the same"
    else:
        proof = {None: "not run", True: "runs", False: "fails"}[checks["runs"].passed]
    totals = Counter(cause.impact for cause in causes)
    left = [
        f"{count(totals['crash'], 'blocker')} left" if totals["crash"] else "",
        f"{totals['numbers']} to review" if totals["numbers"] else "",
    ]
    return f"{report.get('title', 'Migrate')} ({'; '.join(filter(None, [proof, *left]))})"


def _patched(outcome: RepositoryState, report: _Report) -> Check:
    """A patch alone proves nothing, so this never counts as passed."""
    if not report:
        return Check(False, "no")
    return Check(None, count(outcome.changes, "change") if outcome.changes else "no changes")


def _installs(report: _Report) -> Check:
    if "install" not in report:
        return NOT_CHECKED
    return Check(False, "no") if report["install"]["error"] else Check(True, "yes")


def _runs(outcome: RepositoryState, report: _Report) -> Check:
    if outcome.test == "passed" and report.get("run", {}).get("executed_lines", 0) is None:
        return Check(None, "none of its code ran")
    if outcome.test:
        return Check(True, "yes") if outcome.test == "passed" else Check(False, outcome.test)
    was_compared = report.get("verify", {}).get("status") in ("same", "different")
    return Check(True, "yes") if was_compared else NOT_CHECKED


def _tests(report: _Report) -> Check:
    tests = report.get("run", {}).get("tests") or {}
    if "after" not in tests:
        return NOT_CHECKED
    after, before = tests["after"], tests.get("before")
    text = f"{after['passed']} of {after['passed'] + after['failed']} pass"
    if before:
        text += f" ({before['passed']} in the first round)"
    return Check(after["passed"] > 0 and not after["failed"], text)


def _numbers(report: _Report) -> Check:
    status = report.get("verify", {}).get("status")
    if status is None:
        return NOT_CHECKED
    return Check(status == "same", "could not compare" if status == "failed" else status)


def failures_in(report: _Report) -> list[Cause]:
    """Return what the checks that ran have found."""
    causes = []
    if error := report.get("install", {}).get("error"):
        causes.append(Cause("crash", "It does not install.", f"It does not install: {error}"))
    places = defaultdict(list)
    for problem in report.get("run", {}).get("problems", ()):
        places[f"It still fails: {problem['error']}"].append(problem["where"] or "")
    causes += [Cause("crash", text, text, "", len(at), at[0]) for text, at in places.items()]
    if first := report.get("verify", {}).get("first"):
        text = "The numbers differ from those of the old versions."
        where = f"{first['path']}:{first['line']}" if first["path"] else ""
        causes.append(Cause("numbers", text, text, first=where))
    return causes


def _unread_files(report: _Report) -> list[Cause]:
    """Such code is not migrated, so nothing speaks for it."""
    topics = {"errors": "Some files could not be migrated", "skipped": "Some paths were skipped"}
    impacts: dict[str, Impact] = {"errors": "crash", "skipped": "numbers"}
    return [
        Cause(
            impacts[key], f"{what}.", f"{what}: {first['message']}", "", len(files), first["path"]
        )
        for key, what in topics.items()
        if (files := report.get(key))
        for first in files[:1]
    ]


def _findings_left(report: _Report) -> list[Cause]:
    left = [_finding(entry) for entry in report.get("findings", ()) if not entry["fixed"]]
    causes = []
    for question in report.get("questions", ()):
        waiting = [finding for finding in left if finding.waits_on == question["library"]]
        left = [finding for finding in left if finding.waits_on != question["library"]]
        text = f"{question['text']} Answer with `{question['flags']}`."
        impact = gravest(finding.impact for finding in waiting)
        causes.append(Cause(impact, _topic(waiting[0]), text, places=len(waiting)))
    for item in items_of(left):
        first, places = item.first, len(item.findings)
        where = f"{first.path}:{first.line}" if first.cell is None else first.path
        causes.append(Cause(first.impact, _topic(first), first.message, first.rule, places, where))
    return causes


def _finding(entry: _Report) -> Finding:
    """A folder that an earlier migrate wrote lacks the newer keys."""
    return Finding(**{key.name: entry[key.name] for key in fields(Finding) if key.name in entry})


def _topic(finding: Finding) -> str:
    """A message may quote the code, whereas a reporting rule's summary fits every repository.

    An editing rule's summary says what the rule does, and not what is wrong.
    """
    if finding.waits_on:
        return f"It is open which {finding.waits_on} the code was written for."
    rule = find_rule(finding.rule)
    fault = rule and not rule.last_resort and _REPORTED.fullmatch(rule.summary)
    if fault and not finding.cause:
        return f"It has {fault[1]}"
    # The message of a call may start with a part that could have been fixed.
    sentences = re.split(r"(?<=\.) ", finding.message)
    topic = finding.cause or next((s for s in sentences if s.endswith(" is gone.")), sentences[0])
    library = finding.rule.partition("/")[0]
    return topic if library in topic or library == "pins" else f"{library}: {topic}"
