"""One source file: its bytes, and text that today's Python can parse."""

from __future__ import annotations

import ast
import codecs
import io
import tokenize
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mlmigrate.errors import SourceError
from mlmigrate.frozen import frozen
from mlmigrate.source.parsing import OldSyntax, compile_error, parse, readable
from mlmigrate.source.paths import is_notebook
from mlmigrate.source.text import Lines, Position, offset_before

if TYPE_CHECKING:  # most projects have no notebook, and need not load the code for one
    from mlmigrate.source.notebooks.program import Notebook

_LARGEST_CODE = 10_000_000
_LARGEST_NOTEBOOK = 500_000_000


@frozen
class Document:
    path: str
    """The user sees this path. It is relative to the working directory, with forward slashes."""
    location: Path
    data: bytes
    encoding: str
    text: str
    """This is the text after the syntax stage. Every span refers to this."""
    old_syntax: OldSyntax | None = None
    refusals: tuple[tuple[Position, str], ...] = ()
    """These say where and why it does not compile, or a notebook's cell does not parse."""
    notebook: Notebook | None = None
    is_code: bool = True
    """It is False for a file of requirements."""
    has_newer_syntax: bool = False
    """The running Python cannot parse the text without LibCST's help."""

    def encode(self, text: str) -> bytes:
        """Return the file for an edited text.

        It raises SyntaxError if the edits stop it from compiling.
        """
        if not self.is_code:
            return text.encode(self.encoding)
        if self.notebook:
            return self.notebook.with_text(text).encode(self.encoding)
        error = compile_error(text, may_be_newer=self.has_newer_syntax)
        if error and error.msg not in (cause for _, cause in self.refusals):
            raise error
        try:
            data = text.encode(self.encoding)
        except UnicodeError:
            raise SourceError(f"the result is not {self.encoding} text") from None
        if encoding_of(data) != self.encoding:
            raise SourceError("a comment would move up and become the file's coding line")
        return data

    def pages(self, data: bytes) -> dict[int | None, str]:
        """Return what a person reads of a state of this file: its text, or its cells by number."""
        text = data.decode(self.encoding)
        if not self.notebook:
            return {None: text}
        from mlmigrate.source.notebooks.cells import python_cells

        return {cell.number: cell.source for cell in python_cells(text)}

    def with_page(self, data: bytes, cell: int | None, text: str) -> bytes:
        """Return some state of this file, with one of its pages replaced.

        It raises as `encode` does.
        """
        if not self.notebook:
            return self.encode(text)
        from mlmigrate.source.notebooks.program import with_cell

        return with_cell(data.decode(self.encoding), cell, text).encode(self.encoding)

    def line_in_file(self, line: int, cell: int | None) -> int:
        """Return the line on disk, which for a notebook is the line of the JSON."""
        return self.notebook.json_line(line, cell) if self.notebook else line

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    def original_position(self, offset: int) -> Position:
        """Return the position in the file on disk of an offset into `text`."""
        if self.old_syntax:
            return self.position_before_stage(offset_before(offset, self.old_syntax.replacements))
        return self.notebook.position(offset) if self.notebook else self.lines.place(offset)

    def position_before_stage(self, offset: int) -> Position:
        assert self.old_syntax
        if self.notebook:
            return self.notebook.position(offset)
        return self.old_syntax.lines.place(offset)


def read_bytes(location: Path) -> bytes:
    try:
        limit = _LARGEST_NOTEBOOK if is_notebook(location) else _LARGEST_CODE
        _check_size(location.stat().st_size, limit)
        return location.read_bytes()
    except OSError as error:
        raise SourceError(f"cannot be read: {error.strerror}") from None


def read_data_file(location: Path) -> str:
    """Return the file's text, which is empty unless it is a regular file of UTF-8."""
    try:
        is_fit = location.is_file() and location.stat().st_size < _LARGEST_NOTEBOOK
        return location.read_text("utf-8") if is_fit else ""
    except (OSError, ValueError):
        return ""


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise SourceError(
            f"is too large: {size / 1e6:.0f} MB, where the limit is {limit / 1e6:.0f}"
        )


def read(
    path: str, location: Path, data: bytes, is_known_to_compile: bool = False
) -> tuple[Document, ast.Module]:
    if is_notebook(location):
        return _read_notebook(path, location, data)
    _check_size(len(data), _LARGEST_CODE)
    encoding, text = _decode(data)
    text, tree, old_syntax, is_newer = readable(text)
    document = Document(path, location, data, encoding, text, old_syntax, has_newer_syntax=is_newer)
    if not is_known_to_compile and (failure := compile_error(text, may_be_newer=is_newer)):
        position = document.original_position(document.lines.offset(failure.lineno or 1))
        document = replace(document, refusals=((position, failure.msg),))
    return document, tree


def _read_notebook(path: str, location: Path, data: bytes) -> tuple[Document, ast.Module]:
    from mlmigrate.source.notebooks.program import read_notebook

    encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
    try:
        notebook = read_notebook(data.decode(encoding))
    except UnicodeDecodeError as error:
        raise SourceError(f"is not UTF-8, as a notebook must be: byte {error.start}") from None
    text, refusals = notebook.text, tuple(notebook.refusals)
    document = Document(
        path, location, data, encoding, text, notebook.old_syntax, refusals, notebook
    )
    return document, parse(text).module


def encoding_of(data: bytes) -> str:
    return tokenize.detect_encoding(io.BytesIO(data).readline)[0]


def _decode(data: bytes) -> tuple[str, str]:
    if b"\0" in data:
        raise SourceError("holds NUL bytes: it is binary or UTF-16, not Python source")
    try:
        encoding = encoding_of(data)
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SourceError(
            f"line {line} is not valid {error.encoding}; name its encoding in a coding line"
        ) from None
    except (SyntaxError, LookupError, UnicodeError) as error:
        raise SourceError(f"cannot be decoded: {error}") from None
    if text.encode(encoding) != data:
        raise SourceError(f"would not keep its bytes when written back as {encoding}")
    return encoding, text
