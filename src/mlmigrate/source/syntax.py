"""A parsed text, with what `ast` leaves out: parents, spans, punctuation and comments."""

import ast
import io
import tokenize
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from mlmigrate.source.parsing import Parsed, parse
from mlmigrate.source.text import LINE_END, Lines, Replacement, Span, replace_all

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_NUMBER_BITS = 24  # in a place, for each line and column
_Node = TypeVar("_Node", bound=ast.AST)


def _child_fields(kind: type[ast.AST]) -> tuple[str, ...]:
    plain = {"ctx", "op", "ops", "id", "attr", "arg", "asname", "module", "level", "rest"}
    plain |= {"type_comment", "type_ignores", "is_async", "conversion", "simple", "kwd_attrs"}
    plain |= {"name"} if kind.__name__ != "TypeAlias" else set()
    is_leaf = kind in (ast.Constant, ast.MatchSingleton, ast.Global, ast.Nonlocal)
    return () if is_leaf else tuple(f for f in kind._fields if f not in {*plain, "str"})


CHILD_FIELDS = {
    kind: _child_fields(kind)
    for kind in vars(ast).values()
    if isinstance(kind, type) and issubclass(kind, ast.AST)
}
"""These fields hold nodes, but not operators. Walking by them is far faster than `ast.walk`."""


def walk(top: ast.AST) -> Iterator[ast.AST]:
    """Yield the nodes level by level, as `ast.walk` does."""
    nodes = [top]
    for node in nodes:
        if node is not None:
            yield node
            for field in CHILD_FIELDS[type(node)]:
                value = getattr(node, field)
                nodes += value if type(value) is list else (value,)


def place_of(node: Any) -> int:
    """Return a key for a node that survives parsing the file again.

    It packs the start, the end and whether the node is a statement, and so sorts by position.
    """
    start = node.lineno << _NUMBER_BITS | node.col_offset
    end = node.end_lineno << _NUMBER_BITS | node.end_col_offset
    span = start << 2 * _NUMBER_BITS | end
    return int(span << 1 | isinstance(node, ast.stmt))


def line_of(place: int) -> int:
    return place >> (3 * _NUMBER_BITS + 1)


def header_lines(statement: Any) -> range:
    """Return all the lines of a simple statement, and those above the body of a compound one."""
    inner = getattr(statement, "body", [])
    last = max(statement.lineno, inner[0].lineno - 1) if inner else statement.end_lineno
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return range(first, last + 1)


