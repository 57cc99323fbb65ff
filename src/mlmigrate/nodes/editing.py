"""Describe an edit at an `ast` node. What cannot be done safely there becomes a Refusal."""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace as with_fields
from functools import wraps
from itertools import takewhile
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from mlmigrate.nodes.solved_file import SolvedFile
from mlmigrate.rewrite import edits, templates
from mlmigrate.rewrite.comma_lists import item_spans, items_of
from mlmigrate.rewrite.edits import NOTHING, Code, Edit, Hole
from mlmigrate.rewrite.helper_modules import is_helper_module
from mlmigrate.rewrite.imports import module_span
from mlmigrate.rewrite.precedence import ATOM, TEST, precedence
from mlmigrate.rewrite.spelling import bound_name
from mlmigrate.rewrite.templates import Unwritable
from mlmigrate.rewrite.tidying import helper_position
from mlmigrate.source.parsing import parse
from mlmigrate.source.syntax import Syntax, place_of
from mlmigrate.source.text import Span


class Excerpt(Protocol):
    """An excerpt is a piece of some file's code that fills a hole. Every `Node` is one."""

    ast: Any

    @property
    def path(self) -> str: ...

    @property
    def where(self) -> str: ...


Holes = Mapping[str, Excerpt | Code | str]
_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_P = ParamSpec("_P")
_N = TypeVar("_N", bound=ast.AST)


def _or_refuse(
    build: Callable[Concatenate[SolvedFile, _N, _P], Edit],
) -> Callable[Concatenate[SolvedFile, _N, _P], Edit]:
    @wraps(build)
    def attempt(file: SolvedFile, node: _N, /, *args: _P.args, **kwargs: _P.kwargs) -> Edit:
        try:
            _check_position(file.syntax, node)
            return build(file, node, *args, **kwargs)
        except Unwritable as reason:
            return edits.Refusal(file.path, place_of(node), NOTHING, str(reason))

    return attempt


def _check_position(syntax: Syntax, node: ast.AST) -> None:
    """Before Python 3.12, `ast` misplaces expressions in some f-strings."""
    if not isinstance(node, ast.expr):
        return
    ancestors = list(syntax.ancestors(node))
    if not any(isinstance(outer, ast.JoinedStr) for outer in ancestors):
        return
    for field in (outer.value for outer in ancestors if isinstance(outer, ast.FormattedValue)):
        if syntax.text[syntax.span(field).end :].lstrip(" )").startswith("="):
            raise Unwritable("this f-string prints the expression's own text")
    try:
        found = ast.unparse(parse(f"({syntax.source(node)})").module)
        is_exact = found == ast.unparse(ast.Expr(node))
    except (SyntaxError, ValueError):  # `unparse` cannot spell every newer string
        is_exact = False
    if not is_exact:
        raise Unwritable("Python does not give exact positions inside this f-string")


def code(file: SolvedFile, node: ast.AST, template: str, holes: Holes) -> Code:
    fillings: dict[str, ast.AST | Code] = {}
    for name, filling in holes.items():
        if isinstance(filling, str):
            fillings[name] = Code((filling,), precedence(ast.parse(filling, mode="eval").body))
        elif isinstance(filling, Code):
            fillings[name] = filling
        elif filling.path != file.path:
            raise Unwritable(f"the fix needs code from {filling.where}")
        else:
            fillings[name] = filling.ast
    return templates.expand(template, fillings, node, file.syntax, file.speller)


def helper(file: SolvedFile, node: ast.AST, name: str, template: str) -> Code:
    syntax, speller = file.syntax, file.speller
    below = syntax.module.body[helper_position(syntax) :]
    if not below or below[0].lineno > syntax.statement_of(node).lineno:
        raise Unwritable("the fix needs a definition below the imports, and this stands among them")
    top = below[0]
    for binding in speller.bindings(name, node):
        existing = syntax.statement_of(binding)
        if isinstance(existing, ast.ImportFrom) and is_helper_module(existing.module or ""):
            return Code((name,), ATOM)
        wanted = code(file, top, template.replace("{name}", name), {})
        if ast.unparse(existing) == ast.unparse(ast.parse("".join(map(str, wanted.parts)))):
            return Code((name,), ATOM)
    made = _helper(file, top, speller.unused_name(name), name, template)
    return Code((made.name,), ATOM, helpers=(made,))


def _helper(file: SolvedFile, top: ast.AST, name: str, usual: str, template: str) -> edits.Helper:
    definition = code(file, top, template.replace("{name}", name), {})
    empty = Syntax("pass\n")
    at, speller = empty.module.body[0], file.speller.in_other(empty)
    alone = templates.expand(template.replace("{name}", usual), {}, at, empty, speller)
    return edits.Helper(name, definition, usual, alone)


