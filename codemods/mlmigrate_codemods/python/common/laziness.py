"""Which uses need the list that Python 2 returned where Python 3 returns something lazy."""

import ast
from collections import Counter
from typing import Literal, NamedTuple

from mlmigrate.api import Call, Name, Node, Operation, Subscript, attribute_on, is_string, words
from mlmigrate_codemods.python.common.era import is_python2
from mlmigrate_codemods.python.common.nodes import (
    callee,
    containers,
    is_field,
    is_iterated,
    last_word,
    receiving_call,
    variables,
)

Kind = Literal["iterator", "view", "range"]

_READS_ONCE = words(
    "all any dict enumerate filter frozenset iter list map max min next reduce set sorted sum "
    "tuple zip bytearray Counter OrderedDict deque chain from_iterable cycle islice product "
    "combinations permutations groupby izip imap ifilter izip_longest zip_longest starmap "
    "nlargest nsmallest fromiter fromkeys fsum join extend update union intersection difference "
    "issubset issuperset writelines writerow writerows executemany imap_unordered tqdm "
    "clip_grad_norm clip_grad_norm_ ModuleList ParameterList apply_gradients namedtuple"
)
_SHOWS = words("print str repr format pprint write info debug warning")
_NO_LISTS = words("builtins.{dict str basestring unicode bytes int long float set} numpy.ndarray")
_SERIALISES = words("dump dumps safe_dump")
_CHANGES = words(
    "add append clear discard extend insert pop popitem remove reverse setdefault sort update"
)
_LIST_METHODS = words("append count extend index insert pop remove reverse sort")
_TESTS = (ast.If, ast.IfExp, ast.While, ast.Assert)
_LOOPS = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Need(NamedTuple):
    use: Node
    reason: str
    is_proved: bool = True
    fails: bool = False
    """It raises an error on every Python 3, so the file's age does not matter."""
    is_shown: bool = False
    """The items are only printed."""


def need_for_list(call: Call, kind: Kind) -> Need | None:
    if last_word(receiving_call(call)) == "iter":
        return None
    uses = list(call.uses())
    needs = [need for use in uses if (need := _need_at(use, kind))]
    if needs and (failure := next((need for need in needs if need.fails), None)):
        return failure
    if not is_python2(call) or any(map(is_stepped, uses)):
        return None
    if kind != "range" and (change := _change_to_source(call)):
        return Need(change, "is read while its source changes")
    needs += filter(None, [_second_pass(uses) if kind == "iterator" else None])
    needs += filter(None, [_escape(uses) if kind != "range" else None])
    return max(needs, key=lambda need: need.is_proved, default=None)


def is_stepped(use: Node) -> bool:
    return attribute_on(use) == "next" or callee(receiving_call(use)) == "next"


def _need_at(use: Node, kind: Kind) -> Need | None:
    parent, method = use.parent, attribute_on(use)
    if isinstance(parent, Subscript) and parent.receiver == use:
        if kind != "range" or not isinstance(parent.ast.ctx, ast.Load):
            return Need(use, "is indexed", fails=True)
        parts = parent.uses() if isinstance(parent.index.ast, ast.Slice) else ()
        # Slicing a slice may lead back here.
        return next(filter(None, (_need_at(p, kind) for p in parts if not _is_sliced(p))), None)
    if isinstance(parent, Subscript):
        return None if kind == "range" else Need(use, "is used as an index", fails=True)
    if method in _LIST_METHODS and (kind != "range" or method not in ("count", "index")):
        return Need(use, f"has `.{method}` called on it", fails=True)
    if isinstance(parent, Operation):
        return _need_in_operation(use, parent, kind)
    if call := receiving_call(use):
        return _need_in_call(use, call, kind)
    if isinstance(parent.ast, ast.Tuple) and _is_formatted(parent):
        return Need(use, "is formatted", is_shown=True)
    if kind == "iterator" and _is_tested(use):
        return Need(use, "is tested for being empty")
    if kind == "iterator" and isinstance(parent.ast, ast.Expr):
        return Need(use, "is run for its effects")
    return None


def _is_sliced(use: Node) -> bool:
    return isinstance(use.parent, Subscript) and isinstance(use.parent.index.ast, ast.Slice)


def _is_formatted(node: Node) -> bool:
    parent = node.parent
    return isinstance(parent, Operation) and parent.operator == "%" and is_string(parent.left)


def _is_tested(use: Node) -> bool:
    parent = use.parent.ast
    is_negated = isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not)
    is_test = isinstance(parent, _TESTS) and is_field(use, "test")
    return is_test or is_negated or isinstance(parent, ast.BoolOp)


def _need_in_operation(use: Node, operation: Operation, kind: Kind) -> Need | None:
    if operation.in_place and use == operation.right:
        return None
    if operation.operator in ("+", "*"):
        other = operation.left if use == operation.right else operation.right
        return Need(use, "is added or repeated", fails=containers(other) == {"list"})
    if operation.operator in ("==", "!="):
        return Need(use, "is compared")
    return Need(use, "is formatted", is_shown=True) if _is_formatted(use) else None


