"""A file reduced to terms: what each expression computes, from which others.

A term is `(operation, *operands)`; operands that are terms are indices into the list.
`evaluate.py` has one method for each operation.
"""

import ast
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Term = tuple[Any, ...]


class Parameter(NamedTuple):
    name: str
    term: int
    default: int | None


class Signature(NamedTuple):
    name: str
    binding: str
    """function, method, staticmethod, classmethod or property"""
    owner: int | None
    positional: tuple[Parameter, ...]
    keyword_only: tuple[Parameter, ...]
    star: int | None
    double_star: int | None
    result: int


class Import(NamedTuple):
    module: str
    level: int


@dataclass
class Summary:
    terms: list[Term] = field(default_factory=list)
    places: dict[ast.AST, int] = field(default_factory=dict)
    """The term of each expression."""
    globals: dict[str, int] = field(default_factory=dict)
    star_imports: list[Import] = field(default_factory=list)


OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.MatMult: "@",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.BitAnd: "&",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.UAdd: "+",
    ast.USub: "-",
    ast.Invert: "~",
    ast.Not: "not",
}
