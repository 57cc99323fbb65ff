"""How a `migrate run` ended: for people, and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from mlmigrate.plans.findings import Finding
from mlmigrate.report.terminal import StyledLine, line
from mlmigrate.report.wording import count
from mlmigrate.runtime.running.results import RunResult, Tally


def run_json(result: RunResult) -> dict[str, object]:
    tests = {"before": result.tests_before, "after": result.tests_after}
    run = {
        "status": result.status,
        "rounds": result.rounds,
        "interrupted": result.was_interrupted,
        "shortened": result.was_cut,
        "changed_lines": result.changed_lines,
        "executed_lines": result.executed_lines,
        "tests": {when: tally._asdict() for when, tally in tests.items() if tally} or None,
        "learnt": list(map(asdict, result.learnt)),
        "harmless": list(map(asdict, result.harmless)),
        "withdrawn": list(map(asdict, result.withdrawn)),
        "problems": list(map(asdict, result.problems)),
        "log": str(result.log),
    }
    return {"run": run}


def run_summary(result: RunResult, batches: int | None) -> Iterator[StyledLine]:
    yield line()
    yield from _findings("Fixed by running it:", result.learnt)
    yield from _findings("Tried and withdrawn:", result.withdrawn)
    if result.harmless:
        yield line(f"Harmless in this run: {count(len(result.harmless), 'manual finding')}.")
    for problem in result.problems:
        place = f" at {problem.where}" if problem.where else ""
        tests = f" ({count(problem.tests, 'test')})" if problem.tests else ""
        yield line((f"Still fails{place}{tests}: ", "bold red"), problem.error)
        yield line(f"    {problem.explanation}")
    if result.tests_before and result.tests_after:
        before, after = _tally(result.tests_before), _tally(result.tests_after)
        yield line(f"Tests: {before} in the first round; {after} now.")
    if result.executed_lines is None:
        yield line("None of the project's code was seen to run.")
    elif result.changed_lines:
        changed = count(result.changed_lines, "changed line")
        yield line(f"It executed {result.executed_lines} of {changed}.")
    if result.was_cut:
        yield line(f"Epochs were cut short by --batches {batches}, so its numbers mean nothing.")
    elif batches:
        yield line("--batches found no epoch to cut short.")
    yield line((_verdict(result), "bold"), f" The log is {result.log}")


def _verdict(result: RunResult) -> str:
    rounds = count(result.rounds, "round")
    if result.was_interrupted:
        return f"Interrupted in round {result.rounds}, so the patch may not have been run."
    if result.status == "timeout":
        return f"It was still running at the timeout, after {rounds}. That is no pass."
    if result.status == "passed":
        return f"It ran, after {rounds}."
    cause = "" if result.problems else " It printed no Python error."
    return f"It still fails, after {rounds}.{cause}"


def _findings(title: str, findings: Sequence[Finding]) -> Iterator[StyledLine]:
    if findings:
        yield line((title, "bold"))
    for finding in findings:
        yield line(f"  {finding.where}: ", (finding.rule, "yellow"), f" {finding.message}")
        yield line((f"      {finding.evidence}", "dim"))


def _tally(tally: Tally) -> str:
    return f"{tally.passed} passed and {tally.failed} failed"
