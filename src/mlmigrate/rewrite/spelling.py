"""How to spell a library's name at a given place, and which import that needs."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import count
from typing import Any

from mlmigrate.rewrite.edits import NewImport
from mlmigrate.source.syntax import FUNCTIONS, Syntax, place_of

_SCOPES = (*FUNCTIONS, ast.ClassDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler)
_BINDERS_BESIDES_NAMES: tuple[type[ast.AST], ...] = (ast.alias, ast.arg, *_DEFINITIONS)
BINDERS = {ast.Name, *_BINDERS_BESIDES_NAMES}


class Speller:
    def __init__(self, syntax: Syntax, submodules: Collection[str] = ()) -> None:
        """`submodules` are those that importing their package does not load."""
        self._submodules = submodules
        self._syntax = syntax
        self._bindings: dict[str, dict[ast.AST, list[ast.AST]]] = {}
        self.aliases = syntax.of_class(ast.alias)
        self._binders: dict[str, list[ast.AST]] = defaultdict(list)
        targets = [name for name in syntax.of_class(ast.Name) if type(name.ctx) is not ast.Load]
        others = (node for kind in _BINDERS_BESIDES_NAMES for node in syntax.of_class(kind))
        for node in (*others, *targets):
            if name := bound_name(node):
                self._binders[name].append(node)
        self.imported = {bound_name(alias) for alias in self.aliases}

    def in_other(self, syntax: Syntax) -> "Speller":
        """Return the speller for another file that uses the same libraries."""
        return Speller(syntax, self._submodules)

    @cached_property
    def _words(self) -> set[str]:
        return {*self._syntax.names, *self._binders}

    def _by_scope(self, name: str) -> dict[ast.AST, list[ast.AST]]:
        if name not in self._bindings:
            found = self._bindings[name] = {}
            for node in self._binders.get(name, ()):
                if not self._is_fallback(node):
                    found.setdefault(next(self._scopes(node)), []).append(node)
        return self._bindings[name]

    def spell(self, dotted: str, at: ast.AST, bare: bool = False) -> tuple[str, NewImport | None]:
        """With `bare`, import the last part itself, as the code being replaced did."""
        parts = dotted.split(".")
        if len(parts) == 1:  # a builtin
            if not self.bindings(dotted, at):
                return dotted, None
            parts.insert(0, "builtins")
        visible = [alias for alias in self.aliases if self._is_visible(alias, at)]
        if spelling := self._through_imports(parts, at, visible, bare):
            return spelling
        if bare and parts[-1] in self._words:
            return self.spell(dotted, at)
        return self._with_new_import(parts, at, visible, bare)

    def _through_imports(
        self, parts: list[str], at: ast.AST, visible: list[ast.alias], bare: bool
    ) -> tuple[str, NewImport | None] | None:
        """Start from the longest prefix of the name that the file already imports."""
        unloaded = self._unloaded(".".join(parts), visible)
        for length in [len(parts)] if bare else range(len(parts), 0, -1):
            prefix = ".".join(parts[:length])
            for alias in visible:
                name = bound_name(alias) or ""
                bindings = self.bindings(name, at)
                if alias in bindings and all(self._target(b) == prefix for b in bindings):
                    is_short = unloaded and len(prefix) < len(unloaded)
                    anchor = self._anchor([alias])
                    new = NewImport(unloaded, None, None, anchor) if is_short else None
                    return ".".join([name, *parts[length:]]), new
        return None

    def _with_new_import(
        self, parts: list[str], at: ast.AST, visible: list[ast.alias], bare: bool
    ) -> tuple[str, NewImport]:
        """Import the shortest prefix whose last word is free. With `bare`, try the whole first."""
        unloaded = self._unloaded(".".join(parts), visible)
        related = [alias for alias in visible if self._target(alias).split(".")[0] == parts[0]]
        module_scope = self._syntax.module
        lengths = range(1, len(parts) + 1)
        for length in [len(parts), *lengths] if bare else lengths:
            *package, name = parts[:length]
            # Importing a module again at the top does no harm; inside a function it would.
            rivals = [
                binding
                for binding in self.bindings(name, at)
                if self._target(binding) != name or next(self._scopes(binding)) is not module_scope
            ]
            if not rivals and (not package or name not in self._words):
                module = ".".join(package)
                siblings = [a for a in related if self._target(a).rpartition(".")[0] == module]
                anchor = self._anchor(siblings if package and siblings else related)
                new = NewImport(module or unloaded or name, name if package else None, None, anchor)
                return ".".join([name, *parts[length:]]), new
        name = self.unused_name(parts[0])
        return ".".join([name, *parts[1:]]), NewImport(parts[0], None, name, self._anchor(related))

    def _unloaded(self, dotted: str, visible: list[ast.alias]) -> str:
        """Return the submodule on the way to a name that no import has loaded yet."""
        for module in self._submodules:
            if f"{dotted}.".startswith(f"{module}.") and not self._is_loaded(module, visible):
                return module
        return ""

    def _is_loaded(self, module: str, visible: list[ast.alias]) -> bool:
        loaded = (a.name if self._target(a) == bound_name(a) else self._target(a) for a in visible)
        return any(f"{name}.".startswith(f"{module}.") for name in loaded)

    def import_to_load(self, module: str, at: ast.AST) -> NewImport | None:
        """For a submodule that its package may not load, unless an import of the file does."""
        visible = [alias for alias in self.aliases if self._is_visible(alias, at)]
        top = module.partition(".")[0]
        related = [alias for alias in visible if self._target(alias).partition(".")[0] == top]
        if self._is_loaded(module, visible):
            return None
        return NewImport(module, None, None, self._anchor(related))

    def unused_name(self, wanted: str) -> str:
        return next(name for n in count() if (name := wanted + "_" * n) not in self._words)

    def bindings(self, name: str, at: ast.AST) -> list[ast.AST]:
        """Return everything that binds the variable which `name` means at this place."""
        by_scope, module = self._by_scope(name), self._syntax.module
        if at is not module and by_scope.keys() <= {module}:
            return by_scope.get(module, [])
        for depth, scope in enumerate(self._scopes(at)):
            is_hidden = depth > 0 and isinstance(scope, ast.ClassDef)
            if not is_hidden and scope in by_scope:
                return by_scope[scope]
        return []

    def _scopes(self, node: ast.AST) -> Iterator[ast.AST]:
        is_outside = False
        for parent in self._syntax.ancestors(node):
            # Defaults, decorators, bases and a first iterable belong to the scope around.
            if isinstance(parent, ast.arguments | ast.arg):
                is_outside = is_outside or not isinstance(node, ast.arg)
            elif isinstance(parent, ast.comprehension):
                owner: Any = self._syntax.parents[parent]
                is_outside = node is parent.iter and parent is owner.generators[0]
            elif isinstance(parent, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                is_outside = is_outside or not isinstance(node, ast.stmt | ast.arguments)
            if isinstance(parent, (*_SCOPES, ast.Module)):
                if not is_outside:
                    yield parent
                is_outside = False
            node = parent

    def _is_fallback(self, node: ast.AST) -> bool:
        """`except ImportError: torch = None` leaves `torch` as usable as it ever is."""
        match self._syntax.parents[node]:
            case ast.Assign(_, ast.Constant(None)) as statement:
                return isinstance(self._syntax.parents[statement], ast.ExceptHandler)
        return False

    def _anchor(self, aliases: list[ast.alias]) -> int | None:
        return place_of(self._syntax.parents[aliases[0]]) if aliases else None

    def _target(self, binding: ast.AST) -> str:
        statement = self._syntax.parents[binding]
        if not isinstance(binding, ast.alias):
            return ""
        if isinstance(statement, ast.ImportFrom):
            return f"{'.' * statement.level}{statement.module}.{binding.name}"
        return binding.name if binding.asname else binding.name.partition(".")[0]

    def _is_visible(self, alias: ast.alias, at: ast.AST) -> bool:
        """Tell whether the import has certainly run by the time that `at` does."""
        syntax = self._syntax
        statement = syntax.statement_of(alias)
        while isinstance(outer := syntax.parents[statement], ast.Try) and statement in outer.body:
            statement = outer
        is_deferred = False
        for node in (at, *syntax.ancestors(at)):
            is_deferred |= node is not at and isinstance(node, FUNCTIONS)
            if isinstance(node, ast.stmt) and syntax.parents[node] is syntax.parents[statement]:
                if is_deferred and isinstance(syntax.parents[node], ast.ClassDef):
                    return False
                is_earlier = syntax.span(alias).start < syntax.span(syntax.statement_of(at)).start
                return node in syntax.block_of(statement) and is_earlier
        return False


def bound_name(node: ast.AST) -> str | None:
    if type(node) is ast.Name:
        return None if type(node.ctx) is ast.Load else node.id
    if type(node) is ast.arg:
        return node.arg
    if type(node) is ast.alias:
        return node.asname or node.name.partition(".")[0]
    return getattr(node, "name", None) if type(node) in _DEFINITIONS else None
