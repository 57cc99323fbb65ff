"""What stdout and stderr get once there is a plan."""

import pkgutil
import shlex
import sys
from typing import TextIO

from mlmigrate.cli.arrow import Repair
from mlmigrate.plans.plan import Plan, contents_of
from mlmigrate.plans.previews import all_pages
from mlmigrate.plans.writing import WriteResult
from mlmigrate.report.summary import summary
from mlmigrate.report.terminal import line, show_diff, show_lines
from mlmigrate.rewrite.diff import unified_diff
from mlmigrate.source.discovery import display_path

# Only the one that is asked for is loaded.
_REPORTS = {
    "json": "mlmigrate.report.json_report:json_report",
    "sarif": "mlmigrate.report.sarif:sarif_report",
    "github": "mlmigrate.report.github:github_report",
    "markdown": "mlmigrate.report.markdown:markdown_report",
    "html": "mlmigrate.report.html:html_report",
}


def write_out(data: bytes) -> None:
    """An unbuffered stdout may take only a part at a time."""
    rest = memoryview(data)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) :]
    sys.stdout.flush()


def show_report(planned: Plan, result: WriteResult | None, form: str, repair: Repair) -> None:
    if form != "diff":
        write_out(pkgutil.resolve_name(_REPORTS[form])(planned, result).encode())
    elif result is None and sys.stdout.isatty():
        _show_pages(planned, sys.stdout)
    elif result is None or repair.redirected_to:
        write_out(planned.diff())
        if result is None and repair.redirected_to and sys.stderr.isatty():
            _show_pages(planned, sys.stderr)


def show_summary(
    planned: Plan, result: WriteResult | None, form: str, repair: Repair, chooser: str
) -> None:
    again = ["migrate", "--write", *(word for word in repair.arguments if word != "--check")]
    lines = list(summary(planned, result, shlex.join(again), chooser))
    if result is None and form == "diff" and (base := contents_of(planned).diff_base):
        lines.append(line(f"The diff's paths count from {display_path(base)}: apply it there."))
    if name := repair.redirected_to:
        source = next(w for w in repair.arguments if w.endswith(f"->{name}")).partition("->")[0]
        advice = (
            f"Your shell took > for a redirect, so the {'diff' if form == 'diff' else 'report'} "
            f"went to the file ./{name}. To avoid that, write {source}..{name} or quote the range."
        )
        lines.append(line(advice))
    show_lines(lines, sys.stderr)


def _show_pages(planned: Plan, stream: TextIO) -> None:
    """A notebook's cells appear as plain code."""
    for page in all_pages(planned):
        end = "" if page.cell is None else "\n"
        old, new = ((side + end).encode(errors="replace") for side in (page.old, page.new))
        show_diff(unified_diff(page.title, old, new), stream)
