"""The entry point: choose the command, and turn every failure into a message and a status."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mlmigrate.cli import arrow, completion
from mlmigrate.cli.bulk import bulk_command
from mlmigrate.cli.explain import explain_command
from mlmigrate.cli.migrate import INTERRUPTED, migrate_command
from mlmigrate.cli.options import parameters
from mlmigrate.cli.pins import pins_command
from mlmigrate.cli.rules import rules_command
from mlmigrate.errors import UsageError
from mlmigrate.extensions.loading import add_packs
from mlmigrate.planning.packs import installed_packs
from mlmigrate.report.escaping import printable

_PIPE_CLOSED = 141  # as a shell reports SIGPIPE
_COMMANDS: dict[str, Callable[[], click.Command]] = {
    "rules": lambda: rules_command,
    "explain": explain_command,
    "pins": lambda: pins_command,
    "bulk": bulk_command,
    "completion": lambda: completion.completion_command,
}


def main() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or open(os.devnull, "w")  # noqa: SIM115 (None when closed)
        stream.reconfigure(errors="backslashreplace")
        setattr(sys, name, stream)
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    try:
        return _dispatch(arguments)
    except click.ClickException as error:
        error.show()
        return 2
    except UsageError as error:
        click.echo("migrate: " + "\n".join(map(printable, str(error).split("\n"))), err=True)
        return 2
    except KeyboardInterrupt:
        click.echo("migrate: interrupted; no file is half written", err=True)
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return _PIPE_CLOSED
    except OSError as error:
        click.echo(f"migrate: {error.filename or 'output'}: {error.strerror}", err=True)
        _discard_output()
        return 2


def _dispatch(arguments: list[str]) -> int:
    if instruction := os.environ.get(completion.VARIABLE):
        return completion.answer(instruction, _for_completion)
    if arguments and arguments[0] in _COMMANDS:
        command, name, arguments = (
            _COMMANDS[arguments[0]](),
            f"migrate {arguments[0]}",
            arguments[1:],
        )
    else:
        # Packs come first, as they bring flags.
        own_packs = [pack for path in _pack_paths(arguments) for pack in add_packs(path)]
        repair = arrow.repair(arguments, installed_packs(), _reads_stdin(arguments))
        command, name, arguments = migrate_command(repair, own_packs), "migrate", repair.arguments
    try:
        with command.make_context(name, list(arguments)) as context:
            status: int = command.invoke(context) or 0
    except click.exceptions.Exit as stop:
        status = stop.exit_code
    sys.stdout.flush()
    return status


def _for_completion(words: list[str]) -> tuple[click.Command, list[str]]:
    if words and words[0] in _COMMANDS:
        return _COMMANDS[words[0]](), words[1:]
    return migrate_command(arrow.Repair(words, None)), words


def _pack_paths(arguments: list[str]) -> list[Path]:
    if not any(word.partition("=")[0] == "--pack" for word in arguments):
        return []
    return list(_parsed_leniently(arguments).get("pack") or ())


def _reads_stdin(arguments: list[str]) -> bool:
    return "-" in arguments and _parsed_leniently(arguments).get("paths") == (Path("-"),)


def _parsed_leniently(arguments: list[str]) -> dict[str, Any]:
    command = click.Command("migrate", params=parameters())
    settings = {"resilient_parsing": True, "ignore_unknown_options": True}
    return command.make_context("migrate", list(arguments), None, **settings).params


def _discard_output() -> None:
    """Python flushes stdout as it exits, and would complain again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