def _need_in_call(use: Node, call: Call, kind: Kind) -> Need | None:
    name, word = callee(call), last_word(call)
    # NumPy's namesakes of `sum` and `max` take an iterator for a single object.
    is_read = word in _READS_ONCE and (word == "fromiter" or not name.startswith("numpy."))
    if call.callees or is_read or name.startswith("torch.optim."):
        return None
    if name in ("len", "reversed", "bool"):
        return (
            Need(use, f"is given to `{name}`", fails=name != "bool") if kind == "iterator" else None
        )
    if word == "shuffle" or (kind != "range" and name in ("random.choice", "random.sample")):
        return Need(use, f"is given to `{word}`", fails=True)
    if word in _SHOWS and _is_in_error_message(call):
        return None
    if name == "isinstance" and call.args[1:] and _rules_out_lists(call.args[1]):
        return None
    if word in _SHOWS or word in _SERIALISES or name == "isinstance":
        return Need(use, f"is given to `{word}`", is_shown=word in ("print", "pprint"))
    is_stored = name in (".append", ".get", ".setdefault") and kind != "iterator"
    if kind == "range" or is_stored:
        return None
    fails = name in ("torch.stack", "torch.cat")
    is_proved = fails or name.startswith("numpy.")
    return Need(use, f"is given to `{call.function.text}`", is_proved, fails)


def _rules_out_lists(classes: Node) -> bool:
    """A test for these classes gave False for the list too."""
    names = {each.qualname or "" for each in classes.children("elts") or [classes]}
    return names <= _NO_LISTS


def _is_in_error_message(call: Call) -> bool:
    statement = call.statement
    is_message = isinstance(statement.ast, ast.Assert) and any(
        is_field(node, "msg") for node in (call, *call.ancestors) if node.parent == statement
    )
    return is_message or isinstance(statement.ast, ast.Raise)


def _second_pass(uses: list[Node]) -> Need | None:
    counts = Counter((use.scope, use.name) for use in uses if isinstance(use, Name))
    for use in uses:
        if isinstance(use, Name):
            is_repeated = counts[use.scope, use.name] > 1 or _outlives_binding(use)
        else:
            is_repeated = isinstance(use.ast, ast.Attribute | ast.Subscript)
        if is_repeated:
            return Need(use, "may be read more than once")
    return None


def _outlives_binding(use: Name) -> bool:
    """Tell whether control can come here twice after one assignment to the variable."""
    inner: Node = use
    for outer in use.ancestors:
        is_first_iterable = is_iterated(inner) or (
            isinstance(inner.ast, ast.comprehension)
            and inner == outer.children("generators")[0]
            and use in inner.child("iter").walk()
        )
        is_loop = isinstance(outer.ast, _LOOPS) and not is_first_iterable
        if is_loop or outer == use.scope:
            parameters = (n.ast.arg for n in outer.walk() if isinstance(n.ast, ast.arg))
            return use.name not in parameters and not any(variables(outer, use.name, ast.Store))
        inner = outer
    return False


def _escape(uses: list[Node]) -> Need | None:
    """It is kept or handed on, and some who read it cannot be seen."""
    for use in uses:
        parent = use.parent
        is_kept = any(
            not isinstance(t.ast, ast.Name | ast.Tuple | ast.List)
            for t in parent.children("targets")
        )
        is_item = isinstance(parent.ast, ast.List | ast.ListComp | ast.DictComp | ast.Yield)
        is_item |= isinstance(parent.ast, ast.Dict) and not _is_parameter_group(parent)
        is_packed = isinstance(parent.ast, ast.Tuple) and not any(
            u != use and isinstance(u, Name) for u in uses
        )
        is_returned = isinstance(parent.ast, ast.Return | ast.Lambda) and not getattr(
            use.scope, "callers", None
        )
        if is_kept or is_item or is_packed or is_returned:
            return Need(use, "is kept for later", is_proved=False)
    return None


def _is_parameter_group(group: Node) -> bool:
    return any(key.literal == "params" for key in group.children("keys"))


def _change_to_source(call: Call) -> Node | None:
    """Where a container that the call reads is changed before the reading is over."""
    sources = [call.receiver] if call.receiver else call.args
    reader: Node = call
    while last_word(receiving_call(reader)) in ("enumerate", "zip", "tqdm"):
        reader = reader.parent
    if isinstance(reader.parent.ast, ast.For):
        region = [n for line in reader.parent.children("body") for n in line.walk()]
        own_keys = {n.name for n in reader.parent.child("target").walk() if isinstance(n, Name)}
    elif isinstance(reader.parent.ast, ast.Assign):
        later = (n for n in call.scope.walk() if n.ast.lineno > call.statement.ast.end_lineno)
        region, own_keys = list(later), set()
    else:
        return None
    for node in region:
        is_candidate = isinstance(node.ast, ast.Name | ast.Attribute | ast.Subscript)
        if is_candidate and _is_changed(node, own_keys) and any(map(node.is_spelt_like, sources)):
            return node
    return None


def _is_changed(node: Node, own_keys: set[str]) -> bool:
    item = node.parent
    if not isinstance(item, Subscript) or item.receiver != node:
        return attribute_on(node) in _CHANGES
    is_replaced = isinstance(item.index, Name) and item.index.name in own_keys
    is_stored = isinstance(item.ast.ctx, ast.Store) and not is_replaced
    return is_stored or isinstance(item.ast.ctx, ast.Del)
