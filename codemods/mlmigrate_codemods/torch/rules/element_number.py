import ast
from collections.abc import Iterator
from itertools import islice

from mlmigrate.api import (
    Call,
    Edit,
    Match,
    Node,
    Primitive,
    Subscript,
    attribute_on,
    cannot_tell,
    fix,
    is_string,
    report,
    rule,
)
from mlmigrate_codemods.torch.common.evidence import (
    has_open_rank,
    is_always_tensor,
    is_written_here,
    tensor,
)
from mlmigrate_codemods.torch.common.numbers import (
    Need,
    is_key,
    need_of_items,
    needs_of,
    restore_number,
)
from mlmigrate_codemods.torch.model.facts import ANY_SHAPE, INTEGERS, TENSOR, Grad

_HASHERS = ("builtins.set", "builtins.frozenset", "collections.Counter")
_COLLECTORS = (
    *_HASHERS,
    "builtins.list",
    "builtins.sorted",
    "builtins.tuple",
    "builtins.map",
)
_USES_SEARCHED = 20
_MESSAGE = "The elements of a 1-D tensor were Python numbers and are 0-d tensors now."


def _places_in(module: Node) -> Iterator[Node]:
    """An assignment matters only if it unpacks."""
    yield from module.all_in_file(ast.Subscript, ast.For, ast.comprehension)
    for items in module.all_in_file(ast.Tuple, ast.List):
        if isinstance(items.ast.ctx, ast.Store):
            yield items.parent


@rule(
    "torch/element-number",
    on=[
        ast.Subscript,
        ast.For,
        ast.comprehension,
        ast.Assign,
        *(f"{name}()" for name in _COLLECTORS),
    ],
    only_at=_places_in,
    changed="0.4",
    silent=True,
    symptoms=["KeyError: tensor(..."],
    clue=r"KeyError: tensor\(\d+[,)]",
)
def element_number(node: Node) -> Match | None:
    """Add `.item()` or `.tolist()` where an element of a tensor has to be a Python number.

    A 0-d tensor hashes by identity, so dicts and sets miss it. It is also a view, so it changes
    when its tensor does, and a swap duplicates it. Uses that work as before are left alone.

         words = {0: 'the', 1: 'cat'}
        -text = [words[token] for token in torch.LongTensor([0, 1])]
        +text = [words[token] for token in torch.LongTensor([0, 1]).tolist()]
    """
    if isinstance(node, Subscript):
        return _element(node) or _seen_keys([node]) or _doubt_about_element(node)
    variables = [item for _, items in _iterations(node) for item in items]
    needs = {
        whole: need for whole, items in _iterations(node) if (need := _need_of_list(whole, items))
    }
    if not needs:
        return _seen_keys(variables) or _keys_of_some_callers(variables) or _doubt_about_items(node)
    first, need = next(iter(needs.items()))
    if not all(map(is_always_tensor, needs)):
        advice = f"{_MESSAGE} Add `.tolist()` where it is a tensor."
        return _seen_keys(variables) or report(first, advice, str(need))
    return fix(first, _MESSAGE, *map(_as_list, needs), safe=False, evidence=str(need))


def _as_list(whole: Node) -> Edit:
    """A field of a loader's batch may as well be a tuple of texts, such as file names."""
    belief = tensor(whole)
    is_shown = belief.is_certain or belief.ranks or any(map(attribute_on, whole.uses()))
    if is_shown or not isinstance(whole.ast, ast.Name):
        return whole.replace("{x}.tolist()", x=whole)
    return whole.replace("{x}.tolist() if torch.is_tensor({x}) else {x}", x=whole)


def _seen_keys(items: list[Node]) -> Match | None:
    """A run has seen these used as keys while they were 0-d. `int` also suits other callers."""
    if not items or not items[0].project.has_run:
        return None
    uses = (use for item in items for use in islice(item.uses(), _USES_SEARCHED))
    keys = list(dict.fromkeys(use for use in uses if _was_whole_element(use) and is_key(use)))
    edits = [key.replace("int({x})", x=key) for key in keys]
    return fix(keys[0], _MESSAGE, *edits, safe=False) if keys else None


def _keys_of_some_callers(items: list[Node]) -> Match | None:
    """These keys are elements of an integer tensor for some callers, and integers for others."""
    mixed = [item for item in items if _is_element_or_integer(item)]
    keys = [use for item in mixed for use in islice(item.uses(), _USES_SEARCHED) if is_key(use)]
    edits = [key.replace("int({x})", x=key) for key in keys if _is_element_or_integer(key)]
    return fix(keys[0], _MESSAGE, *edits, safe=False) if edits else None


def _is_element_or_integer(node: Node) -> bool:
    belief, numbers = tensor(node, or_number=True), node.value.of(Primitive)
    are_whole = belief.dtypes <= set(INTEGERS) and {number.type for number in numbers} == {int}
    return are_whole and belief.has_sure_dtype and belief.ranks <= {0}


