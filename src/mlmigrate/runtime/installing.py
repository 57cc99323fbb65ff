"""Resolve and install a recipe: with uv, or with pip for the Pythons that uv does not drive."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from mlmigrate.runtime.processes import Finished, run
from mlmigrate.runtime.pythons import Interpreter
from mlmigrate.runtime.recipes import BuildFailure, CannotBuild, Conflict, Recipe, Say
from mlmigrate.runtime.uv_command import TIMEOUT, complaint, run_uv

_OLDEST_FOR_UV = Version("3.6")
_OLD_VIRTUALENV = "virtualenv==20.21.1"  # the last for Python 2.7, and its pip reads old metadata
_NO_SOLUTION = 1  # uv's exit status; other failures give 2
EXACT_PIN = re.compile(r"([\w.-]+)(?:\[.*\])?==[^*,;]+(?:;.*)?")
_REFUSED = re.compile(r"([\w.-]+)==\S+(?= has invalid metadata)")
_SOURCE_ONLY = re.compile(r"Wheels are required for `([\w.-]+)`")
_NOT_BUILT = re.compile(r"Failed to (?:download and )?build `([\w.-]+)(?:==| @)")
_NOT_FOUND_BY_PIP = re.compile(r"No matching distribution found for ([\w.-]+)")
_NO_NETWORK = re.compile("Failed to fetch|network was disabled|Network connectivity|Retrying")
_COMPILE = ("pip", "compile", "-", "--no-header", "--no-annotate", "--quiet")


class Resolution(NamedTuple):
    for_uv: list[str]
    """Each package that uv installs, with its release."""
    for_pip: list[str]
    """The pinned releases whose metadata is from before the standard that uv insists on."""


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def can_resolve(interpreter: Interpreter) -> bool:
    """Tell whether conflicts can be found without installing."""
    return interpreter.release >= _OLDEST_FOR_UV


def resolve(recipe: Recipe, interpreter: Interpreter) -> Resolution:
    """Raises Conflict, or CannotBuild if the index cannot be asked."""
    with tempfile.TemporaryDirectory(prefix="migrate-") as scratch:
        excluded, resolved = Path(scratch, "without.txt"), Path(scratch, "resolved.txt")
        excluded.write_text("\n".join(recipe.without), "utf-8")
        command = [*_COMPILE, *_options(recipe, interpreter.path), f"--excludes={excluded}"]
        finished = run_uv([*command, "-o", resolved], "\n".join(recipe.requirements))
        if finished.status == 0:
            return Resolution(resolved.read_text("utf-8").splitlines(), [])
    said = complaint(finished)
    refused = _REFUSED.search(said)
    if refused and refused[0] in recipe.requirements and refused[1] not in recipe.without:
        rest = resolve(replace(recipe, without=(*recipe.without, refused[1])), interpreter)
        return Resolution(rest.for_uv, [refused[0], *rest.for_pip])
    is_other_fault = _NO_NETWORK.search(said) or _NOT_BUILT.search(said)
    if finished.status == _NO_SOLUTION and not is_other_fault:
        raise Conflict(_cause(said), str(interpreter.release), _SOURCE_ONLY.findall(said))
    if recipe.cpu and _NO_NETWORK.search(said):
        said += "\n--cpu needs the index of CPU builds as well, for which no mirror stands in."
    raise _failure(said)


def has_wheels(release: str, lines: Sequence[str]) -> bool:
    """Tell whether the lines resolve to wheels on a Python that need not be installed."""
    options = [*_options(Recipe(release, ()), Path(sys.executable))]
    last_patch = f"--python-version={release}.99"
    return run_uv([*_COMPILE, *options, last_patch], "\n".join(lines)).status == 0


def install(recipe: Recipe, interpreter: Interpreter, folder: Path, say: Say) -> None:
    if can_resolve(interpreter):
        for_uv, for_pip = resolve(recipe, interpreter)
    else:  # pip knows no dates, but a Python this old has few releases that came later
        for_uv, for_pip = [], list(recipe.requirements)
    if for_pip or not can_resolve(interpreter):
        create = ["tool", "run", _OLD_VIRTUALENV, "--no-periodic-update"]
    else:
        create = ["venv", "--allow-existing"]
    _check(run_uv([*create, "--python", interpreter.path, folder]))
    if for_uv:
        command = ["pip", "install", "--no-deps", *_options(recipe, python_in(folder))]
        _check(run_uv([*command, "--requirements", "-"], "\n".join(for_uv), say))
    if for_pip:
        say(f"  pip installs what is too old for uv: {', '.join(for_pip)}")
        _install_with_pip(for_pip, recipe, folder)


def _options(recipe: Recipe, python: Path) -> Iterator[str]:
    yield f"--python={python}"
    if recipe.builds_sources and recipe.built is None:
        yield from (f"--only-binary={name}" for name in recipe.unbuilt)
    else:
        yield "--only-binary=:all:"
        yield from (f"--no-binary={name}" for name in recipe.built or ())
    if recipe.cpu:
        yield "--torch-backend=cpu"
    if recipe.date:
        yield f"--exclude-newer={recipe.date}"
        # A release's wheel for this Python may have been uploaded long after the release.
        pins = filter(None, map(EXACT_PIN.fullmatch, recipe.requirements))
        days = dict.fromkeys(recipe.undated, recipe.later_date) | {pin[1]: None for pin in pins}
        for name, day in days.items():
            yield f"--exclude-newer-package={name}={day or 'false'}"


def _install_with_pip(lines: Sequence[str], recipe: Recipe, folder: Path) -> None:
    wheels = "--prefer-binary" if recipe.builds_sources else "--only-binary=:all:"
    command = [str(python_in(folder)), "-E", "-m", "pip", "install", "--no-python-version-warning"]
    finished = run([*command, wheels, "--", *lines], folder, TIMEOUT)
    said = complaint(finished)
    if (missing := _NOT_FOUND_BY_PIP.findall(said)) and not _NO_NETWORK.search(said):
        cause = said.splitlines()[-1].removeprefix("ERROR: ")
        raise Conflict(f"{cause}.", recipe.python, missing)
    _check(finished)


def _check(finished: Finished) -> None:
    if finished.status != 0:
        raise _failure(complaint(finished))


def _cause(said: str) -> str:
    """uv's reasoning, without its heading and its hints about its own flags."""
    reasoning = re.split(r"(?m)^\s*hint:", said)[0].partition("cause: ")[2]
    return "\n".join(line.strip() for line in (reasoning or said).splitlines())


def _failure(said: str) -> CannotBuild:
    if _NO_NETWORK.search(said):
        return CannotBuild(
            "The package index cannot be reached. Check the network, or name a mirror in "
            f"PIP_INDEX_URL or a folder of wheels in PIP_FIND_LINKS (with PIP_NO_INDEX=1).\n{said}"
        )
    if package := _NOT_BUILT.search(said):
        return BuildFailure(said, package[1])
    return CannotBuild(said)
