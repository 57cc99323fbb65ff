"""Build a virtual environment from a recipe, and use it again for the same recipe."""

import hashlib
import json
import shutil
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from mlmigrate.errors import UsageError
from mlmigrate.runtime.installing import install, python_in
from mlmigrate.runtime.pythons import cache_folder, find_python
from mlmigrate.runtime.recipes import BuildFailure, Recipe, Say

_FORMAT = 1
_RECORD = "migrate-environment.json"
_LINES_OF_A_LOG = 6

Adjust = Callable[[Recipe, Say], Recipe]
"""Gives a recipe that can be built, for one that may not be, and says what it has changed."""


def build(
    recipe: Recipe, say: Say, folder: Path | None = None, adjust: Adjust | None = None
) -> Path:
    """The Python of an environment for the recipe, in `folder` or else in the user's cache.

    Raises CannotBuild, or UsageError for a folder that holds something else.
    """
    asked = asdict(recipe)
    del asked["later_date"]  # only `adjust` sets it
    digest = hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:16]
    folder = folder.absolute() if folder else cache_folder() / digest
    record = _record_in(folder)
    if record.get("recipe") == digest and python_in(folder).exists():
        say("Using the environment that was built before.")
        earlier = record.get("remarks")
        for remark in earlier if isinstance(earlier, list) else ():
            say(str(remark))
        return python_in(folder)
    remarks: list[str] = []

    def remark_on(text: str) -> None:
        if text not in remarks:
            remarks.append(text)
            say(text)

    say(f"Resolving {len(recipe.requirements)} requirements")
    while True:
        try:
            adjusted = adjust(recipe, remark_on) if adjust else recipe
            _install_anew(adjusted, folder, say)
            break
        except BuildFailure as failure:
            if not adjust or failure.package in recipe.unbuilt:
                raise
            say("\n".join(f"  {line}" for line in _ending(str(failure))))
            remark_on(f"{failure.package} does not build here, so only its wheels are tried.")
            recipe = replace(recipe, unbuilt=(*recipe.unbuilt, failure.package))
    _write_record(folder, {"recipe": digest, "built-from": asdict(adjusted), "remarks": remarks})
    return python_in(folder)


def _install_anew(recipe: Recipe, folder: Path, say: Say) -> None:
    interpreter = find_python(recipe.python, say)
    say(f"Installing on Python {interpreter.release}")
    _empty(folder)
    _write_record(folder, {})  # so that a build that is cut short is known for ours
    install(recipe, interpreter, folder, say)


def _ending(log: str) -> list[str]:
    """A build's last lines say why it failed. uv's hints about its own flags come after them."""
    return log.partition("hint:")[0].strip().splitlines()[-_LINES_OF_A_LOG:]


def _record_in(folder: Path) -> dict[str, object]:
    """Building empties the folder, so it must be new, empty or one of ours."""
    if not (folder / _RECORD).is_file():
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UsageError(f"{folder}: it holds something that migrate did not build")
        return {}
    try:
        record = json.loads((folder / _RECORD).read_bytes())
    except ValueError:
        return {}
    return record if isinstance(record, dict) and record.get("format-version") == _FORMAT else {}


def _write_record(folder: Path, fields: dict[str, object]) -> None:
    text = json.dumps({"format-version": _FORMAT, **fields}, indent=2)
    (folder / _RECORD).write_text(f"{text}\n", "utf-8")


def _empty(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for entry in folder.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif entry.name != _RECORD:
            entry.unlink()
