"""Move requirements in a file's text, keeping its comments and layout."""

import re
from collections.abc import Mapping, Sequence

from packaging.version import Version

from mlmigrate.frozen import frozen
from mlmigrate.pins.pip_section import with_pip_lines
from mlmigrate.source.text import LINE_END, Lines, Replacement, replace_all
from mlmigrate.versions.declared.files import CELL, Kind
from mlmigrate.versions.declared.requirements import Requirement


@frozen
class Move:
    """What becomes of one requirement. What is None stays as it is."""

    name: str | None = None
    release: Version | None = None
    """It is written with the operator and the exactness that the requirement had."""
    specifier: str | None = None
    """It is written as it stands. An empty one frees the package."""
    is_dropped: bool = False
    goes_to_pip: bool = False
    """conda's line goes, and the pip section gets one with the name and the specifier."""

    @property
    def leaves(self) -> bool:
        return self.is_dropped or self.goes_to_pip


KEEP = Move()
"""The requirement loses nothing but conda's build string."""

Key = tuple[str, str, str]


def key_of(found: Requirement) -> Key:
    """It tells requirements apart after other changes have shifted them in the text."""
    return found.for_pip, found.style, found.build


def repinned(
    text: str, kind: Kind, moves: Mapping[Key, Move], added: Sequence[tuple[Key, str]]
) -> str:
    """`added` has new packages, each with the requirement that it goes beside."""
    listed = kind.requirements(text)
    first = {key_of(found): found for found in reversed(listed)}
    changes = [_beside(text, first[key], name, kind) for key, name in added if key in first]
    for found in listed:
        if move := moves.get(key_of(found)):
            changes += [] if move.leaves else _replacements(text, found, move)
    text = replace_all(text, sorted(changes))
    # Lines go afterwards, as a new one may stand beside one of them.
    if lines := {m.name or "": f"{m.name}{m.specifier}" for m in moves.values() if m.goes_to_pip}:
        text = with_pip_lines(text, lines)
    leaving = {key for key, move in moves.items() if move.leaves}
    gone = [found for found in kind.requirements(text) if key_of(found) in leaving]
    return replace_all(text, [_removal(text, found) for found in gone])


def _replacements(text: str, found: Requirement, move: Move) -> list[Replacement]:
    if found.style == "url":
        spec = f"=={move.release}" if move.release else move.specifier or ""
        return [Replacement(*found.whole, f"{move.name or found.name}{found.extras}{spec}")]
    changes = [Replacement(*found.name_at, move.name)] if move.name else []
    written = text[found.spec_at.start : found.spec_at.end].removesuffix(found.build)
    if move.release:
        respell = _for_conda if found.style == "conda" else _respelled
        changes.append(Replacement(*found.spec_at, respell(written, move.release)))
    elif move.specifier is not None:
        changes.append(with_specifier(text, found, move.specifier))
    elif found.build:
        changes.append(Replacement(*found.spec_at, written))
    return changes


def with_specifier(text: str, found: Requirement, specifier: str) -> Replacement:
    start, end = found.spec_at
    if found.style == "table":
        return Replacement(start, end, specifier or "*")
    if not specifier and text[:start].rstrip().endswith("("):
        return Replacement(text.rindex("(", 0, start), text.find(")", end) + 1 or end, "")
    return Replacement(start if specifier else len(text[:start].rstrip(" \t")), end, specifier)


def _respelled(spec: str, release: Version) -> str:
    """With the same operator, and as exact as it was."""
    minor = f"{release.major}.{release.minor}"
    first = spec.partition("|")[0].strip()
    if re.search(r"[,<]|\d\s+\S", first) or first.startswith((">", "!")):
        return f">={minor}"
    operator = re.split(r"v?\d", first)[0]
    if first.endswith(("*", ".x")):
        return f"{operator.replace('~=', '==')}{minor}.*"
    is_exact = first.count(".") > 1 or operator.strip() == "=="
    return f"{operator}{release if is_exact else minor}"


def _for_conda(spec: str, release: Version) -> str:
    """Any patch will do, which `==2.4` and a bare `2.4` do not say."""
    minor = Version(f"{release.major}.{release.minor}")
    respelled = _respelled(spec, minor)
    if respelled[0].isdigit():
        return f"{minor}.*"
    return respelled.replace("==", "=")


def _removal(text: str, found: Requirement) -> Replacement:
    """It takes its quotes and comma along, and its line if nothing but a comment is left."""
    lines, (start, end) = Lines(text), found.whole
    line_start, line_end = lines.start_of_line(start), lines.end_of_line(end)
    before, after = text[line_start:start], text[end:line_end]
    is_first = re.fullmatch(r"""[\s-]*['"]?([\w/.-]+::)?""", before)
    if is_first and re.fullmatch(r"""['"]?,?\s*(#.*)?""", after):
        ending = LINE_END.match(text, line_end)
        return Replacement(line_start, ending.end() if ending else line_end, "")
    closing = re.match(r"""['"]\s*,?\s*""", after)
    if closing and before.endswith(after[0]):
        return Replacement(start - 1, end + closing.end(), "")
    return Replacement(start, end, "")


def _beside(text: str, found: Requirement, name: str, kind: Kind) -> Replacement:
    """A new requirement, written as the one that it follows is."""
    lines, (start, end) = Lines(text), found.whole
    head, line_end = (
        text[lines.start_of_line(start) : start].lstrip("\ufeff"),
        lines.end_of_line(end),
    )
    quote = head[-1:] if head.endswith(("'", '"')) else ""
    if kind is CELL:
        return Replacement(end + len(quote), end + len(quote), f" {name}")
    if found.style == "table":
        return Replacement(line_end, line_end, f'{lines.newline_at(end)}{name} = "*"')
    if not quote or head.lstrip().startswith("-"):
        lead = re.match(r"\s*(- *)?", head)
        indent = (lead[0] if lead else "") or ("    " if head else "")
        return Replacement(line_end, line_end, lines.newline_at(end) + indent + name)
    is_alone = not head[:-1].strip()
    separator = "," + (lines.newline_at(end) + head[:-1] if is_alone else " ")
    return Replacement(start - 1, start - 1, quote + name + quote + separator)
