"""The process in which `migrate bulk` migrates one clone: `TREE REPORTS [run | verify] FLAG...`"""

import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mlmigrate.bulk.outcomes import FINDINGS, PAGE, PATCH, PULL_REQUEST, TEST_LOG, WRITTEN
from mlmigrate.cli.migrate import make_plan, selection_for
from mlmigrate.cli.options import Options, options_from
from mlmigrate.cli.run import run_command, run_project, split_options
from mlmigrate.cli.verify import verify_command, verify_project
from mlmigrate.errors import UsageError
from mlmigrate.plans.plan import Plan, after_running, contents_of
from mlmigrate.project.reading import no_progress
from mlmigrate.report.html import html_report
from mlmigrate.report.json_report import json_report
from mlmigrate.report.markdown import markdown_report
from mlmigrate.report.run_report import run_json
from mlmigrate.report.verdict import verdict_json
from mlmigrate.runtime.recipes import CannotBuild
from mlmigrate.verify.verdicts import Verdict

_ALONE = ("--jobs=1", "--no-cache")


def main(tree: str, reports: str, *flags: str) -> None:
    os.chdir(tree)
    try:
        if flags[:1] == ("run",):
            planned, additions = _planned_by_running(flags[1:], Path(reports, TEST_LOG))
        elif flags[:1] == ("verify",):
            planned, additions = _planned_by_verifying(flags[1:])
        else:
            planned, additions = _planned(flags), {}
    except UsageError as error:
        sys.exit(_one_line(error))
    Path(reports, PATCH).write_bytes(planned.diff())
    Path(reports, PAGE).write_bytes(html_report(planned, None).encode())
    result = planned.write()
    Path(reports, PULL_REQUEST).write_bytes(markdown_report(planned, result).encode())
    Path(reports, FINDINGS).write_bytes(json_report(planned, result, additions).encode())
    others = map(os.path.relpath, contents_of(planned).side_files if result.written else ())
    Path(reports, WRITTEN).write_bytes(b"\0".join(map(os.fsencode, [*result.written, *others])))


def _planned(flags: Sequence[str]) -> Plan:
    return _plain(options_from([*flags, *_ALONE, "."]))


def _plain(options: Options) -> Plan:
    return make_plan(options, selection_for(options), (), no_progress)


def _planned_by_running(flags: Sequence[str], log: Path) -> tuple[Plan, dict[str, object]]:
    values = run_command().make_context("run", [*_ALONE, *flags]).params
    options, own = split_options(values)
    try:
        result = run_project(options, own, echo=lambda printed: None)
    except CannotBuild as error:
        return _plain(options), {"install": {"error": _one_line(error)}}
    shutil.move(result.log, log)
    installed = {"install": {"error": None}} if own.install else {}
    return after_running(result.plan), run_json(replace(result, log=Path(log.name))) | installed


def _planned_by_verifying(flags: Sequence[str]) -> tuple[Plan, dict[str, object]]:
    """A repository that cannot be compared still gets its patch."""
    verdicts = []

    def keep(verdict: Verdict, _: Options) -> int:
        verdicts.append(verdict)
        return 0

    try:
        verify_project(verify_command().make_context("verify", [*_ALONE, *flags]).params, keep)
    except UsageError as error:
        plain = _planned([flag for flag in flags[: flags.index("--")] if "--timeout=" not in flag])
        return plain, verdict_json(Verdict(plain, failure=_one_line(error)))
    (verdict,) = verdicts
    planned = after_running(verdict.plan, was_compared=bool(verdict.checks))
    return planned, {**verdict_json(verdict), "install": {"error": None}}


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())


if __name__ == "__main__":
    main(*sys.argv[1:])
