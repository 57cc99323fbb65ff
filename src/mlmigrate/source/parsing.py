"""Parse text with today's Python, through the syntax stage if it needs that."""

import ast
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from mlmigrate.errors import SourceError
from mlmigrate.source.text import Lines, Replacement, replace_all

# Enough for a sum of 3,000 terms, and few enough that CPython's C stack holds.
_RECURSION_LIMIT = 10_000


class InvalidSyntax(SourceError):
    def __init__(self, line: int, cause: str, message: str = "") -> None:
        super().__init__(message or f"syntax error at line {line}: {cause}")
        self.line, self.cause = line, cause


@dataclass(frozen=True)
class OldSyntax:
    """What the syntax stage did to a file."""

    original: str
    replacements: tuple[Replacement, ...]
    constructs: tuple[str, ...]

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.original)


@contextmanager
def deep_recursion() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def parse(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def compile_error(text: str, is_cell: bool = False) -> SyntaxError | None:
    """`compile` is stricter than `ast.parse`: it knows repeated keywords and stray returns."""
    try:
        with warnings.catch_warnings(action="ignore"):
            flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if is_cell else 0
            compile(text, "<migrated>", "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        return error
    return None


def parses(text: str) -> bool:
    try:
        parse(text)
    except (SyntaxError, ValueError):
        return False
    return True


def modernised(text: str) -> tuple[str, OldSyntax | None, ast.Module]:
    """Text that parses, what it took to get that, and its tree. Raises InvalidSyntax."""
    try:
        return text, None, parse(text)
    except SyntaxError as error:
        refusal = error
    except ValueError as error:  # a NUL, or half a character
        raise InvalidSyntax(1, str(error)) from None
    from mlmigrate.source.old_syntax import modernise  # fissix is slow to import

    try:
        stage = OldSyntax(text, *modernise(text))
    except SyntaxError as error:
        raise _diagnose(refusal, error) from None
    text = replace_all(text, stage.replacements)
    try:
        return text, stage, parse(text)
    except SyntaxError as rest:
        raise InvalidSyntax(rest.lineno or 1, rest.msg) from None


def _diagnose(as_new: SyntaxError, as_old: SyntaxError) -> InvalidSyntax:
    # The grammar that got further is the one that the file was written in.
    error = as_old if (as_old.lineno or 0) > (as_new.lineno or 0) else as_new
    running, line = "Python {}.{}".format(*sys.version_info), error.lineno or 1
    if error is as_new and _is_newer_syntax(error.text or ""):
        cause = f"uses syntax newer than {running}; run migrate on a newer one"
        return InvalidSyntax(line, f"it {cause}", f"line {line} {cause}")
    return InvalidSyntax(line, f"{error.msg} (read as {running} and as Python 2)")


def _is_newer_syntax(line: str) -> bool:
    """Whether a refused line starts with type parameters or holds a 3.12 f-string or t-string."""
    words = line.replace("[", " [ ").replace("=", " = ").split()
    if words[:1] == ["async"]:
        del words[0]
    if len(words) > 2 and (words[0], words[2]) in {
        ("def", "["),
        ("class", "["),
        ("type", "["),
        ("type", "="),
    }:
        return True
    return any(
        f"{before}t{quote}" in line or _reuses_quote(line, quote)
        for quote in "'\""
        for before in " (="
    )


def _reuses_quote(line: str, quote: str) -> bool:
    head = line.partition(f"f{quote}")[2].partition(quote)[0]
    return head.count("{") > head.count("}") and line.count("{") == line.count("}")
