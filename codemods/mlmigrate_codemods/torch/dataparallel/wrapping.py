"""Which expressions hold a wrapper, and what is inside it."""

import ast
import re

from mlmigrate.api import Attribute, Call, Code, Function, Instance, Node, Object, Project, end_of
from mlmigrate_codemods.torch.model.layers import is_wrapper

DATA_PARALLEL = "torch.nn.DataParallel"
DISTRIBUTED = "torch.nn.DistributedDataParallel"
_FUNCTIONAL = "torch.nn.parallel.data_parallel"
_DEEPEST_CALLER = 4


def wraps_of(node: Node) -> list[Call]:
    """The `DataParallel(...)` and `DistributedDataParallel(...)` calls whose result may be here."""
    if not any(map(is_wrapper, node.value.of(Object))):
        return []
    wraps = {wrap: None for maker in _makers(node) for wrap in _behind(maker, set())}
    return [w for w in wraps if not (_always_precedes(node, w) or _is_of_other_model(node, w))]


def _is_of_other_model(part: Node, wrap: Call) -> bool:
    """A function that unwraps seems to give each of its callers the models of all of them."""
    if not isinstance(part, Attribute) or not (model := _given_to_unwrapper(part.receiver)):
        return False
    owners = [
        _given_to_unwrapper(target.receiver) or target.receiver
        for target in wrap.statement.children("targets")
        if isinstance(target, Attribute) and target.name == part.name
    ]
    return bool(owners) and not any(_models_in(model) & _models_in(owner) for owner in owners)


def _given_to_unwrapper(node: Node) -> Node | None:
    if not isinstance(node, Call) or len(node.args) != 1:
        return None
    is_unwrapper = any(_is_bare_choice(step) for callee in node.callees for step in callee.walk())
    return node.args[0] if is_unwrapper else None


def _models_in(node: Node) -> set[object]:
    insides = (inner(wrap) for maker in _makers(node) for wrap in _behind(maker, set()))
    models = [node] if node.value.of(Instance) else insides
    return {fact for model in models for fact in model.value.of(Instance)}


def _makers(node: Node) -> list[Node]:
    """Its origins, less those whose only way here is closed to wrappers."""
    if not any(map(_is_bare_choice, node.sources())):
        return node.origins()
    reached, pending = {node}, [node]
    while pending:
        step = pending.pop()
        earlier = set() if _is_bare_choice(step) else {*step.previous()} - reached
        reached |= earlier
        pending += earlier
    return [origin for origin in node.origins() if origin in reached]


def _is_bare_choice(node: Node) -> bool:
    """The last `m` of `m.module if is_parallel(m) else m`, or of two such `return` statements."""
    if isinstance(node.parent.ast, ast.IfExp):
        choices = [node.parent.child("body"), node.parent.child("orelse")]
    elif isinstance(node.parent.ast, ast.Return):
        returns = (step for step in node.scope.walk() if isinstance(step.ast, ast.Return))
        choices = [value for step in returns for value in step.children("value")]
    else:
        return False
    return any(
        isinstance(other, Attribute)
        and other.name == "module"
        and other.receiver.is_spelt_like(node)
        for other in choices
    )


def _behind(maker: Node, seen: set[Node]) -> list[Call]:
    """`.cuda()` and `.to()` return the wrapper itself."""
    if maker in seen or not isinstance(maker, Call):
        return []
    seen.add(maker)
    if maker.qualname in (DATA_PARALLEL, DISTRIBUTED):
        return [maker]
    is_passed_on = maker.receiver and any(map(is_wrapper, maker.value))
    origins = _makers(maker.receiver) if maker.receiver and is_passed_on else []
    return [wrap for origin in origins for wrap in _behind(origin, seen)]


def inner(wrap: Call) -> Node:
    return wrap.arg(0, "module") or wrap


def scattering_wrap(call: Node) -> Call | None:
    """Return the call that asked for this one to be spread over several devices."""
    if not isinstance(call, Call):
        return None
    if call.qualname == _FUNCTIONAL:
        return call if _has_several_devices(call) else None
    module = call.receiver if call.receiver and call.method == "forward" else call.function
    wraps = (wrap for wrap in wraps_of(module) if wrap.qualname == DATA_PARALLEL)
    return next(filter(_has_several_devices, wraps), None)


