"""The options of `migrate [RANGES] [OPTIONS] PATH...`"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from mlmigrate.cli.completion import complete_range, complete_rules
from mlmigrate.cli.flags import pack_flags
from mlmigrate.frozen import frozen

_FORMATS = ("diff", "json", "sarif", "github", "markdown", "html")
HANDED_ON = ("all", "safe_only", "minimal", "select", "ignore", "exclude")
"""`migrate bulk` and the LibCST command take these options too."""
_PACK_PREFIX = "of_"  # of the parameters that packs add
_FILE = click.Path(path_type=Path, allow_dash=True, readable=False)


@frozen
class Options:
    paths: tuple[Path, ...]
    ranges: dict[str, str]
    pack_options: list[str]
    write: bool = False
    interactive: bool = False
    check: bool = False
    safe_only: bool = False
    minimal: bool = False
    current: bool = False
    all: bool = False
    to_env: str | None = None
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    form: str = "diff"
    pack: tuple[Path, ...] = ()
    codemod: tuple[str, ...] = ()
    bowler: tuple[Path, ...] = ()
    stdin_name: Path | None = None
    jobs: int | None = None
    no_cache: bool = False

    @classmethod
    def parsed(cls, values: dict[str, Any]) -> "Options":
        packs = pack_flags()
        own = {name: value for name, value in values.items() if not name.startswith(_PACK_PREFIX)}
        given = {name: values[_variable(name)] for name in packs}
        return cls(
            **own,
            ranges={name: text for name, text in given.items() if text is not None},
            pack_options=[
                name for options in packs.values() for name in options if values[_variable(name)]
            ],
        )

    @property
    def chooser(self) -> str:
        """Who or what has left out some changes."""
        flags = {"you": self.interactive, "--minimal": self.minimal, "--safe-only": self.safe_only}
        return " and ".join(name for name, is_given in flags.items() if is_given)

    @property
    def reads_stdin(self) -> bool:
        return Path("-") in self.paths


def parameters() -> list[click.Parameter]:
    """Each installed pack adds its range flag and its options."""
    packs = pack_flags()
    ranges = [
        click.Option(
            [f"--{name}", _variable(name)],
            metavar="RANGE",
            help=f"The {name} version that the code is for.",
            shell_complete=complete_range(name),
        )
        for name in packs
    ]
    switches = {name: text for options in packs.values() for name, text in options.items()}
    return [
        *ranges,
        _flag("--all", help="With ranges: also run the other packs, from detected versions."),
        click.Option(
            ["--to-env"], metavar="PYTHON", help="Migrate to what this Python has installed."
        ),
        _flag("--write", help="Edit the files instead of printing the diff."),
        _flag(
            "-i", "--interactive", help="Review the changes one by one, and write those you take."
        ),
        _flag("--check", help="Exit with 1 if there is anything to change."),
        _flag("--safe-only", help="Leave out the changes that are only likely."),
        _flag("--minimal", help="Make only the changes that end a crash or keep the numbers."),
        _flag("--current", help="The code is new: fix only what fails or warns on the target."),
        *(_flag(f"--{name}", _variable(name), help=text) for name, text in switches.items()),
        _list("--select", "RULES", "Run only these rules.", shell_complete=complete_rules),
        _list("--ignore", "RULES", "Do not run these rules.", shell_complete=complete_rules),
        _list("--exclude", "GLOB", "Leave these files or folders alone."),
        click.Option(
            ["--format", "form"],
            type=click.Choice(_FORMATS),
            default="diff",
            help="What stdout gets.",
        ),
        _list("--pack", "PATH", "Load a pack of your own.", type=_FILE),
        _list("--codemod", "COMMAND", "Run a LibCST codemod: file.py or module.Class."),
        _list("--bowler", "PATH", "Run the queries of a Bowler script.", type=_FILE),
        click.Option(["--stdin-name"], type=_FILE, help="The file that - stands for."),
        click.Option(
            ["-j", "--jobs"],
            type=click.IntRange(min=1),
            help="Processes to use. Default: all cores.",
        ),
        _flag("--no-cache", help="Neither use nor keep the results of earlier runs."),
        click.Argument(["paths"], metavar="PATH...", nargs=-1, required=True, type=_FILE),
    ]


def shared_parameters(*names: str) -> list[click.Parameter]:
    """Return, for another command, what the packs add, and the named options."""
    return [p for p in parameters() if p.name in names or str(p.name).startswith(_PACK_PREFIX)]


def spelt_flags(values: Mapping[str, Any]) -> Iterator[str]:
    """Turn the values that another command has parsed back into words for the main one."""
    for parameter in shared_parameters(*HANDED_ON, "to_env"):
        flag, value = parameter.opts[0], values.get(str(parameter.name))
        if value is True:
            yield flag
        elif isinstance(value, str):
            yield f"{flag}={value}"
        elif value:
            yield from (f"{flag}={item}" for item in value)


def options_from(words: Sequence[str]) -> Options:
    command = click.Command("migrate", params=parameters())
    return Options.parsed(command.make_context("migrate", list(words)).params)


def listed(values: Sequence[str]) -> list[str]:
    """Split the values of `--select` or `--ignore` at commas and spaces."""
    return [word for value in values for word in value.replace(",", " ").split()]


def _flag(*names: str, help: str) -> click.Option:
    return click.Option(names, is_flag=True, help=help)


def _list(name: str, metavar: str, help: str, **more: Any) -> click.Option:
    return click.Option([name], metavar=metavar, multiple=True, help=help, **more)


def _variable(flag: str) -> str:
    return _PACK_PREFIX + flag.replace("-", "_")