def _was_whole_element(node: Node) -> bool:
    elements = [seen for seen in node.seen if seen.is_a(TENSOR)]
    are_whole = all(seen.shape == () and "int" in seen.dtype for seen in elements)
    others = [seen for seen in node.seen if seen not in elements]
    are_numbers = all(seen.is_a("builtins.int", "numpy.integer") for seen in others)
    return bool(elements) and are_whole and are_numbers


def _doubt_about_element(node: Subscript) -> Match | None:
    is_open = isinstance(node.ast.ctx, ast.Load) and has_open_rank(node.receiver)
    is_open = is_open and has_open_rank(node) and not is_string(node.index)
    return cannot_tell(node.receiver) if is_open and _is_hashed(node) else None


def _doubt_about_items(node: Node) -> Match | None:
    """What may be a vector has its items put in a set or used as keys."""
    wholes = [
        whole
        for whole, items in _iterations(node)
        if has_open_rank(whole) and (node.qualname in _HASHERS or any(map(_is_hashed, items)))
    ]
    return cannot_tell(*wholes) if wholes else None


def _is_hashed(item: Node) -> bool:
    return any(map(is_key, islice(item.uses(), _USES_SEARCHED)))


def _iterations(node: Node) -> list[tuple[Node, list[Node]]]:
    """Return what is iterated over here, each with the variables that get its items."""
    if isinstance(node, Call):
        return [(whole, []) for whole in node.args[node.qualname == "builtins.map" :][:1]]
    if isinstance(node.ast, ast.Assign):
        targets = node.children("targets")[0].children("elts")
        return [(node.child("value"), targets)] if targets else []
    return _columns(node.child("iter"), node.child("target"))


def _columns(source: Node, target: Node) -> list[tuple[Node, list[Node]]]:
    name = source.qualname if isinstance(source, Call) else None
    if name not in ("builtins.zip", "builtins.enumerate"):
        return [(source, [target])]
    targets = target.children("elts")[name == "builtins.enumerate" :]
    pairs = zip(source.children("args"), targets, strict=False)
    return [column for pair in pairs for column in _columns(*pair)]


def _need_of_list(whole: Node, items: list[Node]) -> Need | None:
    belief = tensor(whole)
    if not belief or belief.ranks - {1} or belief.grad > Grad.MAYBE:
        return None
    if not all(isinstance(item.ast, ast.Name) for item in items):
        return None
    outcomes = [
        needs_of(item) for item in items or islice(whole.parent.item_uses(), _USES_SEARCHED)
    ]
    if any(is_tensor_too for _, is_tensor_too in outcomes):
        return None
    needs = [need for found, _ in outcomes for need in found]
    if not items:  # a call such as `list(x)`
        needs += filter(None, map(need_of_items, [whole, *whole.parent.uses()]))
    is_plain = bool(belief.ranks) and belief.grad is Grad.NO
    return next((need for need in needs if need.is_strict or is_plain), None)


def _element(node: Subscript) -> Match | None:
    whole, belief = tensor(node.receiver), tensor(node)
    if not (isinstance(node.ast.ctx, ast.Load) and whole and belief.was_number):
        return None
    may_be_single = all(fact.shape in ((1,), ANY_SHAPE) for fact in whole.facts)
    is_for_scalar_index = (
        may_be_single and node.index.literal in (0, -1) and _is_unwrapped(node.receiver)
    )
    if 0 in whole.ranks or belief.ranks - {0} or is_for_scalar_index:
        return None
    match = restore_number(node, _MESSAGE)
    if match is None and belief.rank == 0 and belief.grad is Grad.NO and (need := _aliasing(node)):
        match = fix(
            node, _MESSAGE, node.replace("{x}.item()", x=node), safe=False, evidence=str(need)
        )
    if match and not is_always_tensor(node.receiver):
        return report(node, f"{_MESSAGE} Add `.item()` where it is a tensor.", match.evidence)
    return match


def _is_unwrapped(node: Node) -> bool:
    is_data = any(attribute_on(inner) == "data" for inner in node.walk())
    return is_data and not isinstance(node, Subscript)


def _order(node: Node) -> tuple[int, int]:
    statement = node.statement.ast
    return statement.lineno, statement.col_offset


def _aliasing(element: Subscript) -> Need | None:
    """The element was a copy. That matters if it, or its tensor, is written to afterwards."""
    statement, uses = element.statement, list(element.uses())
    if not isinstance(statement.ast, ast.Assign) or any(map(attribute_on, uses)):
        return None
    value, targets = statement.child("value"), statement.children("targets")
    if element.parent == value and isinstance(value.ast, ast.Tuple):
        written = [
            t for target in targets for t in target.children("elts") if isinstance(t, Subscript)
        ]
        if any(target.receiver.is_spelt_like(element.receiver) for target in written):
            return Need(element, "is swapped, and is a view now,", is_strict=False)
    if element != value or not isinstance(targets[0].ast, ast.Name):
        return None
    last_read = max(_order(use) for use in uses if use.scope == element.scope)
    between = (
        node
        for node in element.scope.walk()
        if _order(element) < _order(node) < last_read and node.is_spelt_like(element.receiver)
    )
    write = next(filter(is_written_here, (*uses, *between)), None)
    return Need(write, "is a view now, and is written to", is_strict=False) if write else None
