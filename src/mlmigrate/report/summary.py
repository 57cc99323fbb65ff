"""The closing summary: what was changed, what is left, and what to type next."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from mlmigrate.errors import FileError
from mlmigrate.packs.installed import find_rule
from mlmigrate.plans.findings import Finding
from mlmigrate.plans.plan import Plan, contents_of
from mlmigrate.plans.writing import WriteResult
from mlmigrate.ranges import Origin, origin_of
from mlmigrate.report.items import HEADINGS, Item, by_impact, gravest_first, rule_totals
from mlmigrate.report.questions import left_to_do, questions_of
from mlmigrate.report.source_lines import SourceLines
from mlmigrate.report.terminal import StyledLine, line
from mlmigrate.report.unchecked import not_checked
from mlmigrate.report.wording import (
    count,
    describe_left,
    describe_outcome,
    describe_versions,
    other_places,
)
from mlmigrate.source.discovery import display_path

_MOST_SUBPROJECTS = 3
_MOST_SHOWN = 3  # of the places of one cause
_MOST_NAMED = 30


def summary(
    plan: Plan, result: WriteResult | None, write_command: str, chooser: str
) -> Iterator[StyledLine]:
    fixes = result.fixed if result else plan.fixes
    errors = plan.errors + (result.errors if result else ())
    manual = [finding for finding in plan.findings if finding.confidence == "manual"]
    held_back = len(plan.findings) - len(manual) - len(plan.fixes)
    yield from _left(plan)
    yield from (line(("warning: ", "yellow"), warning) for warning in plan.warnings)
    yield from _files("skipped: ", "yellow", plan.skipped)
    yield from _files("error: ", "bold red", errors)
    if manual or plan.warnings or plan.skipped or errors:
        yield line()

    yield from _detected(plan)
    ranges = describe_versions(plan)
    examined = count(len(plan.files), "file")
    if fixes:
        yield line((f"{ranges}: {describe_outcome(plan, result)}", "bold"))
        yield from _by_rule(fixes)
        if modules := ", ".join(map(display_path, contents_of(plan).modules)):
            yield line(f"Helpers that several files import go into {modules}.")
    elif plan.files or errors:
        outcome = "no changes" if errors or held_back else "nothing to change"
        yield line((f"{ranges}: {outcome} in {examined}", "bold"))
    else:
        yield line((f"{ranges}: no Python files found", "bold"))
    if manual:
        left = f"{count(len(manual), 'manual finding')}, listed above: {describe_left(manual)}"
        yield line((f"Left for you: {left}.", "yellow"))
    if held_back:
        yield line(f"Left out by {chooser}: {count(held_back, 'change')}.")
    if left_behind := contents_of(plan).left_behind:
        yield line(f"Also written for an older {', '.join(left_behind)}: --all adds them.")
    if errors:
        failed = count(len({error.path for error in errors}), "file")
        yield line((f"Not fully migrated: {failed} with errors, listed above.", "bold red"))
    if plan.skipped:
        yield line((f"Not examined: {len(plan.skipped)} skipped, listed above.", "yellow"))
    yield line(("Not checked:", "yellow"))
    yield from (line(f"  {limit}") for limit in not_checked(plan))

    if result and result.written and not contents_of(plan).is_piped:
        yield line("To undo: ", (result.undo_command or "git restore -p", "bold"))
    elif fixes and not result:
        yield line("Nothing was written. To apply: ", (write_command, "bold"))
    if example := next(
        (f.rule for f in gravest_first([*manual, *fixes]) if find_rule(f.rule)), None
    ):
        yield line("To read about a rule: ", (f"migrate rules {example}", "bold"))
    yield from _next_step(plan)


def _next_step(plan: Plan) -> Iterator[StyledLine]:
    contents = contents_of(plan)
    if contents.is_piped or contents.limits.was_run or not plan.files:
        return
    root = shlex.quote(contents.limits.roots[0])
    yield line(
        "Next: ",
        (f"migrate env {root}", "bold"),
        " tells whether it installs, and ",
        ("migrate run --install -- COMMAND", "bold"),
        " whether it runs." if root == "." else ", in that folder, whether it runs.",
    )


def _detected(plan: Plan) -> Iterator[StyledLine]:
    """Yield the versions that were not given, with their evidence."""
    projects = list((plan.subprojects or {"": plan.versions}).items())
    for path, versions in projects[:_MOST_SUBPROJECTS]:
        place = "" if path in ("", ".") else f" in {path}"
        for name, span in versions.items():
            if origin_of(span) in (Origin.DETECTED, Origin.RECORDED):
                found = " to ".join(map(str, dict.fromkeys([span.earliest, span.source])))
                yield line(f"Detected {name} {found}{place}: ", ("; ".join(span.evidence), "dim"))
        if undated := [
            name for name, span in versions.items() if origin_of(span) is Origin.UNDATED
        ]:
            yield line(f"Nothing dates {', '.join(undated)}{place}.")
    if len(projects) > _MOST_SUBPROJECTS:
        yield line(f"And {len(projects) - _MOST_SUBPROJECTS} more, which --format json lists.")


def _left(plan: Plan) -> Iterator[StyledLine]:
    for question in questions_of(plan):
        yield line(("Question: ", "bold blue"), question.text)
        yield line("    Answer with ", (question.flags, "bold"), ", or run with -i to be asked.")
        yield line((f"    {question.tally}", "dim"))
    sources = SourceLines(plan)
    for impact, items in by_impact(left_to_do(plan)).items():
        yield line((f"{HEADINGS[impact]}:", "bold red" if impact == "crash" else "bold yellow"))
        for item in items:
            yield from item_lines(item, sources)


def item_lines(item: Item, sources: SourceLines) -> Iterator[StyledLine]:
    (first, *others), unshown = item.sample(_MOST_SHOWN)
    yield line((f"{first.where}: ", "bold"), (first.rule, "yellow"), f" {first.message}")
    yield line(("    | ", "dim"), sources.at(first))
    if first.evidence:
        yield line((f"    {first.evidence}", "dim"))
    for other in others:
        own = "" if item.is_uniform else f": {other.message}"
        yield line("    also ", (other.where, "bold"), own)
        yield line(("    | ", "dim"), sources.at(other))
    if rest := other_places(unshown, _MOST_NAMED):
        yield line(f"    also {rest}")


def _files(label: str, style: str, files: Sequence[FileError]) -> Iterator[StyledLine]:
    return (line((label, style), f"{file.path}: {file.message}") for file in files)


def _by_rule(fixes: Sequence[Finding]) -> Iterator[StyledLine]:
    totals = rule_totals(fixes)
    likely = Counter((f.impact, f.rule) for f in fixes if f.confidence == "likely")
    width = max(len(rule) for _, rule, _ in totals)
    for impact, rule, total in totals:
        row = f"{total:6}  {rule:{width}}  "
        if likely[impact, rule]:
            yield line(f"{row}{impact:9}", (f"{likely[impact, rule]} likely: review", "yellow"))
        else:
            yield line(row + impact)
