"""Import a helper where other files need it too, and write the modules that the edits call for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mlmigrate.rewrite.edits import Code, Edit, Helper, Insert
from mlmigrate.rewrite.helper_modules import source_of, with_definitions
from mlmigrate.rewrite.tidying import position_for
from mlmigrate.source.syntax import Syntax, place_of


class SharedHelper(NamedTuple):
    location: Path
    """That of its module, which holds `present` if it is already there."""
    present: bytes | None
    spelling: str
    """How one file names the module in an import."""
    definitions: Mapping[str, Code]
    """Its own, and those of the helpers that it calls."""


Sharing = Mapping[Helper, SharedHelper]
"""The helpers that one file imports. It defines the others itself."""


def importing(edits: Sequence[Edit], sharing: Sharing, syntax: Syntax) -> list[Edit]:
    """Return the edits with an import in the place where each shared helper would be defined."""
    shared = {helper for edit in edits for helper in edit.code.helpers if helper in sharing}
    if not shared:
        return list(edits)
    rest = [_without(edit, shared) for edit in edits]
    codes = (code for e in rest for code in (e.code, *(own.code for own in e.code.helpers)))
    words = {*syntax.names, *(w for code in codes for w in re.findall(r"\w+", source_of(code)))}
    items = defaultdict(set)
    for helper in shared:
        if helper.name in words:  # else only another helper calls it
            alias = "" if helper.name == helper.usual_name else f" as {helper.name}"
            items[sharing[helper].spelling].add(helper.usual_name + alias)
    lines = [f"from {module} import {', '.join(sorted(items[module]))}" for module in sorted(items)]
    return [*_inserted(lines, position_for(shared, syntax), edits[0].path, syntax), *rest]


def _without(edit: Edit, shared: set[Helper]) -> Edit:
    kept = tuple(helper for helper in edit.code.helpers if helper not in shared)
    return (
        edit if kept == edit.code.helpers else replace(edit, code=replace(edit.code, helpers=kept))
    )


def _inserted(lines: Sequence[str], position: int, path: str, syntax: Syntax) -> Iterator[Edit]:
    body = syntax.module.body
    for line in lines:
        yield Insert(path, place_of(body[max(position - 1, 0)]), Code((line,)), position > 0)


def modules_for(shared: Iterable[SharedHelper]) -> dict[Path, tuple[bytes | None, bytes]]:
    """Return the old and the new bytes of each module that lacks one of these helpers."""
    wanted: dict[tuple[Path, bytes | None], dict[str, Code]] = defaultdict(dict)
    for helper in shared:
        wanted[helper.location, helper.present] |= helper.definitions
    modules = {
        location: (old, with_definitions(old.decode() if old else None, definitions).encode())
        for (location, old), definitions in wanted.items()
    }
    return {location: (old, new) for location, (old, new) in sorted(modules.items()) if new != old}
