"""Which term each variable holds while a file is being summarised."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from mlmigrate.analysis.summary import Summary, Term
from mlmigrate.source.syntax import CHILD_FIELDS

State = dict[str, int]

_BLOCKS = {
    kind: [name for name in ("finalbody", "orelse", "handlers", "cases", "body") if name in fields]
    for kind, fields in CHILD_FIELDS.items()
}


@dataclass
class Scope:
    parent: Scope | None = None
    cls: int | None = None
    """The class whose body, or one of whose methods, this is."""
    is_class_body: bool = False
    instance: int | None = None
    assigned: dict[str, list[int]] = field(default_factory=dict)
    joined: dict[str, int] = field(default_factory=dict)
    declared_outside: dict[str, Scope] = field(default_factory=dict)
    returned: list[int] = field(default_factory=list)
    yielded: list[tuple[None, int]] = field(default_factory=list)


class Variables:
    """Flow-sensitive within a scope. From another, a variable is all that it is ever given."""

    def __init__(self, tree: ast.Module) -> None:
        self.summary = Summary()
        self.module = self.scope = Scope()
        self.state: State = {}
        self.is_reachable = True
        self._free: dict[str, int] = {}
        self._declared = {
            (name, isinstance(statement, ast.Global))
            for statement in statements_in(tree.body, into_scopes=True)
            if isinstance(statement, ast.Global | ast.Nonlocal)
            for name in statement.names
        }

    def add(self, *term: object) -> int:
        terms: list[Term] = self.summary.terms
        terms.append(term)
        return len(terms) - 1

    def place(self, node: ast.AST, term: int) -> int:
        self.summary.places[node] = term
        return term

    def term_at(self, node: ast.AST) -> int | None:
        return self.summary.places.get(node)

    def join(self, terms: Iterable[int]) -> int:
        distinct = list(dict.fromkeys(terms))
        return distinct[0] if len(distinct) == 1 else self.add("join", distinct)

    def bind(self, name: str, term: int) -> None:
        owner = self.scope.declared_outside.get(name, self.scope)
        owner.assigned.setdefault(name, []).append(term)
        if owner is self.scope:
            self.state[name] = term

    def load(self, name: str) -> int:
        scope: Scope | None = self.scope.declared_outside.get(name, self.scope)
        if scope is self.scope:
            if name in self.state:
                # Any call may rebind a variable that a function declares global or nonlocal.
                if (name, self.scope is self.module) in self._declared:
                    return self.everything(self.scope, name)
                return self.state[name]
            scope = self.scope.parent or (scope if (name, True) in self._declared else None)
        while scope:
            is_late_global = scope is self.module and (name, True) in self._declared
            if not scope.is_class_body and (name in scope.assigned or is_late_global):
                return self.everything(scope, name)
            scope = scope.parent
        if name not in self._free:
            self._free[name] = self.add("free", name)
        return self._free[name]

    def everything(self, scope: Scope, name: str) -> int:
        if name not in scope.joined:
            # The list is shared, so later assignments join in.
            scope.joined[name] = self.add("join", scope.assigned.setdefault(name, []))
        return scope.joined[name]

    def declare(self, statement: ast.Global | ast.Nonlocal) -> None:
        for name in statement.names:
            owner = self.module
            if isinstance(statement, ast.Nonlocal):
                owner = self.scope.parent or self.module
                while owner.parent and (owner.is_class_body or name not in owner.assigned):
                    owner = owner.parent
            self.scope.declared_outside[name] = owner

    def leave(self) -> list[State]:
        """The current state, if control gets here."""
        return [self.state] if self.is_reachable else []

    def enter(self, states: list[State]) -> None:
        """Continue from any one of `states`."""
        self.is_reachable = bool(states)
        merged = dict(states[0] if states else self.state)
        for other in states[1:]:
            for name, term in sorted(other.items() - merged.items()):
                merged[name] = self.join([merged[name], term]) if name in merged else term
        self.state = merged

    def open_joins(self, body: list[ast.stmt]) -> dict[str, list[int]]:
        """Make each variable that `body` assigns a join, to be filled once `body` is read."""
        joins = {}
        for name in dict.fromkeys(_assigned_names(body)):
            if name not in self.scope.declared_outside:
                joins[name] = [self.state[name]] if name in self.state else []
                self.state[name] = self.add("join", joins[name])
        return joins


def statements_in(body: list[ast.stmt], into_scopes: bool = False) -> Iterator[ast.stmt]:
    pending: list[ast.AST] = list(reversed(body))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.stmt):
            yield node
        if into_scopes or not isinstance(
            node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
        ):
            for name in _BLOCKS[type(node)]:
                pending += reversed(getattr(node, name))


def _assigned_names(body: list[ast.stmt]) -> Iterator[str]:
    for statement in statements_in(body):
        targets: list[ast.expr] = []
        match statement:
            case ast.Assign():
                targets = list(statement.targets)
            case ast.AugAssign() | ast.AnnAssign() | ast.For() | ast.AsyncFor():
                targets = [statement.target]
            case ast.With() | ast.AsyncWith():
                targets = [item.optional_vars for item in statement.items if item.optional_vars]
        while targets:
            match targets.pop():
                case ast.Name(name):
                    yield name
                case ast.Tuple(items) | ast.List(items):
                    targets += items
                case ast.Starred(item):
                    targets.append(item)
