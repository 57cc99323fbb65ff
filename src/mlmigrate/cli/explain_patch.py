"""Show, review or write the patch of `migrate explain`, and say what to do next."""

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from mlmigrate.cli.arrow import Repair
from mlmigrate.cli.options import Options
from mlmigrate.cli.output import show_report
from mlmigrate.errors import ExitStatus, UsageError
from mlmigrate.explain.failing_project import FailingProject
from mlmigrate.explain.patches import further_changes
from mlmigrate.plans.plan import Plan
from mlmigrate.plans.writing import WriteResult
from mlmigrate.report.terminal import StyledLine, console_for, line
from mlmigrate.report.wording import count
from mlmigrate.review.screen import Screen
from mlmigrate.review.session import review


def offer_patch(
    project: FailingProject, plan: Plan, options: Options, source: Path | None, is_named: bool
) -> ExitStatus:
    """`source` is the file with the error. Only a project that `is_named` may be written."""
    console, was_interrupted, result = console_for(sys.stdout), False, None
    may_write = is_named and not project.package
    if plan.fixes and may_write and options.interactive:
        if source is None:
            _read_keys_from_terminal()
        plan, was_interrupted = review(plan, Screen(console_for(sys.stderr)))
    elif plan.fixes:
        console.print()
        sys.stdout.flush()
        show_report(plan, None, "diff", Repair([], None))
    if plan.fixes and may_write and (options.write or options.interactive):
        result = plan.write()
    console.print("", *_outcome(project, plan, result, source, may_write), sep="\n")
    if was_interrupted:
        return ExitStatus.INTERRUPTED
    return ExitStatus.FAILED if result and result.errors else ExitStatus.DONE


def _outcome(
    project: FailingProject,
    plan: Plan,
    result: WriteResult | None,
    source: Path | None,
    may_write: bool,
) -> Iterator[StyledLine]:
    given = project.selection.given[0]
    folder = os.path.relpath(given) if may_write else str(given)
    if result:
        yield from (line(("error: ", "bold red"), f"{e.path}: {e.message}") for e in result.errors)
        if result.written:
            undo = result.undo_command or "git restore -p"
            yield line(
                f"Written to {count(len(result.written), 'file')}. To undo: ", (undo, "bold")
            )
    elif plan.fixes:
        command = shlex.join(["migrate", "explain", "--write", str(source or "-"), folder])
        lead = "To apply" if may_write else "To edit the installed files, name them"
        yield line(f"Nothing was written. {lead}: ", (command, "bold"))
    # With its ranges, as the patch may remove what they were detected from.
    ranges = [
        word
        for name, span in project.plan.versions.items()
        if span.earliest == span.source < span.target and not project.plan.subprojects
        for word in (f"--{name}", str(span.source))
    ]
    if more := further_changes(project, plan):
        flags = [*ranges, "--all"] if ranges else []
        command = shlex.join(["migrate", *flags, folder])
        yield line(
            f"The full migration would make {count(more, 'more change')}: ", (command, "bold")
        )
    else:
        yield line("The full migration would make no more changes.")
    if not result and not project.package:
        yield line(
            "Or run it as it is, in the environment of: ",
            (shlex.join(["migrate", "pins", folder]), "bold"),
        )


def _read_keys_from_terminal() -> None:
    """Standard input has brought the error."""
    try:
        sys.stdin = open("CON" if sys.platform == "win32" else "/dev/tty")  # noqa: SIM115
    except OSError:
        raise UsageError(
            "-i reads its answers from standard input, so give the error as a file"
        ) from None
