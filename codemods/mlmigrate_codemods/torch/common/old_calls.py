"""Read a call of an old function or tensor method, and write it with another signature."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from mlmigrate.api import (
    Call,
    Code,
    Edit,
    Function,
    Match,
    Node,
    Operation,
    Primitive,
    Project,
    Subscript,
    Unknown,
    attribute_on,
    fix,
    provenance,
    report,
    start_of,
    words,
)
from mlmigrate_codemods.torch.common.evidence import could_be_tensor, name_of, tensor, versions
from mlmigrate_codemods.torch.model.facts import Tensor
from mlmigrate_codemods.torch.model.model import ONLY_TENSORS_HAVE

_TORCH_ONLY_METHODS = words(
    "symeig gesv gels potrf potrs potri trtrs triangular_solve btrifact btrifact_with_info "
    "btrisolve"
)
_TORCH_ONLY_KEYWORDS = words("eigenvectors signal_ndim onesided signal_sizes some get_infos")
# Their lazy matrices have a tensor's methods, with other meanings.
_IMITATORS = ("gpytorch", "linear_operator")
_WITHOUT_EFFECT = words(
    "t transpose permute view reshape squeeze unsqueeze expand expand_as repeat contiguous clone "
    "detach float double to type_as cpu cuda size dim mm bmm matmul mul eye ones zeros ones_like "
    "zeros_like diag diag_embed tril triu cat stack sum mean sqrt exp einsum Variable len"
)


@dataclass(frozen=True)
class Argument:
    """An argument of the new call, and the argument of the old call that it evaluates."""

    code: Node | Code
    source: Node | None = None


Arguments = Mapping[str, Node | Argument | None]
"""The keys are the new function's parameter names. None is left out."""


@dataclass(frozen=True)
class OldCall:
    call: Call
    name: str
    arguments: Mapping[str, Node]
    """The keys are the parameters, as far as they can be seen.

    The first is `input`, and may be the receiver.
    """
    is_doubtful: bool
    """It is a method call, with too little evidence of a tensor to edit it."""

    def flag(self, name: str, default: bool) -> bool | None:
        """The result is None when it is only known at run time."""
        given = self.arguments.get(name)
        if given is None:
            return default
        return None if given.literal is ... else bool(given.literal)

    def given(self, name: str) -> Node | None:
        """An optional argument, unless it is `None`."""
        given = self.arguments.get(name)
        return given if given and given.literal is not None else None

    def unless(self, name: str, default: bool) -> Node | None:
        """A flag, unless it has this value."""
        return None if self.flag(name, default) is default else self.arguments[name]

    def choice(self, name: str, default: bool, if_true: str, if_false: str) -> Argument:
        """The code that a flag has turned into."""
        flag = self.flag(name, default)
        if flag is not None:
            return Argument(self.call.code(if_true if flag else if_false))
        given = self.arguments[name]
        return Argument(self.call.code(f"{if_true} if {{x}} else {if_false}", x=given), given)

    def rewrite(
        self, function: str, positional: Arguments, **keywords: Node | Argument | None
    ) -> list[Edit]:
        """Call another function. Nothing, if that would lose an argument that has an effect."""
        call = self.call
        leading, named = _as_arguments(positional), _as_arguments(keywords)
        sources = [argument.source for argument in (leading | named).values()]
        if not all(node in sources or has_no_effect(node) for node in self.arguments.values()):
            return []
        if not _keeps_order([source for source in sources if source]):
            leading, named = {}, dict(sorted((leading | named).items(), key=_source_order))
        return [call.function.replace(function), *_set_arguments(call, leading, named)]

    def redirect(self, helper: str, definition: str) -> list[Edit]:
        """Call a helper that has the old signature."""
        call = self.call
        edits = [call.function.replace("{f}", f=call.helper(helper, definition))]
        return edits + ([call.add_argument(0, "{x}", x=call.receiver)] if call.receiver else [])

    def rename(self, name: str) -> Edit:
        """This suits a function and a method that both have the new name."""
        return self.call.function.rename(name if self.call.receiver else f"torch.{name}")

    def reaches(self, release: str) -> bool:
        return versions(self.call).reaches(release)

    def finding(self, message: str, edits: Sequence[Edit] = (), safe: bool = True) -> Match:
        """A fix if there are edits and this is torch's call; otherwise the message is advice."""
        receiver = self.call.receiver
        evidence = provenance(receiver) if receiver else ""
        if receiver and self.is_doubtful:
            return report(self.call, f"If `{receiver.text}` is a tensor: {message}", evidence)
        if not edits:
            return report(self.call, message, evidence)
        is_sure = receiver is None or tensor(receiver).is_certain
        return fix(self.call, message, *edits, safe=safe and is_sure, evidence=evidence)


