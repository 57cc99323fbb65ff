"""Summarise expressions."""

import ast
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence

from mlmigrate.analysis.scopes import Scope, State, Variables
from mlmigrate.analysis.summary import OPERATORS, Parameter, Signature

_BINDINGS = {"cached_property": "property"} | {
    name: name for name in ("staticmethod", "classmethod", "property")
}
_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
_CONTAINERS: dict[type, str] = {
    ast.List: "list",
    ast.Tuple: "tuple",
    ast.Set: "set",
    ast.ListComp: "list",
    ast.SetComp: "set",
    ast.DictComp: "dict",
    ast.GeneratorExp: "iterator",
}


class Expressions(Variables, ABC):
    def __init__(self, tree: ast.Module) -> None:
        super().__init__(tree)
        self.postponed: deque[Callable[[], None]] = deque()
        """Function bodies wait until the scopes around them are complete."""

    @abstractmethod
    def block(self, body: list[ast.stmt]) -> None: ...

    def expression(self, node: ast.expr) -> int:
        term = self.load(node.id) if type(node) is ast.Name else self._term(node)
        self.summary.places[node] = term
        return term

    def _term(self, node: ast.expr) -> int:
        match node:
            case ast.Attribute():
                return self.add("attribute", self.expression(node.value), node.attr, False)
            case ast.Constant():
                return self.add("constant", node.value)
            case ast.Call():
                return self._call(node)
            case ast.Subscript():
                return self.add("index", self.expression(node.value), self.indices(node.slice))
            case ast.BinOp():
                left, right = self.expression(node.left), self.expression(node.right)
                return self.add("binary", OPERATORS[type(node.op)], left, right, False)
            case ast.Compare():
                left, *rest = map(self.expression, [node.left, *node.comparators])
                return self.add("binary", OPERATORS[type(node.ops[0])], left, rest[0], False)
            case ast.UnaryOp():
                return self.add("unary", OPERATORS[type(node.op)], self.expression(node.operand))
            case ast.List() | ast.Tuple() | ast.Set():
                return self._sequence(node)
            case ast.Dict():
                return self._dict(node)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.BoolOp():
                return self._short_circuit(node)
            case ast.IfExp():
                self.expression(node.test)
                branches = [(node.body, True), (node.orelse, False)]
                return self.add("join", [self._given(node.test, *branch) for branch in branches])
            case ast.Slice():
                parts = (node.lower, node.upper, node.step)
                return self.add("slice", *(part and self.expression(part) for part in parts))
            case ast.Lambda():
                return self.function(node)
            case ast.NamedExpr():
                self.assign(node.target, term := self.expression(node.value))
                return term
            case ast.JoinedStr():
                self._formatted(node)
                return self.add("text")
            case ast.Yield(value) if value:
                self.scope.yielded.append((None, self.expression(value)))
            case ast.YieldFrom(value):
                self.scope.yielded.append((None, self.add("iterate", self.expression(value))))
            case ast.Await(value) | ast.Starred(value):
                self.expression(value)
        return self.add("unknown")

    def _formatted(self, node: ast.expr | None) -> None:
        for part in node.values if isinstance(node, ast.JoinedStr) else []:
            if isinstance(part, ast.FormattedValue):
                self.expression(part.value)
                self._formatted(part.format_spec)

    def indices(self, index: ast.expr) -> tuple[int, ...]:
        return tuple(map(self.expression, index.elts if isinstance(index, ast.Tuple) else [index]))

    def _call(self, node: ast.Call) -> int:
        receiver = name = None
        if isinstance(node.func, ast.Attribute):
            receiver, name = self.expression(node.func.value), node.func.attr
            function = self.place(node.func, self.add("attribute", receiver, name, True))
        else:
            function = self.expression(node.func)
        args = [
            (self.expression(arg.value), True)
            if isinstance(arg, ast.Starred)
            else (self.expression(arg), False)
            for arg in node.args
        ]
        keywords = [(keyword.arg, self.expression(keyword.value)) for keyword in node.keywords]
        match node:
            case ast.Call(ast.Name("super")) if self.scope.instance is not None:
                return self.add("super", self.scope.cls, self.scope.instance)
        return self.add("call", function, receiver, name, args, keywords)

    def _sequence(self, node: ast.List | ast.Tuple | ast.Set) -> int:
        is_fixed = not any(isinstance(item, ast.Starred) for item in node.elts)
        entries = [
            (None, self.add("iterate", self.expression(item.value)))
            if isinstance(item, ast.Starred)
            else (position if is_fixed else None, self.expression(item))
            for position, item in enumerate(node.elts)
        ]
        length = len(entries) if is_fixed and entries else None
        return self.add("container", _CONTAINERS[type(node)], entries, [], length)

    def _dict(self, node: ast.Dict) -> int:
        entries: list[tuple[object, int]] = []
        keys = []
        for key, item in zip(node.keys, node.values, strict=True):
            if key is None:
                entries.append((None, self.add("index", self.expression(item), ())))
            else:
                keys.append(self.expression(key))
                label = key.value if isinstance(key, ast.Constant) else None
                entries.append((label, self.expression(item)))
        return self.add("container", "dict", entries, keys, None)

    def _comprehension(self, node: _Comprehension) -> int:
        outer, self.state = self.state, dict(self.state)
        for clause in node.generators:
            item = self.add("iterate", self.expression(clause.iter))
            assigned, self.scope.assigned = self.scope.assigned, {}  # its variables are its own
            self.assign(clause.target, item)
            self.scope.assigned = assigned
            for test in clause.ifs:
                self.expression(test)
                self.narrow(test, True)
        keys = [self.expression(node.key)] if isinstance(node, ast.DictComp) else []
        item = self.expression(node.value if isinstance(node, ast.DictComp) else node.elt)
        self.state = outer
        return self.add("container", _CONTAINERS[type(node)], [(None, item)], keys, None)

    def _short_circuit(self, node: ast.BoolOp) -> int:
        outer, self.state = self.state, dict(self.state)
        terms = []
        for operand in node.values:
            terms.append(self.expression(operand))
            self.narrow(operand, isinstance(node.op, ast.And))
        self.state = self.state | outer
        return self.add("join", terms)

    def _given(self, test: ast.expr, node: ast.expr, holds: bool) -> int:
        outer, self.state = self.state, dict(self.state)
        self.narrow(test, holds)
        term = self.expression(node)
        self.state = outer
        return term

    def narrow(self, test: ast.expr, holds: bool) -> None:
        """Record what a test, already summarised, says about a variable."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                self.narrow(operand, not holds)
            case ast.BoolOp(op, operands) if isinstance(op, ast.And) == holds:
                for operand in operands:
                    self.narrow(operand, holds)
            case ast.Call(ast.Name("isinstance"), [ast.Name(name), kind]):
                self._narrow_to(name, kind, holds)
            case ast.Call(predicate, [ast.Name(name)]):
                self._narrow_to(name, predicate, holds)
            case ast.Compare(ast.Call(ast.Name("type"), [ast.Name(name)]), [op], [kind]):
                self._narrow_to(name, kind, holds == isinstance(op, ast.Eq | ast.Is | ast.In))

    def _narrow_to(self, name: str, kind: ast.expr, holds: bool) -> None:
        if name in self.state and (tester := self.term_at(kind)) is not None:
            self.state[name] = self.add("narrow", self.state[name], tester, holds)

    def assign(self, target: ast.expr, term: int) -> None:
        match target:
            case ast.Name(name):
                self.bind(name, self.place(target, term))
            case ast.Attribute(owner, name):
                self.add("store_attribute", self.expression(owner), name, self.place(target, term))
                self.update(target, term)
            case ast.Subscript(owner, index):
                self.add("store_index", self.expression(owner), self.indices(index), term)
                self.update(target, self.place(target, term))
            case ast.Tuple(items) | ast.List(items):
                self._unpack(items, self.place(target, term))

    def _unpack(self, targets: Sequence[ast.expr], term: int) -> None:
        shift = 0
        for position, target in enumerate(targets):
            if isinstance(target, ast.Starred):
                rest = self.add("container", "list", [(None, self.add("iterate", term))], [], None)
                self.assign(target.value, rest)
                shift = len(targets)
            else:
                self.assign(target, self.add("unpack", term, position - shift))

    def update(self, node: ast.expr, term: int) -> None:
        """`x.a.f_()` or `x[i] = term` changes what `x` holds from here on."""
        path: list[str] = []
        while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
            if not isinstance(node, ast.Call):
                path.insert(0, node.attr if isinstance(node, ast.Attribute) else "[]")
            node = node.func if isinstance(node, ast.Call) else node.value
        name = node.id if isinstance(node, ast.Name) else ""
        if name in self.state and self.state[name] != self.scope.instance:
            self.state[name] = self.add("update", self.state[name], tuple(path), term)
            if name in self.scope.assigned:
                self.scope.assigned[name].append(self.state[name])

    def function(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> int:
        owner = self.scope.cls if self.scope.is_class_body else None
        binding = "function" if owner is None else "method"
        for decorator in getattr(node, "decorator_list", []):
            self.expression(decorator)
            word = getattr(decorator, "id", None) or getattr(decorator, "attr", "")
            binding = _BINDINGS.get(word, binding) if owner is not None else binding
        scope = Scope(self.scope, self.scope.cls, instance=self.scope.instance)
        start: State = {}
        if isinstance(node, ast.Lambda):  # it may stand in a comprehension, and see its variables
            start = {k: term for k, term in self.state.items() if k not in self.scope.assigned}

        def declare(arg: ast.arg, *term: object) -> int:
            start[arg.arg] = self.place(arg, self.add(*term))
            scope.assigned[arg.arg] = [start[arg.arg]]
            return start[arg.arg]

        def parameters(args: list[ast.arg], defaults: Sequence[ast.expr | None]) -> list[Parameter]:
            padded = [None] * (len(args) - len(defaults)) + list(defaults)[-len(args) :]
            return [
                Parameter(
                    arg.arg,
                    declare(arg, "parameter"),
                    self.expression(default) if default else None,
                )
                for arg, default in zip(args, padded, strict=False)
            ]

        args = node.args
        positional = [*args.posonlyargs, *args.args]
        receiver = []
        if positional and binding not in ("function", "staticmethod"):
            first = positional.pop(0)
            scope.instance = declare(first, "self", owner, binding == "classmethod")
            receiver = [Parameter(first.arg, scope.instance, None)]
        results: list[int] = []
        signature = Signature(
            getattr(node, "name", "<lambda>"),
            binding,
            owner,
            (*receiver, *parameters(positional, args.defaults)),
            tuple(parameters(args.kwonlyargs, args.kw_defaults)),
            declare(args.vararg, "container", "tuple", [], [], None) if args.vararg else None,
            declare(args.kwarg, "container", "dict", [], [], None) if args.kwarg else None,
            self.add("join", results),
        )

        def read_body() -> None:
            self.scope, self.state, self.is_reachable = scope, start, True
            if isinstance(node, ast.Lambda):
                scope.returned.append(self.expression(node.body))
            else:
                self.block(node.body)
                if self.is_reachable:
                    scope.returned.append(self.add("constant", None))
            if scope.yielded:
                scope.returned = [self.add("container", "iterator", scope.yielded, [], None)]
            results.extend(scope.returned)

        self.postponed.append(read_body)
        return self.add("function", signature)
