"""What the chosen edits entail: helpers, rescued comments, and statements left idle."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from mlmigrate.rewrite.edits import (
    NOTHING,
    Code,
    Delete,
    Edit,
    Helper,
    Insert,
    Replace,
)
from mlmigrate.rewrite.imports import is_header
from mlmigrate.rewrite.splicing import Splicer
from mlmigrate.source.parsing import parses
from mlmigrate.source.syntax import Syntax, place_of
from mlmigrate.source.text import Span


def rescued_comments(edits: Sequence[Edit], syntax: Syntax) -> Iterator[Edit]:
    """Comments inside replaced text move above their statement."""
    deleted = {edit.place for edit in edits if isinstance(edit, Delete)}  # these keep their own
    holes = [part.span for edit in edits for part in edit.code.parts if not isinstance(part, str)]
    for edit in edits:
        if not isinstance(edit, Replace) or not (comments := syntax.comments(edit.span)):
            continue
        kept = [hole for hole in holes if edit.span.holds(hole) and _is_inner(hole, edit)]
        lost = [comment for comment in comments if not any(hole.holds(comment) for hole in kept)]
        statement = syntax.statement_of(syntax.at(edit.place))
        while syntax.is_elif(statement):
            statement = syntax.statement_of(syntax.parents[statement])
        if lost and place_of(statement) not in deleted:
            text = "\n".join(syntax.text[start:end] for start, end in lost)
            yield Insert(edit.path, place_of(statement), Code((text,)))


def _is_inner(hole: Span, edit: Replace) -> bool:
    """Another edit's hole over the very same text shows this edit's result, not the original."""
    return hole != edit.span or any(getattr(p, "span", None) == hole for p in edit.code.parts)


def idle_assignments(edits: Iterable[Edit], syntax: Syntax, splicer: Splicer) -> Iterator[Edit]:
    """`x = Variable(x)` should go, not become `x = x`."""
    for edit in edits:
        match statement := syntax.statement_of(syntax.at(edit.place)):
            case ast.Assign([target], value) if is_pure(target):
                new_value = f"({splicer.render(syntax.span(value))})"
                is_same = parses(new_value) and _spelling(new_value) == ast.unparse(target)
                if is_same and not isinstance(syntax.parents[statement], ast.ClassDef):
                    yield Delete(edit.path, place_of(statement), NOTHING)


def _spelling(expression: str) -> str:
    return ast.unparse(ast.parse(expression, mode="eval"))


def idle_branches(edits: Sequence[Edit], syntax: Syntax) -> Iterator[Edit]:
    """An `if` that has lost its whole body goes with it."""
    deletes = {edit.place: edit for edit in edits if isinstance(edit, Delete)}
    for edit in list(deletes.values()):
        match branch := syntax.parents[syntax.at(edit.place)]:
            case ast.If(test, body, orelse) if is_pure(test) and not syntax.is_elif(branch):
                if all(place_of(statement) in deletes for statement in body + orelse):
                    yield Delete(edit.path, place_of(branch), NOTHING)


def is_pure(node: ast.AST) -> bool:
    """Tell whether evaluating it once more, or less, or at another time makes no difference."""
    effects = (ast.Call, ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr)
    return not any(isinstance(inner, effects) and not _is_query(inner) for inner in ast.walk(node))


def _is_query(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("isinstance" | "len") | ast.Attribute(ast.Name("math"))):
            return True
    return False


def helper_definitions(edits: Sequence[Edit], syntax: Syntax) -> Iterator[Edit]:
    helpers = dict.fromkeys(helper for edit in edits for helper in edit.code.helpers)
    parts = [part for helper in helpers for part in ("\n\n\n", *helper.code.parts)][1:]
    body, path = syntax.module.body, edits[0].path
    if helpers and (position := position_for(helpers, syntax)):
        last, following = body[position - 1 : position + 1]
        gap = syntax.text[syntax.span(last).end : syntax.span(following).start]
        blank_lines = len(list(takewhile(str.isspace, gap.splitlines(keepends=True)[1:])))
        padded = Code(("\n\n", *parts, "\n" * (2 - blank_lines)))
        yield Insert(path, place_of(last), padded, is_after=True)
    elif helpers:
        yield Insert(path, place_of(body[0]), Code((*parts, "\n\n")))


def position_for(helpers: Iterable[Helper], syntax: Syntax) -> int:
    """A script may go on importing after it has used a name that a helper takes over."""
    position, names = helper_position(syntax), {helper.name for helper in helpers}
    for number, statement in enumerate(syntax.module.body[:position]):
        if any(isinstance(node, ast.Name) and node.id in names for node in ast.walk(statement)):
            return number
    return position


def helper_position(syntax: Syntax) -> int:
    """Return how many statements come before a helper: the imports, which scripts mix with set-up
    code.
    """
    body = syntax.module.body
    setup = takewhile(lambda s: not isinstance(s, ast.FunctionDef | ast.ClassDef), body)
    headers = [(n, statement) for n, statement in enumerate(setup, 1) if is_header(statement)]
    # A string further down is no docstring, but a heading over the code that follows.
    return max((n for n, s in headers if n == 1 or not isinstance(s, ast.Expr)), default=0)
