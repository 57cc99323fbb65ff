import ast
import re
from collections.abc import Callable

from mlmigrate.api import (
    Attribute,
    Call,
    Function,
    Match,
    Name,
    Node,
    Project,
    Subscript,
    end_of,
    fix,
    rule,
)
from mlmigrate_codemods.torch.common.training import executed, is_optimizer, library_classes

_LAYER = re.compile(r"torch\.nn\.(Linear|Bilinear|Conv|Embedding|LSTM|GRU|RNN|Sequential|Module$)")
# Tests of these come out the same in every step of training.
_STEADY = re.compile(r"None|training|\.(dim|size|shape)\b|\b(is_)?(train|test|eval)\b")
_GRADS = ("grad", "_grad")
_CHOICES = (ast.If, ast.IfExp, ast.BoolOp, ast.Subscript)
_LOOPS = (ast.For, ast.While)


@rule(
    "torch/zero-grad",
    on=".zero_grad()",
    changed="2.0",
    silent=True,
    symptoms=["AttributeError: 'NoneType' object has no attribute"],
    clue=r"\.grad\.\w+_\(",
)
def zero_grad(call: Call) -> Match | None:
    """Pass `set_to_none=False` where it matters that gradients are zeros and not None.

    It matters where `.grad` is used before the next `backward`, and where gradients are shared by
    assignment. It also matters where a layer is unused in some steps, since momentum and weight
    decay now skip a parameter whose gradient is None.

         net = nn.Linear(2, 2)
        -net.zero_grad()
        +net.zero_grad(set_to_none=False)
         net.weight.grad.add_(1)
    """
    owner = call.receiver
    if owner is None or call.args or call.ast.keywords or call.callees:
        return None
    if is_optimizer(owner) or any(map(_LAYER.match, library_classes(owner))):
        evidence = _read_before_backward(call) or _branch_in_loop(call) or _cause(call, _causes)
    else:  # perhaps a wrapper that hands the call on
        evidence = _cause(call, _gradients_seen_none)
    if evidence is None:
        return None
    message = "`zero_grad()` sets gradients to None now."
    return fix(
        call, message, call.add_argument("set_to_none", "False"), safe=True, evidence=evidence
    )


def _cause(call: Call, find: Callable[[Project], list[tuple[Node, str]]]) -> str | None:
    return next((why for at, why in call.project.shared(find) if at.is_connected_to(call)), None)


def _read_before_backward(call: Call) -> str | None:
    if not call.project.shared(_reads_gradients):
        return None
    outer = next(n for n in call.ancestors if isinstance(n.ast, _LOOPS) or n == call.scope)
    nodes = list(executed(outer))
    start = nodes.index(call)
    next_round = nodes[:start] if isinstance(outer.ast, _LOOPS) else []
    for node in nodes[start:] + next_round:
        if isinstance(node, Call) and node.method == "backward":
            return None
        if _is_grad(node) and not _is_checked(node):
            return f"`{node.text}` is used before the next `backward`, at {node.where}"
    return None


def _reads_gradients(project: Project) -> bool:
    return any(map(_is_grad, project.mentioning("grad", ast.Attribute)))


def _is_grad(node: Node) -> bool:
    if not isinstance(node, Attribute) or node.name not in _GRADS or node.qualname:
        return False
    is_set = isinstance(node.ast.ctx, ast.Store) and not isinstance(node.parent.ast, ast.AugAssign)
    return not is_set and not isinstance(node.parent.ast, ast.Compare)


def _is_checked(grad: Node) -> bool:
    filters = (
        t for n in grad.ancestors for g in n.children("generators") for t in g.children("ifs")
    )
    return any("grad is" in ast.unparse(test.ast) for test in (*dict(grad.conditions), *filters))