class Syntax:
    def __init__(self, text: str, parsed: Parsed | None = None) -> None:
        self.text = text
        self.lines = Lines(text)
        self.module, self._newer_strings = parsed or parse(text)
        self.parents: dict[ast.AST, ast.AST] = {}
        """The keys are in source order, as far as `ast` keeps it."""
        self._by_place: dict[int, ast.AST] = {}
        self._by_class: dict[type, list[Any]] = defaultdict(list)
        self.depth = self._adopt(self.module)
        """The number of levels below the module."""

    def _adopt(self, parent: ast.AST) -> int:
        parents, by_class, below = self.parents, self._by_class, 0
        for field in CHILD_FIELDS[type(parent)]:
            value = getattr(parent, field)
            for child in value if type(value) is list else (value,):
                if child is not None:
                    kind = type(child)
                    parents[child] = parent
                    by_class[kind].append(child)
                    if CHILD_FIELDS[kind] and (depth := self._adopt(child)) > below:
                        below = depth
        return below + 1

    @cached_property
    def _by_line(self) -> dict[int, list[ast.AST]]:
        found = defaultdict(list)
        for node in self.parents:
            found[getattr(node, "lineno", 0)].append(node)
        return found

    def at(self, place: int) -> Any:
        # Before Python 3.12 the pieces of an f-string all claim its whole span; it comes first.
        if place not in self._by_place:
            self._by_place |= {place_of(n): n for n in reversed(self._by_line[line_of(place)])}
        return self._by_place[place]

    def of_class(self, kind: type[_Node]) -> Sequence[_Node]:
        """Return the nodes of exactly this class, in source order."""
        return self._by_class.get(kind, ())

    @cached_property
    def names(self) -> dict[str, list[ast.Name]]:
        found: dict[str, list[ast.Name]] = {}
        for node in self.of_class(ast.Name):
            found.setdefault(node.id, []).append(node)
        return found

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            yield (node := self.parents[node])

    def statement_of(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parents[node]
        return node

    def block_of(self, statement: ast.stmt) -> list[ast.stmt]:
        parent = self.parents[statement]
        blocks = (getattr(parent, name, []) for name in ("body", "orelse", "finalbody"))
        return next(block for block in blocks if statement in block)

    def exits_before(self, statement: ast.stmt) -> Iterator[ast.If]:
        """Yield each earlier `if` of its block whose body leaves that block."""
        for sibling in self._exits.get(self.parents[statement], ()):
            is_earlier = place_of(sibling) < place_of(statement)
            if is_earlier and sibling in self.block_of(statement):
                yield sibling

    @cached_property
    def _exits(self) -> dict[ast.AST, list[ast.If]]:
        found = defaultdict(list)
        for branch in self.of_class(ast.If):
            # Not `raise`: a check that refuses to run leaves the code after it in need of porting.
            if isinstance(branch.body[-1], ast.Return | ast.Continue | ast.Break):
                found[self.parents[branch]].append(branch)
        return found

    def span(self, node: Any) -> Span:
        return Span(
            self.lines.byte_offset(node.lineno, node.col_offset),
            self.lines.byte_offset(node.end_lineno, node.end_col_offset),
        )

    def source(self, node: ast.AST) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def is_elif(self, statement: ast.AST) -> bool:
        if not isinstance(statement, ast.If):
            return False
        return self.text.startswith("elif", self.span(statement).start)

    def punctuation(self, start: int, end: int) -> Iterator[tuple[int, str]]:
        """Yield the brackets, commas and so on between two nodes, where no string can be."""
        while start < end:
            character = self.text[start]
            if character == "#":
                start = self.lines.end_of_line(start)
            elif not character.isspace() and character != "\\":
                yield start, character
            start += 1

    def comments(self, span: Span) -> list[Span]:
        fragment = self._tokenizable[span.start : span.end]
        if "#" not in fragment:
            return []
        return [
            Span(span.start + start, span.start + end)
            for kind, (start, end) in tokens(fragment)
            if kind == tokenize.COMMENT
        ]

    @cached_property
    def _tokenizable(self) -> str:
        """The text has a plain name in place of each string that the tokenizer would misread."""
        names = (Replacement(start, end, "_" * (end - start)) for start, end in self._newer_strings)
        return replace_all(self.text, names)

    @cached_property
    def indent_unit(self) -> str:
        for statement in self.module.body:
            body = getattr(statement, "body", None)
            if body and (indent := self.lines.indent_at(self.span(body[0]).start)):
                return indent
        return "    "

    @cached_property
    def quote(self) -> str:
        strings = (n for n in self.of_class(ast.Constant) if isinstance(n.value, str))
        endings = [self.source(string)[-3:] for string in strings]
        quotes = [ending[-1:] for ending in endings if ending not in ('"""', "'''")]
        return '"' if quotes.count('"') > quotes.count("'") else "'"


def tokens(fragment: str) -> Iterator[tuple[int, Span]]:
    """Yield the tokens of any run of whole expressions or statements, whatever its indentation."""
    text = f"({fragment}\n)"
    lines = Lines(text)
    plain = LINE_END.sub("\n", text)
    try:
        for token in tokenize.generate_tokens(io.StringIO(plain).readline):
            yield token.type, Span(lines.offset(*token.start) - 1, lines.offset(*token.end) - 1)
    except tokenize.TokenError as error:  # as at a string that is too new for this tokenizer
        raise SyntaxError(error.args[0]) from None