@_or_refuse
def define(file: SolvedFile, alias: ast.alias, template: str) -> Edit:
    name = str(bound_name(alias))
    below = file.syntax.module.body[helper_position(file.syntax) :]
    if not below or len(file.speller.bindings(name, alias)) > 1:
        raise Unwritable(f"there is no place for a definition of `{name}` below the imports")
    helpers = (_helper(file, below[0], name, alias.name.rpartition(".")[2], template),)
    return with_fields(delete(file, alias), code=Code((), helpers=helpers))


def _replace(file: SolvedFile, node: ast.AST, span: Span, new: Code) -> Edit:
    return edits.Replace(file.path, place_of(node), new, span)


@_or_refuse
def replace(file: SolvedFile, node: ast.AST, template: str, holes: Holes) -> Edit:
    new = code(file, node, template, holes)
    if "\n" in template:
        raise Unwritable("a replacement must be one line; insert the further statements")
    if isinstance(node, ast.stmt):
        new = with_fields(new, precedence=None)
    return _replace(file, node, file.syntax.span(node), new)


@_or_refuse
def rename(file: SolvedFile, node: ast.AST, name: str) -> Edit:
    if isinstance(node, ast.ImportFrom):
        return _replace(file, node, module_span(node, file.syntax), Code((name,)))
    start, end = file.syntax.span(node)
    package, _, last = name.rpartition(".")
    if isinstance(node, ast.Attribute):
        # The qualname of a call is that of what it calls.
        owner = node.value.func if isinstance(node.value, ast.Call) else node.value
        if not package or file.imported_name(owner) == package:
            return _replace(file, node, Span(end - len(node.attr), end), Code((last,)))
    elif isinstance(node, ast.arg):
        return _replace(file, node, Span(start, start + len(node.arg)), Code((last,)))
    elif isinstance(node, ast.FunctionDef):
        start = file.syntax.text.index(node.name, start + len("def"))
        return _replace(file, node, Span(start, start + len(node.name)), Code((last,)))
    if not package:
        return _replace(file, node, Span(start, end), Code((last,), ATOM))
    symbol = templates.symbol(name, node, file.speller, isinstance(node, ast.Name))
    return _replace(file, node, Span(start, end), symbol)


@_or_refuse
def rewrite_import(file: SolvedFile, alias: ast.alias, module: str, name: str | None) -> Edit:
    written = f"{module} as {name}" if name else module
    return _replace(file, alias, file.syntax.span(alias), Code((written,)))


@_or_refuse
def bracket_generator(file: SolvedFile, generator: ast.GeneratorExp) -> Edit:
    start, end = file.syntax.span(generator)
    parts = ("[", Hole(Span(start + 1, end - 1)), "]")
    parent = file.parent(generator)
    # As a call's only argument it shares the call's brackets, which have to stay.
    is_bare = isinstance(parent, ast.Call) and file.syntax.span(parent).end == end
    new = Code(("(", *parts, ")") if is_bare else parts)
    return _replace(file, generator, Span(start, end), new)


@_or_refuse
def delete(file: SolvedFile, node: ast.AST) -> Edit:
    if isinstance(node, ast.stmt):
        _check_own_statement(file, node)
        return edits.Delete(file.path, place_of(node), NOTHING)
    listing = file.parent(node)
    if node in getattr(listing, "decorator_list", ()):
        return _undecorate(file, node)
    assert isinstance(listing, ast.Call | ast.Import | ast.ImportFrom)
    items: list[ast.AST] = [*items_of(listing)]
    position = items.index(_keyword_of(file, node) or node)
    return edits.RemoveItem(file.path, place_of(listing), NOTHING, position)


def _undecorate(file: SolvedFile, decorator: ast.AST) -> Edit:
    text = file.syntax.text
    start, end = file.syntax.span(decorator)
    following = len(text) - len(text[end:].lstrip())
    if text[start - 1] != "@":
        raise Unwritable("the decorator is not written plainly")
    return _replace(file, decorator, Span(start - 1, following), Code(("",)))


def _keyword_of(file: SolvedFile, argument: ast.AST) -> ast.keyword | None:
    parent = file.syntax.parents[argument]
    return parent if isinstance(parent, ast.keyword) else None


def _check_own_statement(file: SolvedFile, statement: ast.stmt) -> None:
    if file.syntax.is_elif(statement):
        raise Unwritable("the fix needs a statement of its own, and this is an elif")