def _branch_in_loop(call: Call) -> str | None:
    loop = next((n for n in call.ancestors if isinstance(n.ast, ast.For)), None)
    if loop is None:
        return None
    backwards = [n for n in loop.walk() if isinstance(n, Call) and n.method == "backward"]
    if len(backwards) != 1:
        return None
    always = {test for test, _ in backwards[0].conditions}
    earlier = [node for node in loop.walk() if end_of(node) < end_of(backwards[0])]
    inputs, loss = list(loop.child("target").walk()), backwards[0].receiver
    terms = [source for source in loss.sources() if source in earlier] if loss else []
    optional = (term for term in terms if _is_in_varying_branch(term, inputs, always))
    idle = _optional_layer(earlier, inputs, always) or next(optional, None)
    return _sits_out(idle) if idle else None


def _causes(project: Project) -> list[tuple[Node, str]]:
    """Return what makes it matter for every `zero_grad` of a program."""
    shares = filter(_shares_gradient, project.mentioning("grad", ast.Assign))
    causes = [(node, f"gradients are shared by assignment at {node.where}") for node in shares]
    causes += _gradients_seen_none(project)
    for node in project.mentioning("def forward", ast.FunctionDef):
        is_forward = isinstance(node, Function) and node.name == "forward"
        inputs = node.child("args").children("args")[1:] if is_forward else []
        is_varied = inputs and any(isinstance(part, _CHOICES) for part in ast.walk(node.ast))
        if is_varied and (layer := _optional_layer(list(node.walk()), inputs, set())):
            causes.append((layer, _sits_out(layer)))
    return causes


def _gradients_seen_none(project: Project) -> list[tuple[Node, str]]:
    causes = []
    for grad in project.mentioning("grad", ast.Attribute) if project.has_run else ():
        # One that was never anything else has had no `backward`, which `zero_grad` cannot help.
        kinds = {seen.is_a("builtins.NoneType") for seen in grad.seen}
        if _is_grad(grad) and kinds == {True, False} and grad.has_failed_with("NoneType"):
            causes.append((grad, f"`{grad.text}` was None at {grad.where}"))
    return causes


def _shares_gradient(node: Node) -> bool:
    sides = (
        [*node.children("targets"), *node.children("value")]
        if isinstance(node.ast, ast.Assign)
        else []
    )
    return bool(sides) and all(isinstance(n, Attribute) and n.name in _GRADS for n in sides)


def _sits_out(layer: Node) -> str:
    return f"`{layer.text}` at {layer.where} sits out some steps"


def _optional_layer(nodes: list[Node], inputs: list[Node], always: set[Node]) -> Node | None:
    """A layer or weight whose use depends on chance, or on what changes from step to step."""
    for node in nodes:
        used = node.function if isinstance(node, Call) else node
        is_layer = isinstance(node, Call) and any(map(_LAYER.match, library_classes(used)))
        is_weight = isinstance(node, Name | Attribute) and any(
            origin.qualname == "torch.nn.Parameter" for origin in node.origins()
        )
        if is_layer or is_weight:
            is_chosen = isinstance(used, Subscript) and _varies(used.index, inputs)
            if is_chosen or _is_in_varying_branch(node, inputs, always):
                return used
    return None


def _is_in_varying_branch(node: Node, inputs: list[Node], always: set[Node]) -> bool:
    branches = (test for test, _ in node.conditions if test.parent in node.ancestors)
    varying = (test for test in branches if test not in always and _varies(test, inputs))
    return not all(_is_used_either_way(node, test.parent) for test in varying)


def _is_used_either_way(node: Node, branch: Node) -> bool:
    if not isinstance(node, Call) or not isinstance(branch.ast, ast.If):
        return False

    def calls_it(block: list[Node]) -> bool:
        parts = (n for line in block if not hasattr(line.ast, "body") for n in line.walk())
        return any(isinstance(n, Call) and n.function.is_spelt_like(node.function) for n in parts)

    return calls_it(branch.children("body")) and calls_it(branch.children("orelse"))


def _varies(test: Node, inputs: list[Node]) -> bool:
    if _STEADY.search(ast.unparse(test.ast)):
        return False
    varying = {node.definition for node in inputs}
    return any(
        (isinstance(n, Name) and n.definition in varying and n.value.constant is ...)
        or re.search(r"\brand", n.qualname or "")
        for n in test.walk()
    )
