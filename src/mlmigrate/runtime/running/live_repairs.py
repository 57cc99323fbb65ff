"""Work out a repair from the installed library itself, for which no pack is needed."""

import ast
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mlmigrate.explain.places import is_standard
from mlmigrate.matching.repairs import CallRepair, MovedNames, RenamedMember, Repair
from mlmigrate.runtime import processes
from mlmigrate.runtime.running.crashes import Crash
from mlmigrate.runtime.running.kinship import is_mistyped, new_keyword, new_member, was_split
from mlmigrate.runtime.running.probing import SOURCE
from mlmigrate.runtime.running.traces import Record
from mlmigrate.tracebacks.failures import Form

_SEARCH_SECONDS = 120
_ONLY_TALK = {"verbose", "verbosity", "silent", "quiet", "disp", "print_summary", "log_level"}
_ONLY_PROGRESS = {"progress", "progress_bar", "show_progress", "show_progress_bar"}
_ONLY_SPEED = {"n_jobs", "workers", "num_workers", "use_multiprocessing", "max_queue_size"}
_IDLE = _ONLY_TALK | _ONLY_PROGRESS | _ONLY_SPEED
_BY_POSITION = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
_BY_NAME = ("POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY")
_PLAIN_KINDS = {"int": "number", "float": "number", "bool": "number", "str": "text"}


def call_repair(crash: Crash) -> Repair | None:
    """There is one only if it accounts for every argument that does not fit."""
    call = crash.call
    if not (call and crash.page) or call["is_own"]:
        return None
    end = crash.page.end(*call["callee_end"])
    positions = _named_positions(call)
    if end is None or positions is None:
        return None
    is_open = bool(_names(call, ["VAR_KEYWORD"]))
    suspects = call["named_in_error"] if is_open else call["keywords"]
    refused = [name for name in suspects if name not in _names(call, _BY_NAME)]
    renamed = _new_keywords(call, refused)
    gone = [name for name in refused if name not in renamed]
    if not (positions or refused):
        return None
    names = ", ".join(parameter["name"] for parameter in call["parameters"])
    return CallRepair(
        crash.page.document.path,
        end,
        f"seen at run time: `{call['name']}` takes `{names}`",
        positions,
        tuple(renamed.items()),
        tuple(name for name in gone if name in _IDLE),
        tuple(name for name in gone if name not in _IDLE),
    )


def _names(call: Record, kinds: Sequence[str]) -> list[str]:
    return [parameter["name"] for parameter in call["parameters"] if parameter["kind"] in kinds]


def _named_positions(call: Record) -> tuple[tuple[int, str], ...] | None:
    """Pair the surplus arguments with the keyword-only parameters, unless a type says otherwise."""
    room = len(_names(call, _BY_POSITION))
    surplus = [] if _names(call, ["VAR_POSITIONAL"]) else call["positional"][room:]
    heirs = [parameter for parameter in call["parameters"] if parameter["kind"] == "KEYWORD_ONLY"]
    if len(surplus) > len(heirs):
        return None
    for given, heir in zip(surplus, heirs, strict=False):
        if not _fits(given, heir) or heir["name"] in call["keywords"]:
            return None
    return tuple((room + n, heir["name"]) for n, heir in enumerate(heirs[: len(surplus)]))


def _new_keywords(call: Record, refused: Sequence[str]) -> dict[str, str]:
    passed = {*call["keywords"], *_names(call, _BY_POSITION)[: len(call["positional"])]}
    free = [p for p in call["parameters"] if p["kind"] in _BY_NAME and p["name"] not in passed]
    renamed: dict[str, str] = {}
    for old in refused:
        given = call["keywords"][old]
        fitting = [p["name"] for p in free if _fits(given, p) and p["name"] not in renamed.values()]
        if not was_split(old, [p["name"] for p in free]) and (new := new_keyword(old, fitting)):
            renamed[old] = new
    left = [old for old in refused if old not in renamed and old not in _IDLE]
    needed = [p["name"] for p in free if p["is_needed"] and p["name"] not in renamed.values()]
    if len(left) == len(needed) == 1 and not is_mistyped(left[0], needed[0]):
        renamed[left[0]] = needed[0]
    return renamed


def _fits(given: str | None, parameter: Record) -> bool:
    """A number does not suit a parameter whose default is text, nor the other way round."""
    kinds = {_PLAIN_KINDS.get(given or ""), _PLAIN_KINDS.get(parameter["default"])}
    return len(kinds - {None}) <= 1


def renamed_member(crash: Crash) -> Repair | None:
    member = crash.member
    if not (member and crash.page):
        return None
    end, new = crash.page.end(*member["end"]), new_member(member["name"], member["names"])
    if end is None or new is None:
        return None
    evidence = f"seen at run time: `{member['owner']}` has `{new}`, and no `{member['name']}`"
    return RenamedMember(crash.page.document.path, end, evidence, member["name"], new)


def moved_names(crash: Crash, folder: Path, is_known_as_removed: bool) -> Repair | None:
    """A name has moved if its package has one public thing so called, or has made it private.

    A pack that lists it as removed would know of a public place, so that is something else.
    """
    lost = _lost_names(crash)
    if not (lost and crash.python and _is_raised_by_project(crash)):
        return None
    search = [crash.python, str(SOURCE / "namesakes.py"), *lost]
    finished = processes.run(search, folder, _SEARCH_SECONDS)
    moves = {}
    with suppress(ValueError):  # the package is the project's own, or cannot be imported
        for old, found in json.loads(finished.output).items():
            is_moved = len(found["public"]) == 1 and not is_known_as_removed
            new = found["unbundled"] or (found["public"][0] if is_moved else found["private"])
            if new and new != old:
                moves[old] = new
    return MovedNames(tuple(moves.items())) if len(moves) == len(lost) else None


def _lost_names(crash: Crash) -> list[str]:
    missing = crash.failure.missing
    if not (missing and crash.place):
        return []
    if missing.form is Form.MEMBER and missing.owner:
        return [f"{missing.owner}.{missing.name}"]
    if missing.form is not Form.MODULE or "." not in missing.name:
        return []
    source = crash.page.source(crash.place) if crash.page else ""
    with suppress(SyntaxError):  # the statement goes on in further lines
        match ast.parse(source).body:
            case [ast.ImportFrom(str(module), aliases)] if aliases[0].name != "*":
                if f"{module}.".startswith(f"{missing.name}."):
                    return [f"{module}.{alias.name}" for alias in aliases]
    return [missing.name]


def _is_raised_by_project(crash: Crash) -> bool:
    """A module's `__getattr__` raises for its caller."""
    frames = [frame for frame in crash.failure.frames if not is_standard(frame)]
    last = frames[-2:] if "AttributeError" in crash.kinds else frames[-1:]
    return any(crash.place and frame.path == crash.place.path for frame in last)
