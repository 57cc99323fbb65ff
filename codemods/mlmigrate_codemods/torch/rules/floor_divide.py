import ast

from mlmigrate.api import (
    Call,
    Match,
    Node,
    Operation,
    Primitive,
    Subscript,
    fix,
    provenance,
    report,
    rule,
    words,
)
from mlmigrate_codemods.torch.common.evidence import (
    both_forms,
    is_always_tensor,
    name_of,
    operand_pair,
    operands,
    tensor,
    versions,
)

_NEVER_NEGATIVE = words("abs randperm rand ones zeros eye sigmoid softmax relu exp sqrt norm")
_KEEPS_SIGN = words(
    "to cuda cpu long int float double view reshape unsqueeze squeeze expand repeat flatten sum "
    "clone detach contiguous t cumsum type_as"
)
_DEEPEST = 8
_MESSAGE = "`//` on tensors rounded toward zero, and rounds down now."


@rule(
    "torch/floor-divide",
    on=[ast.BinOp, ast.AugAssign, *both_forms("floor_divide", "floor_divide_")],
    changed="1.13",
    silent=True,
    errors=["UserWarning: __floordiv__ is deprecated, and its behavior will change"],
)
def floor_divide(node: Operation | Call) -> Match | None:
    """Keep `//` on tensors rounding toward zero; it rounds down now.

    What cannot be negative, such as indices and ranges, is left alone.

         offsets = torch.tensor([-3, 3])
        -cells = offsets // 2
        +cells = torch.div(offsets, 2, rounding_mode='trunc')
    """
    is_floor = not node.keywords if isinstance(node, Call) else node.operator == "//"
    if not is_floor or not (pair := operand_pair(node)):
        return None
    left, right = pair
    tensors = [x for x in pair if _is_surely_tensor(x) and not tensor(x).was_number]
    if not (tensors or node.qualname) or not any(_may_be_negative(x, 0) for x in pair):
        return None
    if isinstance(node, Call):
        new = "div_" if node.method == "floor_divide_" else "div" if node.receiver else "torch.div"
        edits = [node.function.rename(new), node.add_argument("rounding_mode", "'trunc'")]
    elif node.in_place and versions(node).starts_before("1.5"):  # it made a new tensor then
        if not left.is_pure:
            return report(node, f"{_MESSAGE} Assign `torch.div` with `rounding_mode='trunc'`.")
        edits = [node.replace("{a} = torch.div({a}, {b}, rounding_mode='trunc')", a=left, b=right)]
    elif node.in_place and left in tensors:
        edits = [node.replace("{a}.div_({b}, rounding_mode='trunc')", a=left, b=right)]
    elif node.in_place:
        return None
    else:
        edits = [node.replace("torch.div({a}, {b}, rounding_mode='trunc')", a=left, b=right)]
    evidence = provenance(tensors[0]) if tensors else ""
    return fix(
        node, _MESSAGE, *edits, safe=all(tensor(x).is_certain for x in tensors), evidence=evidence
    )


def _is_surely_tensor(node: Node) -> bool:
    """The arguments of a `forward` that nothing calls are only presumed to be tensors."""
    belief = tensor(node)
    if isinstance(node, Operation) and not belief.is_certain:  # arithmetic gives a guess a dtype
        return bool(belief) and any(map(_is_surely_tensor, (node.left, node.right)))
    return is_always_tensor(node) and bool(belief.is_certain or belief.dtypes or belief.ranks)


def _may_be_negative(node: Node, depth: int) -> bool:
    """A plain number is taken for a size unless it is written with a minus."""
    belief = tensor(node)
    if not belief:
        numbers = (fact.value for fact in node.value.of(Primitive))
        return isinstance(node.ast, ast.UnaryOp) or any(str(n).startswith("-") for n in numbers)
    if belief.dtypes and belief.dtypes <= {"index", "byte", "bool"}:
        return False
    return depth > _DEEPEST or any(_makes_negative(origin, depth + 1) for origin in node.origins())


def _makes_negative(maker: Node, depth: int) -> bool:
    parts: list[Node] | None = None
    if isinstance(maker, Operation) and maker.operator in ("+", "*", "/", "//", "%"):
        parts = [maker.left, maker.right]
    elif isinstance(maker, Subscript):
        parts = [maker.receiver]
    elif isinstance(maker, Call) and name_of(maker) in _NEVER_NEGATIVE:
        parts = []
    elif isinstance(maker, Call) and name_of(maker) == "arange":
        parts = maker.args
    elif isinstance(maker, Call) and name_of(maker) in _KEEPS_SIGN:
        parts = list(filter(None, operands(maker)[:1]))
    return parts is None or any(_may_be_negative(part, depth) for part in parts)
