"""Summarise statements, and with them a whole file."""

import ast

from mlmigrate.analysis.expressions import Expressions
from mlmigrate.analysis.scopes import Scope, State
from mlmigrate.analysis.summary import OPERATORS, Import, Summary


def summarise(tree: ast.Module) -> Summary:
    reader = _Statements(tree)
    reader.block(tree.body)
    while reader.postponed:
        reader.postponed.popleft()()
    module = reader.module
    reader.summary.globals = {name: reader.everything(module, name) for name in module.assigned}
    return reader.summary


class _Statements(Expressions):
    def __init__(self, tree: ast.Module) -> None:
        super().__init__(tree)
        self.breaks: list[State] = []
        self.continues: list[State] = []

    def block(self, body: list[ast.stmt]) -> None:
        for statement in body:
            self.statement(statement)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign():
                term = self.expression(node.value)
                for target in node.targets:
                    self.assign(target, term)
            case ast.Expr(ast.Call(ast.Attribute(_, name)) as call) if _is_in_place(name):
                self.update(call, self.expression(call))
            case ast.If():
                self.branch(node)
            case ast.Return():
                value = node.value
                term = self.expression(value) if value else self.add("constant", None)
                self.scope.returned.append(term)
                self.is_reachable = False
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                term = self.place(node, self.function(node))
                words = {getattr(decorator, "attr", "") for decorator in node.decorator_list}
                if not words & {"setter", "deleter"}:
                    self.bind(node.name, term)
            case ast.For() | ast.AsyncFor() | ast.While():
                self.loop(node)
            case ast.AugAssign():
                before, operand = self.expression(node.target), self.expression(node.value)
                term = self.add("binary", OPERATORS[type(node.op)], before, operand, True)
                self.assign(node.target, self.place(node, term))
                self.place(node.target, before)
            case ast.AnnAssign(target, _, value) if value:
                self.assign(target, self.expression(value))
            case ast.Import() | ast.ImportFrom():
                self.import_(node)
            case ast.ClassDef():
                self.class_(node)
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    term = self.expression(item.context_expr)
                    if item.optional_vars:
                        self.assign(item.optional_vars, self.add("enter", term))
                self.block(node.body)
            case ast.Try() | ast.TryStar():
                self.try_(node)
            case ast.Match():
                self.match(node)
            case ast.Global() | ast.Nonlocal():
                self.declare(node)
            case ast.Break() | ast.Continue():
                (self.breaks if isinstance(node, ast.Break) else self.continues).extend(
                    self.leave()
                )
                self.state, self.is_reachable = dict(self.state), False
            case _:
                for child in ast.iter_child_nodes(node):
                    if isinstance(child, ast.expr):
                        self.expression(child)
                self.is_reachable &= not isinstance(node, ast.Raise)

    def branch(self, node: ast.If) -> None:
        self.expression(node.test)
        before, after = self.leave(), []
        for body, holds in ((node.body, True), (node.orelse, False)):
            self.enter(before)
            self.narrow(node.test, holds)
            self.block(body)
            after += self.leave()
        self.enter(after)

    def loop(self, node: ast.For | ast.AsyncFor | ast.While) -> None:
        source = None if isinstance(node, ast.While) else self.expression(node.iter)
        joins = self.open_joins([node])
        if isinstance(node, ast.While):
            self.expression(node.test)
        head = self.leave()
        outer, (self.breaks, self.continues) = (self.breaks, self.continues), ([], [])
        self.enter(head)
        if not isinstance(node, ast.While):
            self.assign(node.target, self.add("iterate", source))
        self.block(node.body)
        for state in self.continues + self.leave():
            for name, terms in joins.items():
                terms.append(state[name])
        breaks, (self.breaks, self.continues) = self.breaks, outer
        self.enter(head)
        self.block(node.orelse)
        self.enter(self.leave() + breaks)

    def try_(self, node: ast.Try | ast.TryStar) -> None:
        before = self.leave()
        self.enter(before)
        self.block(node.body)
        interrupted = [*before, dict(self.state)] if before else []
        self.block(node.orelse)
        after = self.leave()
        for handler in node.handlers:
            self.enter(interrupted)
            if handler.type:
                self.expression(handler.type)
            if handler.name:
                self.bind(handler.name, self.add("unknown"))
            self.block(handler.body)
            after += self.leave()
        self.enter(after)
        self.block(node.finalbody)

    def match(self, node: ast.Match) -> None:
        self.expression(node.subject)
        before = self.leave()
        after = list(before)
        for case in node.cases:
            self.enter(before)
            for pattern in ast.walk(case.pattern):
                if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
                    self.bind(name, self.add("unknown"))
            if case.guard:
                self.expression(case.guard)
            self.block(case.body)
            after += self.leave()
        self.enter(after)

    def import_(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                source, top = Import(alias.name, 0), alias.name.partition(".")[0]
                term = self.add("import", source, alias.asname is None)
                self.bind(alias.asname or top, self.place(alias, term))
                continue
            source = Import(node.module or "", node.level)
            if alias.name == "*":
                self.summary.star_imports.append(source)
            else:
                term = self.add("attribute", self.add("import", source, False), alias.name, False)
                self.bind(alias.asname or alias.name, self.place(alias, term))

    def class_(self, node: ast.ClassDef) -> None:
        bases = [self.expression(base) for base in node.bases]
        for extra in [*node.decorator_list, *(keyword.value for keyword in node.keywords)]:
            self.expression(extra)
        members: State = {}
        term = self.place(node, self.add("class", bases, members))
        outer = self.scope, self.state, self.is_reachable
        self.scope, self.state = Scope(self.scope, term, is_class_body=True), {}
        self.block(node.body)
        members.update(self.state)
        self.scope, self.state, self.is_reachable = outer
        self.bind(node.name, term)


def _is_in_place(method: str) -> bool:
    return method.endswith("_") and not method.endswith("__")
