import ast
from dataclasses import replace

from mlmigrate.api import Attribute, Call, Function, Match, Node, cannot_tell, fix, report, rule
from mlmigrate_codemods.torch.common.wrappers import unwrap
from mlmigrate_codemods.torch.volatility.function_flow import is_tensor_flag
from mlmigrate_codemods.torch.volatility.spread import is_cleared, spread


@rule(
    "torch/volatile",
    on=["torch.autograd.Variable()", ".volatile"],
    changed="0.4",
    silent=True,
    needs="0.4.1",
    errors=["UserWarning: volatile was removed and now has no effect"],
)
def volatile(node: Node) -> Match | None:
    """Replace `volatile` with `torch.no_grad()` around the code that uses the value.

    A `volatile` value switched off autograd for everything that was computed from it. The flag is
    ignored now, so graphs are kept in memory, and gradients flow where they did not. The rule
    follows the value out of batching helpers and loaders to the function that runs the model. A
    function that only evaluates gets the decorator, and one that also trains gets a `with` block. A
    flag that varies becomes `torch.set_grad_enabled`.

         net = nn.Linear(2, 2)
        +@torch.no_grad()
         def predict(x):
        -    return net(Variable(x, volatile=True))
        +    return net(x)
    """
    outcomes = node.project.shared(spread)
    if outcome := outcomes.get(node):
        if outcome.problem and _is_never_set(node):
            return cannot_tell(node)  # only a caller outside the project could set it
        if outcome.problem:
            advice = (
                "`volatile` is ignored now. Run the code that uses this under `torch.no_grad()`."
            )
            return replace(report(node, advice, outcome.problem), fits_any_source=True)
        own = unwrap(node) if isinstance(node, Call) else [node.statement.delete()]
        message = "`volatile` is ignored now; `torch.no_grad()` has taken its place."
        match = fix(node, message, *own, *outcome.edits, safe=False, evidence=outcome.evidence)
        # Where the flag was ignored already, code may have come to train on the value.
        return replace(match, fits_any_source=not any(map(_trains, outcome.scopes)))
    if not isinstance(node, Attribute) or not is_tensor_flag(node):
        return None
    if isinstance(node.ast.ctx, ast.Load):
        if isinstance(node.parent, Call) and node.parent in outcomes:
            return None
        edit = node.replace("not torch.is_grad_enabled()")
        match node.parent.ast:
            case ast.UnaryOp(ast.Not()) | ast.Compare(
                _, [ast.Eq() | ast.Is()], [ast.Constant(False)]
            ):
                edit = node.parent.replace("torch.is_grad_enabled()")
        return fix(node, "`volatile` is always False now.", edit, safe=False)
    if is_cleared(node, node.scope) and any(node.scope in o.scopes for o in outcomes.values()):
        return None  # it goes with the flag that it clears
    is_unresolved = any(o.problem for source, o in outcomes.items() if source.scope == node.scope)
    if is_unresolved or node.statement.children("targets") != [node]:
        return report(node, "Clearing `volatile` does nothing now. End the `no_grad` block here.")
    return fix(node, "Clearing `volatile` does nothing now.", node.statement.delete(), safe=False)


def _trains(scope: Node) -> bool:
    return any(isinstance(node, Attribute) and node.name == "backward" for node in scope.walk())


def _is_never_set(source: Node) -> bool:
    """The flag is a parameter that is off by default, in a function that nothing calls."""
    flag = source.arg(2, "volatile") if isinstance(source, Call) else None
    function = source.scope
    if flag is None or not isinstance(function, Function) or function.callers:
        return False
    given = [origin for origin in flag.origins() if not isinstance(origin.ast, ast.arg)]
    return bool(given) and all(origin.literal is False for origin in given)
