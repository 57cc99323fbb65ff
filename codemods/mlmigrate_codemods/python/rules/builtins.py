import ast

from mlmigrate.api import Call, Edit, Match, Name, Node, call_of, fix, report, rule
from mlmigrate_codemods.python.common.nodes import callee, is_builtin, variables

_RENAMED = {
    "StandardError": "Exception",
    "basestring": "str",
    "intern": "sys.intern",
    "long": "int",
    "raw_input": "input",
    "reduce": "functools.reduce",
    "reload": "importlib.reload",
    "unichr": "chr",
    "unicode": "str",
    "xrange": "range",
}
_CMP = '''\
def {name}(a, b):
    """Return -1, 0 or 1, as Python 2's `cmp` did."""
    if a is None or b is None:
        return (a is not None) - (b is not None)
    return int(a > b) - int(a < b)'''
_ADVICE = {
    "buffer": "Use `memoryview` or a slice.",
    "coerce": "Convert the numbers yourself.",
    "file": "Use `open`, or `io.IOBase` for the type.",
}


@rule(
    "python/builtins",
    on=[f"builtins.{name}" for name in (*_RENAMED, *_ADVICE, "apply", "cmp", "execfile")],
    changed="3.0",
    errors=["NameError: name 'xrange' is not defined"],
)
def builtins(node: Node) -> Match | None:
    """Replace `xrange`, `unicode`, `long`, `reduce`, `cmp` and the other lost builtins.

    A name that the file defines or imports for itself is left alone.

        -steps = [unicode(n) for n in xrange(3)]
        +steps = [str(n) for n in range(3)]
    """
    if not isinstance(node, Name) or not is_builtin(node) or _has_stand_in(node) or _is_probe(node):
        return None
    name, call = node.name, call_of(node)
    if name == "unicode" and call and len(call.args) + len(call.keywords) > 1:
        return None  # python/decode
    if name == "reload" and call and [arg.qualname for arg in call.args] == ["sys"]:
        return None  # python/default-encoding
    edit = _merged(node) or _replacement(node, call)
    if edit is None:
        return report(node, f"`{name}` is gone. {_ADVICE.get(name, 'Write out what it did.')}")
    return fix(node, f"`{name}` is gone.", edit, safe=True)


def _has_stand_in(node: Name) -> bool:
    """As in `try: unicode` with `except: unicode = str`, or where it is a variable after all."""
    if any(variables(node.scope, node.name, ast.Store)):
        return True
    attempt = node.statement.parent
    handlers = attempt.children("handlers") if len(attempt.children("body")) <= 2 else []
    return any(any(variables(h, _RENAMED.get(node.name, ""))) for h in handlers)


def _is_probe(node: Name) -> bool:
    """It is named only to see whether that raises, and so which Python this is."""
    statement, attempt = node.parent, node.parent.parent
    is_bare = isinstance(statement.ast, ast.Expr | ast.Assign)
    if not is_bare or statement not in attempt.children("body")[:1]:
        return False
    handlers = attempt.children("handlers")
    caught = (ast.unparse(handler.ast.type or ast.Name("Exception")) for handler in handlers)
    return any("Exception" in names or "NameError" in names for names in caught)


def _merged(node: Name) -> Edit | None:
    """`isinstance(n, (int, long))` needs `int` only once."""
    kinds = node.parent
    if not isinstance(kinds.ast, ast.Tuple) or callee(kinds.parent) != "isinstance":
        return None
    items = kinds.children("elts")
    names = [
        _RENAMED.get(item.name, item.name)
        if is_builtin(item) and isinstance(item, Name)
        else f"{{k{n}}}"
        for n, item in enumerate(items)
    ]
    distinct = list(dict.fromkeys(names))
    if len(distinct) == len(names):
        return None
    template = distinct[0] if len(distinct) == 1 else f"({', '.join(distinct)})"
    return kinds.replace(template, **{f"k{n}": item for n, item in enumerate(items)})


def _replacement(node: Name, call: Call | None) -> Edit | None:
    if node.name == "unicode" and call and (owner := call.arg(0)) and owner.members("__unicode__"):
        return call.replace("{owner}.__unicode__()", owner=owner)  # `str` does not look for it
    if new := _RENAMED.get(node.name):
        return node.rename(new) if "." in new else node.replace(new)
    if node.name == "cmp":
        return node.replace("{cmp}", cmp=node.helper("compare", _CMP))
    if call is None or call.unpacks:
        return None
    holes = dict(zip("abc", call.args, strict=False))
    match node.name, len(call.args):
        case "file", _:
            return node.replace("open")
        case "apply", 1 | 2 | 3:
            return call.replace(f"{{a}}({', '.join(['*{b}', '**{c}'][: len(holes) - 1])})", **holes)
        case "execfile", 1 | 2 | 3 if call.args[0].is_pure:
            scopes = "".join(f", {{{name}}}" for name in holes if name != "a")
            return call.replace(
                f"exec(compile(open({{a}}, 'rb').read(), {{a}}, 'exec'){scopes})", **holes
            )
    return None
