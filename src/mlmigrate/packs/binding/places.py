"""Where a keyword argument is written: at the call, in an unpacked dict, or at a wrapper's call."""

import ast
from collections.abc import Callable, Iterator

from mlmigrate.frozen import frozen
from mlmigrate.nodes.kinds import Call, Function, Subscript
from mlmigrate.nodes.node import Node
from mlmigrate.nodes.questions import method_called_on
from mlmigrate.rewrite.edits import Edit


@frozen
class Place:
    value: Node
    key: Node | None = None
    """The string, where the argument is an item of a dict."""
    position: int | None = None
    """Its index among the call's arguments, where it has no keyword."""

    def rename(self, name: str) -> Edit:
        if self.key:
            return self.key.replace(repr(name))
        call = self.value.parent
        assert isinstance(call, Call)
        return call.set_keyword(self.value, name)

    def removal(self) -> Edit | None:
        """An item of a dict display has none."""
        if self.key is None:
            return self.value.delete()
        statement = self.value.parent
        is_assignment = isinstance(statement.ast, ast.Assign) and len(statement.ast.targets) == 1
        return statement.delete() if is_assignment else None


def keyword_places(call: Call, name: str) -> list[Place]:
    if name in call.keywords:
        return [Place(call.keywords[name])]
    # Looking for the word first saves following `**kwargs` through a whole framework.
    if not call.unpacked or not call.project.has_word(name):
        return []
    return list(dict.fromkeys(_unpacked_places(call, name, {call})))


def other_reader(call: Call, name: str, is_alike: Callable[[Call], object]) -> Node | None:
    """A place that needs an unpacked dict to keep the key. Calls that are alike do not."""
    if name in call.keywords:
        return None
    calls = [call]
    for unpacking in calls:
        for mapping in _mappings(unpacking):
            calls += [caller for caller in _callers(mapping, name) if caller not in calls]
    for use in (use for c in calls for mapping in _mappings(c) for use in mapping.uses()):
        parent = use.parent
        if _key_at(use, name) and isinstance(parent.ast.ctx, ast.Load | ast.Del):
            return use
        method = method_called_on(use)
        if method and any(argument.literal == name for argument in method.args):
            return use
        if isinstance(parent.ast, ast.Compare) and parent.child("left").literal == name:
            return use
        is_unpacked = isinstance(parent, Call) and use in parent.unpacked
        if is_unpacked and isinstance(parent, Call) and not (parent in calls or is_alike(parent)):
            return use
    return None


def _unpacked_places(call: Call, name: str, seen: set[Call]) -> Iterator[Place]:
    for mapping in _mappings(call):
        yield from _written_in(mapping, name)
        for use in mapping.uses():
            yield from _stored_through(use, name)
        for caller in _callers(mapping, name):
            if name in caller.keywords:
                yield Place(caller.keywords[name])
            elif caller not in seen:
                seen.add(caller)
                yield from _unpacked_places(caller, name, seen)


def _mappings(call: Call) -> list[Node]:
    return [origin for mapping in call.unpacked for origin in mapping.origins()]


def _callers(mapping: Node, name: str) -> list[Call]:
    """For a `**kwargs` parameter, the calls that may put the keyword into it and nowhere else."""
    function = mapping.parent.parent
    if not isinstance(function, Function) or function.ast.args.kwarg is not mapping.ast:
        return []
    if any(isinstance(n.ast, ast.arg) and n.ast.arg == name for n in mapping.parent.children()):
        return []
    return [c for c in function.callers if isinstance(c, Call) and c.callees == [function]]


def _written_in(mapping: Node, name: str) -> Iterator[Place]:
    if isinstance(mapping.ast, ast.Dict):
        keys = iter(mapping.children("keys"))
        for has_key, value in zip(mapping.ast.keys, mapping.children("values"), strict=True):
            if has_key and (key := next(keys)).literal == name:
                yield Place(value, key)
    elif isinstance(mapping, Call) and name in mapping.keywords:
        fills_dict = mapping.qualname == "builtins.dict" or mapping.method == "update"
        if fills_dict:
            yield Place(mapping.keywords[name])


def _stored_through(use: Node, name: str) -> Iterator[Place]:
    """Examples are `use[name] = value` and `use.update(name=value)`."""
    key, statement, method = _key_at(use, name), use.parent.parent, method_called_on(use)
    if (
        key
        and use.parent in statement.children("targets")
        and isinstance(statement.ast, ast.Assign)
    ):
        yield Place(statement.child("value"), key)
    elif method and method.method == "update":
        for part in (method, *method.args):
            yield from _written_in(part, name)


def _key_at(use: Node, name: str) -> Node | None:
    parent = use.parent
    is_indexed = isinstance(parent, Subscript) and parent.receiver == use
    return parent.child("slice") if is_indexed and parent.child("slice").literal == name else None
