"""A notebook's Python cells, joined into one text so that values flow from cell to cell."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field

from mlmigrate.errors import SourceError
from mlmigrate.source.notebooks import magics
from mlmigrate.source.notebooks.cells import Cell, python_cells, with_sources
from mlmigrate.source.parsing import InvalidSyntax, OldSyntax, compile_error, parses, readable
from mlmigrate.source.text import Lines, Position, Replacement, offset_before, replace_all

_BORDER = f"{magics.MARK}cell\n"
_INDENTED = "if True:"  # IPython runs a cell that is indented as a whole


@dataclass(frozen=True)
class _Part:
    cell: Cell
    start: int
    """This is the offset of its source in the joined text before the syntax stage."""
    hidden: list[Replacement]
    magics: list[magics.Magic]
    text: str
    """This is the text after the syntax stage, with the border above it."""


@dataclass
class Notebook:
    json: str
    cells: list[Cell]
    python: str | None
    """The minor release that last ran it, or `3` if only its kernel is named."""
    parts: list[_Part] = field(default_factory=list)
    old_syntax: OldSyntax | None = None
    refusals: list[tuple[Position, str]] = field(default_factory=list)
    """The cells that do not parse, which are left out."""
    unread_words: set[str] = field(default_factory=set)
    """The names in those cells and in magics, which may need an import that looks unused."""

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)

    def position(self, offset: int) -> Position:
        """Return the position of an offset in the joined text before the syntax stage."""
        part = self.parts[max(bisect_right(self.parts, offset, key=lambda p: p.start) - 1, 0)]
        inside = offset_before(max(offset - part.start, 0), part.hidden)
        return Lines(part.cell.source).place(inside)._replace(cell=part.cell.number)

    def json_line(self, line: int, number: int | None) -> int:
        (cell,) = (cell for cell in self.cells if cell.number == number)
        string = cell.strings[min(line, len(cell.strings)) - 1]
        return self.json.count("\n", 0, string.start) + 1

    def with_text(self, text: str) -> str:
        """Return the JSON for an edited text.

        It raises SourceError if that no longer falls into cells.
        """
        above, *pieces = re.split(rf"(?m)^(?=(?:{_INDENTED})?{_BORDER})", text)
        if len(pieces) != len(self.parts) or text.count(_BORDER) != len(self.parts):
            raise SourceError("the edit would reach across cells")
        sources = {}
        for part, piece in zip(self.parts, pieces, strict=True):
            code, above = above + piece.partition("\n")[2], ""
            if code != part.text.partition("\n")[2]:
                _check_edit(part.text, piece)
            source = magics.restore(code, part.magics).removesuffix(_line_end(part.cell.source))
            sources[part.cell] = _trimmed_like(source, part.cell.source)
        return with_sources(self.json, sources)


def _check_edit(old: str, new: str) -> None:
    """Raise SyntaxError if a cell no longer compiles, unless it failed in the same way before."""
    is_newer = not parses(old)
    if error := compile_error(new, is_cell=True, may_be_newer=is_newer):
        earlier = compile_error(old, is_cell=True, may_be_newer=is_newer)
        if earlier is None or earlier.msg != error.msg:
            raise error


def read_notebook(json: str) -> Notebook:
    notebook, original = Notebook(json, python_cells(json), _python_release(json)), ""
    replacements: list[Replacement] = []
    constructs: list[str] = []
    for cell in notebook.cells:
        if not cell.source.strip() or magics.is_foreign(cell.source):
            continue
        hidden, found = magics.hide(cell.source)
        border, code = _as_python(cell.source, hidden)
        try:
            text, _, stage, _ = readable(border + code)
        except InvalidSyntax as error:
            notebook.refusals.append(
                (Position(max(error.line - 1, 1), 1, cell.number), error.cause)
            )
            notebook.unread_words.update(re.findall(r"\w+", cell.source))
            continue
        notebook.unread_words.update(
            word for m in found for word in re.findall(r"[{$](\w+)", m.text)
        )
        notebook.parts.append(_Part(cell, len(original) + len(border), hidden, found, text))
        if stage:
            shift = len(original)
            replacements += [
                Replacement(a + shift, b + shift, new) for a, b, new in stage.replacements
            ]
            constructs += stage.constructs
        original += border + code
    if replacements:
        notebook.old_syntax = OldSyntax(
            original, tuple(replacements), tuple(dict.fromkeys(constructs))
        )
    return notebook


def _python_release(json: str) -> str | None:
    """Colab names only the kernel, which gives `3` alone."""
    found = re.search(r'(?s)"language_info": *\{.{0,600}?"version": *"([23]\.\d+)', json)
    found = found or re.search(r'"kernelspec": *\{[^}]*"name": *"python(3)"', json)
    return found[1] if found else None


def with_cell(json: str, number: int | None, source: str) -> str:
    """Return the JSON with one cell's source replaced.

    It raises SyntaxError if that does not compile.
    """
    border, code = _as_python(source, magics.hide(source)[0])
    if error := compile_error(border + code, is_cell=True, may_be_newer=True):
        error.lineno = (error.lineno or 2) - 1
        raise error
    return with_sources(
        json, {cell: source for cell in python_cells(json) if cell.number == number}
    )


def _as_python(source: str, hidden: list[Replacement]) -> tuple[str, str]:
    """Return a cell's border, and its code."""
    code = replace_all(source, hidden) + _line_end(source)
    lines = (line for line in code.splitlines() if line.partition("#")[0].strip())
    is_indented = next(lines, "").startswith((" ", "\t"))
    return (_INDENTED + _BORDER if is_indented else _BORDER), code


def _line_end(source: str) -> str:
    return Lines(source).newline_at(0)


def _trimmed_like(new: str, old: str) -> str:
    """Blank lines that parted two statements are of no use at the edge of a cell."""
    if new.strip() == old.strip():
        return old
    head, tail = re.match(r"\s*\n|", old), old[len(old.rstrip()) :]
    kept = re.sub(r"\A\s*\n", "", new).rstrip()
    return (head[0] if head else "") + kept + tail if kept else ""
