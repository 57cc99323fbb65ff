import ast
import re

from mlmigrate.api import Call, Code, Match, Node, fix, report, rule

_TYPES = ("Float", "Double", "Half", "Long", "Int", "Short", "Char", "Byte")
_COMMANDS = ("torch.cuda.set_device", "torch.cuda.synchronize")
_ABOUT_DEVICES = re.compile(r"cuda|gpu|cpu|device", re.I)
_MESSAGE = "CUDA is hard-coded here; this falls back to the CPU without it."


@rule(
    "torch/any-device",
    on=[
        ".cuda()",
        ast.Constant,
        *(f"torch.cuda.{t}Tensor" for t in _TYPES),
        *(f"{c}()" for c in _COMMANDS),
    ],
    changed="0.4",
    option="any-device",
    errors=[
        "AssertionError: Torch not compiled with CUDA enabled",
        "RuntimeError: Found no NVIDIA driver on your system",
        "AttributeError: module 'torch._C' has no attribute '_cuda_setDevice'",
    ],
)
def any_device(node: Node) -> Match | None:
    """Make hard-coded CUDA fall back to the CPU.

    Covers `.cuda()`, `'cuda'` as a device, `torch.cuda.FloatTensor` and its kin, `set_device` and
    `synchronize`. Code behind the project's own switch, such as `if args.cuda`, is left to that
    switch, unless nothing can turn it off. With a GPU, the code does what it did.

        +def best_device():
        +    return 'cuda' if torch.cuda.is_available() else 'cpu'
        -x = torch.ones(2).cuda()
        +x = torch.ones(2).to(best_device())
    """
    if isinstance(node.ast, ast.Constant) and not _is_device_name(node):
        return None
    if isinstance(node.ast, ast.alias) or not node.imports("torch") or _is_switchable(node):
        return None
    if isinstance(node, Call) and node.qualname in _COMMANDS:
        if not isinstance(node.parent.ast, ast.Expr):
            return None
        edits = [node.wrap_in("if torch.cuda.is_available():")]
    elif isinstance(node, Call) and node.receiver:
        if node.callees:
            return None
        if node.unpacks:
            return report(node, "CUDA is hard-coded here. Use `.to(device)`.")
        edits = [node.function.rename("to")]
        if index := node.arg(0, "device", "device_id"):
            edits = [
                node.replace(
                    "{call} if torch.cuda.is_available() else {x}", call=node, x=node.receiver
                )
            ]
            if isinstance(node.parent.ast, ast.Expr):
                edits = [node.wrap_in("if torch.cuda.is_available():")]
            elif not index.is_pure:
                return report(node, "CUDA is hard-coded here. Use `.to(device)`.")
        else:
            edits.append(node.add_argument(0, "{device}", device=_device(node)))
    elif isinstance(node.ast, ast.Constant):
        edits = [node.replace("{name} if torch.cuda.is_available() else 'cpu'", name=node)]
    elif (
        isinstance(node.parent.ast, ast.Compare | ast.Tuple)
        or node.parent.qualname == "builtins.isinstance"
    ):
        return None  # a test for the class, which works anywhere
    else:
        on_cpu = (node.qualname or "").replace(".cuda", "")
        edits = [node.replace("{on_gpu} if torch.cuda.is_available() else " + on_cpu, on_gpu=node)]
    return fix(node, _MESSAGE, *edits, safe=True)


def _device(node: Node) -> Code:
    # A function, since asking on import would come before a script sets CUDA_VISIBLE_DEVICES.
    definition = "def {name}():\n    return 'cuda' if torch.cuda.is_available() else 'cpu'"
    return node.code("{name}()", name=node.helper("best_device", definition))


def _is_device_name(node: Node) -> bool:
    text, call = node.ast.value, node.parent
    if not (
        isinstance(text, str) and re.fullmatch(r"cuda(:\d+)?", text) and isinstance(call, Call)
    ):
        return False
    return (
        call.qualname == "torch.device"
        or call.method == "to"
        or call.arg(None, "device", "map_location") == node
    )


def _is_switchable(node: Node) -> bool:
    """Behind a test about devices that can come out either way."""
    in_own_method = getattr(node.scope.ast, "name", "") == "cuda"
    return in_own_method or any(
        _ABOUT_DEVICES.search(ast.unparse(test.ast)) and test.value.constant is not holds
        for test, holds in node.conditions
    )
