import ast

from mlmigrate.api import (
    Match,
    Name,
    Node,
    Project,
    Subscript,
    attribute_on,
    fix,
    report,
    rule,
    start_of,
)
from mlmigrate_codemods.python.common.era import is_python2
from mlmigrate_codemods.python.common.nodes import variables


def _namesakes(module: Node) -> list[Node]:
    handlers = module.project.shared(_handlers).get(module.path, {})
    return module.all_in_file(ast.Name, where=lambda name: name.id in handlers) if handlers else []


@rule(
    "python/exception-variable",
    on=ast.Name,
    only_at=_namesakes,
    changed="3.0",
    errors=["AttributeError: '...Error' object has no attribute 'message'"],
    symptoms=[
        "NameError: name '...' is not defined",
        "UnboundLocalError: ...",
        "TypeError: '...Error' object is not subscriptable",
    ],
)
def exception_variable(use: Name) -> Match | None:
    """Read a caught exception through `str` or `args`, and report a use after its `except` block.

     try:
         int('a')
     except ValueError as error:
    -    print(error.message)
    +    print(str(error))
    """
    handler = _handler(use)
    if handler is None or not isinstance(use.ast.ctx, ast.Load):
        return None
    if handler not in use.ancestors:
        if not is_python2(use):
            return None  # it was unbound when the code was written, too
        advice = "Assign it to another variable inside the block."
        return report(use, f"`{use.name}` is unbound after its `except` block now. {advice}")
    kinds = [
        kind for caught in handler.children("type") for kind in caught.children("elts") or [caught]
    ]
    if not all((kind.qualname or "").startswith("builtins.") for kind in kinds):
        return None
    parent = use.parent
    if not isinstance(getattr(parent.ast, "ctx", None), ast.Load) or _is_probed(use):
        return None
    if attribute_on(use) == "message":
        edit = parent.replace("str({error})", error=use)
        return fix(parent, "Exceptions have lost `message`.", edit, safe=False)
    if isinstance(parent, Subscript) and parent.receiver == use:
        edit = use.replace("{error}.args", error=use)
        return fix(parent, "Exceptions cannot be indexed now.", edit, safe=True)
    return None


def _handler(use: Name) -> Node | None:
    """The `except ... as` that alone gives the variable its value."""
    named = use.project.shared(_handlers).get(use.path, {}).get(use.name, [])
    handlers = [handler for handler in named if handler.scope == use.scope]
    earlier = [handler for handler in handlers if start_of(handler) < start_of(use)]
    if not earlier or use.value.known or any(variables(use.scope, use.name, ast.Store)):
        return None
    is_parameter = any(
        getattr(n.ast, "arg", None) == use.name
        for n in use.scope.walk()
        if isinstance(n.ast, ast.arg)
    )
    return None if is_parameter else max(earlier, key=lambda h: (h in use.ancestors, start_of(h)))


def _handlers(project: Project) -> dict[str, dict[str, list[Node]]]:
    """Return the handlers by their file and the name that they bind."""
    handlers: dict[str, dict[str, list[Node]]] = {}
    for node in project.mentioning("except", ast.ExceptHandler):
        if node.ast.name:
            handlers.setdefault(node.path, {}).setdefault(node.ast.name, []).append(node)
    return handlers


def _is_probed(use: Node) -> bool:
    return any(inner.literal == "message" for test, _ in use.conditions for inner in test.walk())
