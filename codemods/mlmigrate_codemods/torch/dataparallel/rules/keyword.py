import ast

from mlmigrate.api import Call, Container, Function, Match, Node, Primitive, fix, report, rule
from mlmigrate_codemods.torch.dataparallel.replicas import forwards
from mlmigrate_codemods.torch.dataparallel.wrapping import (
    evidence,
    inner,
    may_have_wrappers,
    scattering_wrap,
)
from mlmigrate_codemods.torch.model.facts import OPTION, Tensor

_MESSAGE = (
    "A keyword that is no tensor goes to every device, also to one that gets no rows, which is "
    "then called without its positional arguments."
)


@rule(
    "dataparallel/keyword",
    on=ast.Call,
    only_if=may_have_wrappers,
    symptoms=["TypeError: forward() missing 1 required positional argument..."],
    clue=r"in replica [1-9]",
)
def keyword(call: Call) -> Match | None:
    """Pass a wrapped model's arguments all by position or all by keyword.

    A short batch is split into fewer pieces than there are devices, but keywords that are not
    tensors are copied to every device. Some replicas then get the keywords and no batch. That
    cannot happen if at least one keyword is a tensor.

         class Scale(nn.Module):
             def forward(self, x, factor=1):
                 return x * factor
        -y = nn.DataParallel(Scale())(torch.ones(3), factor=2)
        +y = nn.DataParallel(Scale())(torch.ones(3), 2)
    """
    if not (call.ast.args and call.keywords) or call.qualname:
        return None
    wrap = scattering_wrap(call)
    if wrap is None or any(word.arg is None for word in call.ast.keywords):
        return None
    functions = forwards(wrap)
    if not all(_is_plain(name, value, functions) for name, value in call.keywords.items()):
        return None
    signatures = [[p.ast.arg for p in function.parameters[1:]] for function in functions]
    count, given = len(call.args), list(call.keywords)
    leading = {tuple(names[:count]) for names in signatures}
    is_seen = all(origin.value.known for origin in inner(wrap).origins())
    # Beside the batch, a tensor with fewer rows would cut the batch short.
    if any(map(_may_be_tensor, call.keywords.values())):
        return report(call, f"{_MESSAGE} Pad the last batch, or drop it.", evidence(wrap))
    if signatures and is_seen and not call.unpacks:
        # A bare `False` would not say what it is for.
        has_flag = any(isinstance(value.literal, bool) for value in call.keywords.values())
        if not has_flag and all(names[count : count + len(given)] == given for names in signatures):
            edits = [call.set_keyword(value, None) for value in call.keywords.values()]
            return fix(call, _MESSAGE, *edits, safe=True, evidence=evidence(wrap))
        # Hooks see only the positional arguments.
        is_nameable = not call.project.has_word("register_forward_") and not any(
            function.ast.args.posonlyargs for function in functions
        )
        if len(leading) == 1 and len(names := leading.pop()) == count and is_nameable:
            edits = [call.set_keyword(*pair) for pair in zip(call.args, names, strict=True)]
            return fix(call, _MESSAGE, *edits, safe=True, evidence=evidence(wrap))
    return report(call, f"{_MESSAGE} Pass all by position, or all by keyword.", evidence(wrap))


def _may_be_tensor(argument: Node) -> bool:
    """What is either None or unknown is mostly an optional tensor."""
    value = argument.value
    is_none_or_unknown = value.of(Primitive) and not (value.known or value.is_certain)
    return bool(value.of(Tensor) or is_none_or_unknown)


def _is_plain(name: str, value: Node, functions: list[Function]) -> bool:
    """Tell whether the argument is something other than a tensor, at least at times."""
    facts = value.items() if value.value.only(Container) else value.value
    if facts.of(Primitive) or OPTION in facts.facts:
        return True
    if facts.of(Tensor):
        return False
    defaults = (_default(function, name) for function in functions)
    return name == "device" or any(default not in (None, ...) for default in defaults)


def _default(function: Function, name: str) -> object:
    defaults = function.child("args").children("defaults")
    pairs = zip(reversed(function.parameters), reversed(defaults), strict=False)
    return next((value.literal for parameter, value in pairs if parameter.ast.arg == name), ...)
