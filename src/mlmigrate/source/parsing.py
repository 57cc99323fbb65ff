"""Parse text with `ast`, helped by fissix for older syntax and by LibCST for newer."""

import ast
import gc
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from mlmigrate.errors import SourceError
from mlmigrate.frozen import frozen
from mlmigrate.source.text import Lines, Replacement, Span, replace_all

DEEPEST = 2000  # levels of the tree, such as the terms of a sum
_RECURSION_LIMIT = 10_000  # enough for those, and few enough that CPython's C stack holds
# In Python 2 this would bind the name `KeyError`. Since 3.14 it catches both classes.
_LISTS_EXCEPTIONS = re.compile(
    r"^[ \t]*except [\w.]+, *[\w.]+(?:Error|Exception|Exit|Interrupt|Iteration|Warning) *:", re.M
)


class InvalidSyntax(SourceError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"syntax error at line {line}: {cause}")
        self.line, self.cause = line, cause


@frozen
class OldSyntax:
    """This records what the syntax stage did to a file."""

    original: str
    replacements: tuple[Replacement, ...]
    constructs: tuple[str, ...]

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.original)


@contextmanager
def heavy_work() -> Iterator[None]:
    """Allow deep recursion, and keep the cycle collector from scanning what only grows."""
    limit, was_collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if was_collecting:
            gc.enable()


class Parsed(NamedTuple):
    module: ast.Module
    newer_strings: Sequence[Span] = ()
    """The running Python's tokenizer would misread these."""


class Readable(NamedTuple):
    """A text that `parse` accepts, and what it took to get that."""

    text: str
    module: ast.Module
    old_syntax: OldSyntax | None = None
    has_newer_syntax: bool = False


def parse(text: str) -> Parsed:
    """Parse Python 3, also of a release that is newer than the running one."""
    try:
        return Parsed(_parse_natively(text))
    except SyntaxError:
        if newer := _parse_newer(text):
            return newer
        raise


def _parse_natively(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def _parse_newer(text: str) -> Parsed | None:
    from mlmigrate.source.newer_syntax.lowering import lowered  # LibCST is slow to import

    with warnings.catch_warnings(action="ignore"):
        found = lowered(text)
    return Parsed(*found) if found else None


def compile_error(
    text: str, is_cell: bool = False, may_be_newer: bool = False
) -> SyntaxError | None:
    """`compile` is stricter than `ast.parse`: it knows repeated keywords and stray returns.

    Only a file that already had newer syntax `may_be_newer`, so no edit can bring it in.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if is_cell else 0
            code = parse(text).module if may_be_newer else text
            compile(code, "<migrated>", "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        return error
    return None


def parses(text: str) -> bool:
    """Tell whether the running Python's own parser accepts the text."""
    try:
        _parse_natively(text)
    except (SyntaxError, ValueError):
        return False
    return True


def readable(text: str) -> Readable:
    """Read a text as the running Python, as an older one or as a newer one.

    It raises InvalidSyntax if the text is none of them.
    """
    try:
        return Readable(text, _parse_natively(text))
    except SyntaxError as error:
        refusal = error
    except ValueError as error:  # a NUL, or half a character
        raise InvalidSyntax(1, str(error)) from None
    if _LISTS_EXCEPTIONS.search(text) and (newer := _as_newer(text)):
        return newer
    try:
        return _as_older(text, refusal)
    except InvalidSyntax:
        if newer := _as_newer(text):
            return newer
        raise


def is_older(text: str) -> bool:
    """Tell whether the text is Python 2, given that the running Python refuses it."""
    try:
        _as_older(text, SyntaxError())
    except InvalidSyntax:
        return False
    return True


def _as_newer(text: str) -> Readable | None:
    try:
        parsed = _parse_newer(text)
    except SyntaxError:
        return None
    return Readable(text, parsed.module, has_newer_syntax=True) if parsed else None


def _as_older(text: str, refusal: SyntaxError) -> Readable:
    from mlmigrate.source.old_syntax import modernise  # fissix is slow to import

    try:
        stage = OldSyntax(text, *modernise(text))
    except SyntaxError as as_old:
        # The grammar that got further is the one that the file was written in.
        error = as_old if (as_old.lineno or 0) > (refusal.lineno or 0) else refusal
        running = "Python {}.{}".format(*sys.version_info)
        cause = f"{error.msg} (read as {running} and as Python 2)"
        raise InvalidSyntax(error.lineno or 1, cause) from None
    text = replace_all(text, stage.replacements)
    try:
        return Readable(text, _parse_natively(text), stage)
    except SyntaxError as rest:
        raise InvalidSyntax(rest.lineno or 1, rest.msg) from None
