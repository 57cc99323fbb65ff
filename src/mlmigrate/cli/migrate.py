"""`migrate [RANGES] [OPTIONS] PATH...`"""

import os
import shlex
import sys
from typing import Any

import click

from mlmigrate.cli.arrow import Repair
from mlmigrate.planning.packs import installed_packs
from mlmigrate.planning.planner import plan
from mlmigrate.planning.plans import Plan, WriteResult
from mlmigrate.report.json_report import json_report

_EPILOG = """\b
Examples:
  migrate --torch 0.3..2.x .            show the diff
  migrate --torch 0.3..2.x --write .    apply it
  migrate rules [RULE]                  list the rules, or explain one

Exit status: 0 done, 1 --check found work, 2 bad usage or a file could not be processed."""


def migrate_command() -> click.Command:
    """Each installed pack adds its range flag and its options."""
    packs = installed_packs().values()
    flags = [
        click.Option(
            [f"--{pack.name}", _variable(pack.name)],
            metavar="RANGE",
            help=f"The {pack.name} version that the code is for, as FROM or FROM..TO.",
        )
        for pack in packs
    ]
    options = {name: text for pack in packs for name, text in pack.options.items()}
    flags += [
        click.Option([f"--{n}", _variable(n)], is_flag=True, help=t) for n, t in options.items()
    ]
    return click.Command(
        "migrate",
        context_settings={"help_option_names": ["-h", "--help"]},
        callback=_migrate.callback,
        params=[*flags, *_migrate.params],
        help=_migrate.help,
        epilog=_EPILOG,
        no_args_is_help=True,
    )


def _variable(flag: str) -> str:
    return "pack_" + flag.replace("-", "_")


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--write", is_flag=True, help="Edit the files instead of printing the diff.")
@click.option("--check", is_flag=True, help="Exit with 1 if there is anything to change.")
@click.option("--safe-only", is_flag=True, help="Leave out the changes that are only likely.")
@click.option("--select", metavar="RULES", multiple=True, help="Run only these rules.")
@click.option("--ignore", metavar="RULES", multiple=True, help="Do not run these rules.")
@click.option(
    "--exclude", metavar="GLOB", multiple=True, help="Leave these files or folders alone."
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["diff", "json"]),
    default="diff",
    help="What stdout gets.",
)
@click.option(
    "-j", "--jobs", type=click.IntRange(min=1), help="Processes for reading. Default: all cores."
)
@click.version_option(package_name="ml-migrate", message="migrate %(version)s")
@click.pass_obj
def _migrate(
    repair: Repair,
    /,
    paths: tuple[str, ...],
    write: bool,
    check: bool,
    safe_only: bool,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    exclude: tuple[str, ...],
    form: str,
    jobs: int | None,
    **from_packs: Any,
) -> int:
    """Print the patch after which old machine-learning code runs on today's libraries."""
    from mlmigrate.report.terminal import progress_bar  # rich is slow to import

    if write and check:
        raise click.UsageError("--check changes nothing, so it cannot go with --write")
    packs = installed_packs()
    ranges = {name: text for name in packs if (text := from_packs[_variable(name)]) is not None}
    options = [o for pack in packs.values() for o in pack.options if from_packs[_variable(o)]]
    with progress_bar() as progress:
        planned = plan(
            paths,
            ranges,
            select=_listed(select),
            ignore=_listed(ignore),
            exclude=[pattern for value in exclude for pattern in value.split(",") if pattern],
            options=options,
            jobs=jobs or os.cpu_count() or 1,
            progress=progress,
        )
    if safe_only:
        planned = planned.only(fix for fix in planned.fixes if fix.confidence == "safe")
    result = planned.write() if write else None
    _show(planned, result, form, repair)
    if planned.errors or (result and result.errors):
        return 2
    return int(check and bool(planned.fixes))


def _listed(values: tuple[str, ...]) -> list[str]:
    return [word for value in values for word in value.replace(",", " ").split()]


def _write_out(data: bytes) -> None:
    """An unbuffered stdout may take only a part at a time."""
    rest = memoryview(data)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) :]
    sys.stdout.flush()


def _show(planned: Plan, result: WriteResult | None, form: str, repair: Repair) -> None:
    from mlmigrate.report.summary import summary
    from mlmigrate.report.terminal import console_for, show_diff

    if form == "json":
        _write_out(json_report(planned, result).encode())
    elif result is None and sys.stdout.isatty():
        show_diff(planned._readable_diff(), sys.stdout)
    elif result is None or repair.redirected_to:
        _write_out(planned.diff())
        if result is None and repair.redirected_to and sys.stderr.isatty():
            show_diff(planned._readable_diff(), sys.stderr)
    console = console_for(sys.stderr)
    again = ["migrate", "--write", *(word for word in repair.arguments if word != "--check")]
    for line in summary(planned, result, shlex.join(again)):
        console.print(line)
    if result is None and any(path.startswith("../") for path in planned.changed_files):
        console.print("To apply the diff with git or patch, run migrate from above the files.")
    if name := repair.redirected_to:
        source = next(w for w in repair.arguments if w.endswith(f"->{name}")).partition("->")[0]
        console.print(
            f"Your shell took > for a redirect, so the {'report' if form == 'json' else 'diff'} "
            f"went to the file ./{name}. To avoid that, write {source}..{name} or quote the range."
        )