def scattering_wraps(project: Project) -> list[Call]:
    calls = project.calls(DATA_PARALLEL) + project.calls(_FUNCTIONAL)
    return list(filter(_has_several_devices, calls))


def scatters(node: Node) -> bool:
    """Tell whether anything in the node's project is spread over several devices."""
    return bool(node.project.shared(scattering_wraps))


def may_have_wrappers(node: Node) -> bool:
    return node.project.has_word("DataParallel")


def _has_several_devices(wrap: Call) -> bool:
    ids = wrap.arg(2 if wrap.qualname == _FUNCTIONAL else 1, "device_ids")
    listed = ids.children("elts") if ids else []
    return len(listed) != 1 or isinstance(listed[0].ast, ast.Starred)


def evidence(wrap: Call) -> str:
    return f"`{inner(wrap).text}` is wrapped by `{wrap.function.text}` at {wrap.where}"


def is_unwrapped_somewhere(node: Node) -> bool:
    """The project takes `.module` on the way here, or beside it, so it knows about the wrapper."""
    if any(_takes_module(source) for source in node.sources()):
        return True
    branches = (outer for outer in node.ancestors if isinstance(outer.ast, ast.If | ast.IfExp))
    return any(
        isinstance(other, Attribute)
        and other.name == "module"
        and other.receiver.is_spelt_like(node)
        and {*other.conditions} & {(test, not holds) for test, holds in node.conditions}
        for branch in branches
        for other in branch.walk()
    )


def _takes_module(source: Node) -> bool:
    if isinstance(source, Call):
        return source.qualname == "builtins.getattr" and source.args[1].literal == "module"
    return isinstance(source, Attribute) and source.name == "module"


def is_excluded(node: Node, wrap: Call) -> bool:
    """It stands under the opposite of a test that guards the wrapping."""
    guards = {(ast.unparse(test.ast), not holds) for test, holds in wrap.conditions}
    return any(
        (ast.unparse(test.ast), holds) in guards
        or (not holds and re.search(r"DataParallel|['\"]module['\"]", ast.unparse(test.ast)))
        for test, holds in node.conditions
    )


def unwrapped(node: Node) -> Code:
    """The model itself, whether or not it is wrapped this time."""
    if all(map(is_wrapper, node.value)):
        return node.code("{model}.module", model=node)
    kinds = "torch.nn.DataParallel"
    if node.project.shared(_distributes):
        kinds = f"({kinds}, torch.nn.parallel.DistributedDataParallel)"
    definition = (
        f"def {{name}}(model):\n    return model.module if isinstance(model, {kinds}) else model"
    )
    return node.code("{name}({model})", name=node.helper("unwrapped", definition), model=node)


def _distributes(project: Project) -> bool:
    return bool(project.calls(DISTRIBUTED))


def _always_precedes(use: Node, wrap: Call, depth: int = 0) -> bool:
    """Fields and globals hold all that they are ever given, so the order is worked out here."""
    scope = use.scope
    if later := [step for step in _steps_to(wrap) if step.scope == scope]:
        loops = {n for n in use.ancestors if isinstance(n.ast, ast.For | ast.While)}
        return all(
            end_of(use) < end_of(step) and not loops.intersection(step.ancestors) for step in later
        )
    if not isinstance(scope, Function) or depth > _DEEPEST_CALLER:
        return False
    if scope.name == "__init__" and scope.parent == wrap.scope.parent:
        return not isinstance(use.definition.ast, ast.arg)
    callers = scope.callers
    return bool(callers) and all(_always_precedes(call, wrap, depth + 1) for call in callers)


def _steps_to(wrap: Call) -> list[Node]:
    """The wrap, and the calls that lead to it."""
    steps: list[Node] = [wrap]
    for step in steps:
        if isinstance(step.scope, Function) and len(steps) < 50:
            steps += [call for call in step.scope.callers if call not in steps]
    return steps
