"""Import a helper where other files need it too, and write the modules that the edits call for."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mlmigrate.rewrite.edits import Code, Edit, Helper, Insert, NewImport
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
    levels_up: int = 0
    """If the file has to put the module's folder on the path, it lies this far above its own."""


Sharing = Mapping[Helper, SharedHelper]
"""The helpers that one file imports. It defines the others itself."""


def importing(edits: Sequence[Edit], sharing: Sharing, syntax: Syntax) -> list[Edit]:
    """Return the edits with an import in the place where each shared helper would be defined."""
    shared = {helper for edit in edits for helper in edit.code.helpers if helper in sharing}
    if not shared:
        return list(edits)
    rest = [_without(edit, shared) for edit in edits]
    left = (code for e in rest for code in (e.code, *(own.code for own in e.code.helpers)))
    words = {*syntax.names, *(w for code in left for w in re.findall(r"\w+", source_of(code)))}
    items = defaultdict(set)
    for helper in shared:
        if helper.name in words:  # else only another helper calls it
            alias = "" if helper.name == helper.usual_name else f" as {helper.name}"
            items[sharing[helper].spelling].add(helper.usual_name + alias)
    lines = [f"from {module} import {', '.join(sorted(items[module]))}" for module in sorted(items)]
    position, codes = position_for(shared, syntax), [Code((line,)) for line in lines]
    if levels := max((sharing[h].levels_up for h in shared if h.name in words), default=0):
        codes.insert(0, _path_extension(levels, syntax.module.body[:position]))
    return [*_inserted(codes, position, edits[0].path, syntax), *rest]


def _path_extension(levels: int, above: Sequence[ast.stmt]) -> Code:
    """It goes by `__file__`, so that the script still runs from any folder."""
    aliases = (a for line in above if isinstance(line, ast.Import) for a in line.names)
    missing = {"os", "sys"} - {alias.name for alias in aliases if not alias.asname}
    folder = "/".join([".."] * levels)
    return Code(
        (f"sys.path.append(os.path.join(os.path.dirname(__file__), '{folder}'))",),
        imports=tuple(NewImport(name, None, None, None) for name in sorted(missing)),
    )


def _without(edit: Edit, shared: set[Helper]) -> Edit:
    kept = tuple(helper for helper in edit.code.helpers if helper not in shared)
    return (
        edit if kept == edit.code.helpers else replace(edit, code=replace(edit.code, helpers=kept))
    )


def _inserted(lines: Sequence[Code], position: int, path: str, syntax: Syntax) -> Iterator[Edit]:
    body = syntax.module.body
    for line in lines:
        yield Insert(path, place_of(body[max(position - 1, 0)]), line, position > 0)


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
