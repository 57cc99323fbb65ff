"""The closing summary: what was changed, what is left, and what to type next."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from mlmigrate.errors import FileError
from mlmigrate.planning.findings import Finding
from mlmigrate.planning.plans import Plan, WriteResult
from mlmigrate.report.terminal import printable


def summary(plan: Plan, result: WriteResult | None, write_command: str) -> Iterator[Text]:
    fixes = result.fixed if result else plan.fixes
    errors = plan.errors + (result.errors if result else ())
    manual = [finding for finding in plan.findings if finding.confidence == "manual"]
    held_back = len(plan.findings) - len(manual) - len(plan.fixes)
    for finding in manual:
        yield from _finding(finding)
    yield from (_line(("warning: ", "yellow"), warning) for warning in plan.warnings)
    yield from _files("skipped: ", "yellow", plan.skipped)
    yield from _files("error: ", "bold red", errors)
    if manual or plan.warnings or plan.skipped or errors:
        yield Text()

    ranges = ", ".join(f"{name} {r.source} -> {r.target}" for name, r in plan.versions.items())
    examined = _count(len(plan.files), "file")
    if fixes:
        files = len(result.written if result else plan.changed_files)
        outcome = f"{_count(len(fixes), 'change')} {'written to' if result else 'proposed in'}"
        yield _line((f"{ranges}: {outcome} {files} of {examined}", "bold"))
        yield from _by_rule(fixes)
    elif plan.files or errors:
        yield _line(
            (f"{ranges}: {'no changes' if errors else 'nothing to change'} in {examined}", "bold")
        )
    else:
        yield _line((f"{ranges}: no Python files found", "bold"))
    if manual:
        yield _line(
            (f"Left for you: {_count(len(manual), 'manual finding')}, listed above.", "yellow")
        )
    if held_back:
        yield _line(f"Left out by --safe-only: {_count(held_back, 'likely change')}.")
    if errors:
        failed = _count(len({error.path for error in errors}), "file")
        yield _line((f"Not fully migrated: {failed} with errors, listed above.", "bold red"))
    if plan.skipped:
        yield _line((f"Not examined: {len(plan.skipped)} skipped, listed above.", "yellow"))

    if result and result.written:
        yield _line(
            "Next: run your code. To undo: ", (result.undo_command or "git restore -p", "bold")
        )
    elif fixes and not result:
        yield _line("Nothing was written. To apply: ", (write_command, "bold"))
    if manual or fixes:
        example = (manual or fixes)[0].rule
        yield _line("To read about a rule: ", (f"migrate rules {example}", "bold"))


def _finding(finding: Finding) -> Iterator[Text]:
    yield _line((f"{finding.where}: ", "bold"), (finding.rule, "yellow"), f" {finding.message}")
    if finding.evidence:
        yield _line((f"    {finding.evidence}", "dim"))


def _files(label: str, style: str, files: Sequence[FileError]) -> Iterator[Text]:
    return (_line((label, style), f"{file.path}: {file.message}") for file in files)


def _by_rule(fixes: Sequence[Finding]) -> Iterator[Text]:
    totals = Counter(finding.rule for finding in fixes)
    likely = Counter(finding.rule for finding in fixes if finding.confidence == "likely")
    width = max(map(len, totals))
    for rule, total in totals.most_common():
        if likely[rule]:
            yield _line(
                f"{total:6}  {rule:{width}}  ", (f"{likely[rule]} likely: review", "yellow")
            )
        else:
            yield _line(f"{total:6}  {rule}")


def _line(*pieces: str | tuple[str, str]) -> Text:
    styled = [(piece, "") if isinstance(piece, str) else piece for piece in pieces]
    return Text.assemble(*((printable(text), style) for text, style in styled))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