@_or_refuse
def insert(
    file: SolvedFile, statement: ast.stmt, template: str, holes: Holes, is_after: bool
) -> Edit:
    _check_own_statement(file, statement)
    new = code(file, statement, template, holes)
    return edits.Insert(file.path, place_of(statement), new, is_after)


@_or_refuse
def wrap_in(file: SolvedFile, first: ast.stmt, last: ast.stmt, header: str, holes: Holes) -> Edit:
    _check_own_statement(file, first)
    new = code(file, first, header + " pass", holes)
    parts = (*new.parts[:-1], str(new.parts[-1]).removesuffix(" pass"))
    return edits.Wrap(file.path, place_of(first), with_fields(new, parts=parts), place_of(last))


@_or_refuse
def add_argument(
    file: SolvedFile, call: ast.Call, where: str | int, template: str, holes: Holes
) -> Edit:
    if any(file.syntax.span(arg).end == file.syntax.span(call).end for arg in call.args):
        raise Unwritable("the call's only argument is a bare generator")
    new = code(file, call, template, holes)
    if (new.precedence or 0) < TEST:
        new = with_fields(new, parts=("(", *new.parts, ")"))
    if isinstance(where, int):
        return edits.AddItem(file.path, place_of(call), new, where)
    named = with_fields(new, parts=(where if where == "**" else f"{where}=", *new.parts))
    return edits.AddItem(file.path, place_of(call), named, None)


@_or_refuse
def set_keyword(file: SolvedFile, argument: ast.expr, keyword: str | None) -> Edit:
    syntax = file.syntax
    old = _keyword_of(file, argument)
    if old is None:
        call = file.parent(argument)
        assert isinstance(call, ast.Call)
        span = item_spans(call, syntax)[items_of(call).index(argument)]
        return _replace(file, argument, span, Code((f"{keyword}=", Hole(span))))
    start = syntax.span(old).start
    if keyword is not None:
        return _replace(file, argument, Span(start, start + len(old.arg or "")), Code((keyword,)))
    head = syntax.text[start : syntax.span(argument).start]
    kept = head.partition("=")[2].lstrip(" ")  # such as a bracket that opens the value
    return _replace(file, argument, Span(start, start + len(head) - len(kept)), Code(("",)))


@_or_refuse
def set_operator(
    file: SolvedFile, operation: ast.AST, operands: tuple[ast.AST, ast.AST], old: str, new: str
) -> Edit:
    left, right = map(file.syntax.span, operands)
    between = file.syntax.punctuation(left.end, right.start)
    start = next(at for at, mark in between if mark not in "()")
    return _replace(file, operation, Span(start, start + len(old)), Code((new,)))


@_or_refuse
def decorate(file: SolvedFile, function: _Definition, template: str) -> Edit:
    """The new decorator is the innermost, so that `staticmethod` and its like still work."""
    if isinstance(function, ast.Lambda):
        raise Unwritable("a lambda cannot be decorated")
    start = file.syntax.span(function).start
    word = "def" if isinstance(function, ast.FunctionDef) else "async"
    new = code(file, function, template, {})
    decorated = with_fields(new, parts=("@", *new.parts, f"\n{word}"), precedence=None)
    return _replace(file, function, Span(start, start + len(word)), decorated)


@_or_refuse
def add_parameters(file: SolvedFile, function: _Definition, names: Sequence[str]) -> Edit:
    """The new parameters go after the last positional one."""
    arguments = function.args
    last = [*arguments.posonlyargs, *arguments.args, *arguments.defaults][-1]
    span = file.syntax.span(last)
    return _replace(file, last, span, Code((Hole(span), "".join(f", {name}" for name in names))))


@_or_refuse
def add_class_keyword(
    file: SolvedFile, cls: ast.ClassDef, keyword: str | None, template: str, holes: Holes
) -> Edit:
    if keyword is None and cls.keywords:
        raise Unwritable("a base cannot follow the keywords of the class")
    syntax, new = file.syntax, code(file, cls, template, holes)
    item_ends = [syntax.span(item).end for item in (*cls.bases, *cls.keywords)]
    gap = max(item_ends, default=syntax.span(cls).start), syntax.span(cls.body[0]).start
    marks = dict(takewhile(lambda found: found[1] != ":", syntax.punctuation(*gap)))
    if ")" not in marks.values():
        at = next(at for at, mark in syntax.punctuation(*gap) if mark == ":")
        before, after = "(", "):"
    elif "," in marks.values():
        at, before, after = max(marks), " ", ")"
    else:
        at, before, after = max(marks), ", " if item_ends else "", ")"
    parts = (f"{before}{keyword}=" if keyword else before, *new.parts, after)
    return _replace(file, cls, Span(at, at + 1), with_fields(new, parts=parts, precedence=None))