def read(call: Call, signature: str, required: int = 1) -> OldCall | None:
    """None unless this may be torch's call, with arguments that fit the parameters."""
    first, *others = signature.split()
    parameters = ["input", *others]
    given = [call.receiver, *call.args] if call.receiver else call.args
    arguments: dict[str, Node] = {}
    for parameter, node in zip(parameters, given, strict=False):
        if isinstance(node.ast, ast.Starred):
            break
        arguments[parameter] = node
    for keyword, node in call.keywords.items():
        parameter = "input" if keyword == first else keyword
        if parameter not in parameters or parameter in arguments:
            return None
        arguments[parameter] = node
    is_complete = all(parameter in arguments for parameter in parameters[:required])
    most = len(parameters) - ("out" in parameters)  # which needed its keyword
    if len(given) > most or not (is_complete or call.unpacks):
        return None
    receiver = call.receiver
    if receiver and (call.callees or not _is_sometimes_tensor(receiver)):
        return None
    is_doubtful = receiver is not None and not _is_tensor_method(call, receiver)
    return OldCall(call, name_of(call), arguments, is_doubtful)


def _is_sometimes_tensor(node: Node) -> bool:
    facts = node.value
    return could_be_tensor(node) or (
        node.imports("torch")
        and any(isinstance(f, Tensor) or f.without_class() == Unknown("torch") for f in facts)
    )


def _is_tensor_method(call: Call, receiver: Node) -> bool:
    if _is_made_by_torch(receiver):
        return True
    if _has_rival(call) or not could_be_tensor(receiver):
        return False
    return (
        bool(tensor(receiver))
        or call.method in _TORCH_ONLY_METHODS
        or not _TORCH_ONLY_KEYWORDS.isdisjoint(call.keywords)
        or any(attribute_on(use) in ONLY_TENSORS_HAVE for use in receiver.uses())
    )


def _has_rival(call: Call) -> bool:
    """Tell whether a class in reach has this method too, and so might only be used like a
    tensor.
    """
    return call.method in call.project.shared(_own_methods) or any(map(call.imports, _IMITATORS))


def _is_made_by_torch(node: Node, depth: int = 6) -> bool:
    """It is the result of a torch function, or is computed from such results alone."""

    def is_made(origin: Node) -> bool:
        if isinstance(origin, Subscript):
            return _is_made_by_torch(origin.receiver, depth - 1)
        if isinstance(origin, Operation):
            operands = [x for x in (origin.left, origin.right) if not x.value.only(Primitive)]
            return bool(operands) and all(_is_made_by_torch(x, depth - 1) for x in operands)
        if not isinstance(origin, Call) or origin.callees:
            return False
        if origin.receiver:
            return _is_made_by_torch(origin.receiver, depth - 1)
        package, _, name = (origin.qualname or "").rpartition(".")
        return package in ("torch", "torch.linalg", "torch.fft") and name != "load"

    origins = node.origins() if depth and could_be_tensor(node) else []
    return bool(origins) and all(map(is_made, origins))


def _own_methods(project: Project) -> set[str]:
    return {
        node.name
        for node in project.mentioning("class ", ast.FunctionDef | ast.AsyncFunctionDef)
        if isinstance(node, Function) and isinstance(node.parent.ast, ast.ClassDef)
    }


def has_no_effect(node: Node) -> bool:
    """Like `is_pure`, but it knows the tensor operations that only compute."""
    if node.is_pure:
        return True
    if isinstance(node, Call):
        is_known = name_of(node) in _WITHOUT_EFFECT and "out" not in node.keywords
        if not is_known or node.callees:
            return False
    elif isinstance(node.ast, ast.Await | ast.Yield | ast.YieldFrom | ast.NamedExpr):
        return False
    return all(map(has_no_effect, node.children()))


def _as_arguments(given: Arguments) -> dict[str, Argument]:
    return {
        name: Argument(argument, argument) if isinstance(argument, Node) else argument
        for name, argument in given.items()
        if argument
    }


def _set_arguments(
    call: Call, leading: Mapping[str, Argument], named: Mapping[str, Argument]
) -> list[Edit]:
    """What can stay where it is does, so that the call keeps its layout."""
    kept = {
        name: node
        for name, node in call.keywords.items()
        if name in named and named[name].code == node and has_no_effect(node)
    }
    dropped = [*call.args, *(node for name, node in call.keywords.items() if name not in kept)]
    edits, added, position = [], list(leading.values()), 0
    if added and (first := added[0].source) and first in call.args:
        code, position = added.pop(0).code, call.args.index(first) + 1
        dropped.remove(first)
        if code != first:
            edits.append(first.replace("{x}", x=code))
    return [
        *edits,
        *(node.delete() for node in dropped),
        *(call.add_argument(position, "{x}", x=argument.code) for argument in added),
        *(call.add_argument(name, "{x}", x=named[name].code) for name in named if name not in kept),
    ]


def _source_order(item: tuple[str, Argument]) -> tuple[bool, tuple[int, int]]:
    source = item[1].source
    return source is None, start_of(source) if source else (0, 0)


def _keeps_order(nodes: Sequence[Node]) -> bool:
    """Tell whether evaluating them in this order does what the order in the source did."""
    return all(start_of(a) < start_of(b) or _commute(a, b) for a, b in combinations(nodes, 2))


def _commute(*pair: Node) -> bool:
    is_plain = any(isinstance(node.ast, ast.Name | ast.Constant) for node in pair)
    binds = any(isinstance(inner.ast, ast.NamedExpr) for node in pair for inner in node.walk())
    return (is_plain and not binds) or all(map(has_no_effect, pair))
