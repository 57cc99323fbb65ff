import ast
import re

from mlmigrate.api import (
    Attribute,
    Call,
    Code,
    Edit,
    Match,
    Name,
    Node,
    Subscript,
    fix,
    is_in_annotation,
    method_called_on,
    report,
    rule,
    words,
)
from mlmigrate_codemods.torch.common.construction import option_defaults
from mlmigrate_codemods.torch.common.evidence import could_be_tensor, name_of

_TYPES = ("Float", "Double", "Half", "Long", "Int", "Short", "Char", "Byte")
_COMMANDS = [
    f"torch.cuda.{name}"
    for name in sorted(
        words(
            """set_device synchronize set_rng_state set_rng_state_all reset_peak_memory_stats
        reset_max_memory_allocated reset_max_memory_cached set_per_process_memory_fraction"""
        )
    )
]
_WITHOUT_GPU = {
    "torch.cuda.get_device_name": "'cpu'",
    "torch.cuda.current_device": "'cpu'",
    "torch.cuda.get_rng_state": "None",
    "torch.cuda.get_rng_state_all": "[]",
}
_FLAG_MAKERS = ("DEFINE_bool", "DEFINE_boolean")
_DATA_PARALLEL = "torch.nn.parallel.data_parallel"
_ERRORS = (
    "Torch not compiled with CUDA enabled",
    "Found no NVIDIA driver on your system",
    "No CUDA GPUs are available",
)
_TYPE_NAME = re.compile(r"torch\.cuda\.\w+Tensor")
_ABOUT_DEVICES = re.compile(r"cuda|gpu|cpu|device", re.I)
_ABOUT_AVAILABILITY = re.compile(r"is_available|device_count")
_NAME = re.compile(r"cuda(:(\d*|%[dis]|\{[^{}]*\}))?")
_MESSAGE = "CUDA is hard-coded here; this falls back to the CPU without it."


@rule(
    "torch/any-device",
    on=[
        *(".cuda()", ".to()", ".pin_memory()", ".get_device()"),
        ast.Constant,
        "torch.load()",
        *(f"torch.cuda.{t}Tensor" for t in _TYPES),
        *(f"{c}()" for c in (*_COMMANDS, *_WITHOUT_GPU, _DATA_PARALLEL, "torch.cuda.device")),
    ],
    changed="0.4",
    option="any-device",
    errors=[
        f"AssertionError: {_ERRORS[0]}",
        f"RuntimeError: {_ERRORS[1]}",
        "AttributeError: module 'torch._C' has no attribute '_cuda_setDevice'",
    ],
)
def any_device(node: Node) -> Match | None:
    """Make hard-coded CUDA fall back to the CPU.

    Covers `.cuda()`, a device name such as `'cuda'` or `f'cuda:{n}'`, also as the default of an
    option, `torch.cuda.FloatTensor` and its kin, `data_parallel`, `pin_memory`, and the functions
    of `torch.cuda` that fail without a GPU. Under `migrate run` it also covers a device that comes
    from a settings file, and checkpoints that were saved from a GPU. Code behind the project's own
    switch, such as `if args.cuda`, is left to that switch, unless it is on by default and never
    asks for a GPU. With a GPU, the code does what it did.

        +def best_device():
        +    return 'cuda' if torch.cuda.is_available() else 'cpu'
        -x = torch.ones(2).cuda()
        +x = torch.ones(2).to(best_device())
    """
    if isinstance(node.ast, ast.Constant):
        return _device_name(node)
    if isinstance(node, Call) and node.qualname == "torch.load":
        return _checkpoint(node)
    if isinstance(node.ast, ast.alias) or is_in_annotation(node):
        return None
    if not node.imports("torch") or _is_switchable(node):
        return None
    if isinstance(node, Call) and node.method != "cuda" and node.qualname not in _COMMANDS:
        edits = [] if node.callees else _other_call(node)
        return fix(node, _MESSAGE, *edits, safe=node.method != "to") if edits else None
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
        index = node.arg(0, "device", "device_id")
        if isinstance(index, Call) and index.method == "get_device" and index.receiver:
            edits.append(index.replace("{x}.device", x=index.receiver))
        elif isinstance(index, Call) and index.qualname == "torch.device":
            edits += [] if _is_guarded(index) else [_or_else(index, "'cpu'")]
        elif index:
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
    elif (
        isinstance(node.parent.ast, ast.Compare | ast.Tuple)
        or node.parent.qualname == "builtins.isinstance"
    ):
        return None  # a test for the class, which works anywhere
    else:
        on_cpu = (node.qualname or "").replace(".cuda", "")
        edits = [node.replace("{on_gpu} if torch.cuda.is_available() else " + on_cpu, on_gpu=node)]
    return fix(node, _MESSAGE, *edits, safe=True)


def _or_else(node: Node, otherwise: str, **holes: Node) -> Edit:
    return node.replace(f"{{x}} if torch.cuda.is_available() else {otherwise}", x=node, **holes)


def _other_call(call: Call) -> list[Edit]:
    if call.qualname in _WITHOUT_GPU:
        is_statement = isinstance(call.parent.ast, ast.Expr)
        return [] if is_statement else [_or_else(call, _WITHOUT_GPU[call.qualname])]
    if call.qualname == "torch.cuda.device":  # it does nothing for a negative index
        return [_or_else(index, "-1") for index in call.args[:1] if not _is_guarded(index)]
    if call.qualname == _DATA_PARALLEL:
        module, inputs = call.arg(0, "module"), call.arg(1, "inputs")
        if not (module and inputs and could_be_tensor(inputs)) or call.passes(5, "module_kwargs"):
            return []
        return [_or_else(call, "{f}({y})", f=module, y=inputs)]
    if call.receiver is None:
        return []
    if call.method == "pin_memory":
        return [_or_else(call, "{y}", y=call.receiver)] if call.receiver.is_pure else []
    if call.method == "get_device":  # it is -1 on the CPU
        takers = (use for use in call.uses() if not _is_moved_to(use))
        is_device = any(map(_is_given_as_device, takers))
        return [call.replace("{x}.device", x=call.receiver)] if is_device else []
    return [_or_else(device, "'cpu'") for device in _unnamed_devices(call)]


def _unnamed_devices(move: Call) -> list[Node]:
    """Return where to fall back for a `.to` of an index, or of what a run has seen to be a GPU."""
    device = move.arg(0, "device")
    if device is None or _is_guarded(device):
        return []
    if not move.has_failed_with(*_ERRORS):
        return [device] if type(device.value.constant) is int else []
    makers = [o for o in device.origins() if isinstance(o, Call) and o.qualname == "torch.device"]
    if makers:
        return [name for maker in makers if len(maker.args) == 1 for name in maker.args]
    others = [call.arg(0, "device") for call in move.project.calls("to")]
    calls = move.project.mentioning("=", ast.Call)
    others += [call.arg(None, "device", "map_location") for call in calls if isinstance(call, Call)]
    return [other for other in dict.fromkeys(others) if other and other.is_spelt_like(device)]


def _checkpoint(load: Call) -> Match | None:
    """Only a run shows where a file's tensors were. The project's other files are likely alike."""
    if load.unpacks or load.passes(1, "map_location"):
        return None
    if not load.project.has_failed_with("deserialize object on a CUDA device"):
        return None
    edit = load.add_argument("map_location", "None if torch.cuda.is_available() else 'cpu'")
    return fix(load, "A checkpoint from a GPU has to be mapped to the CPU.", edit, safe=False)


def _is_moved_to(device: Node) -> bool:
    return isinstance(device.parent, Call) and device.parent.method == "cuda"


def _is_guarded(device: Node) -> bool:
    return bool(_ABOUT_AVAILABILITY.search(device.text))


def _device(node: Node) -> Code:
    # A function, since asking on import would come before a script sets CUDA_VISIBLE_DEVICES.
    definition = "def {name}():\n    return 'cuda' if torch.cuda.is_available() else 'cpu'"
    return node.code("{name}()", name=node.helper("best_device", definition))


def _device_name(text: Node) -> Match | None:
    if isinstance(text.ast.value, str) and _TYPE_NAME.fullmatch(text.ast.value):
        return _type_name(text)
    if not (isinstance(text.ast.value, str) and _NAME.fullmatch(text.ast.value)):
        return None
    name = _formatted(text)
    if choice := _choice_without_else(name):
        target, value = name.statement.children("targets")[0], name.statement.child("value")
        on_cpu = "torch.device('cpu')" if value.qualname == "torch.device" else "'cpu'"
        template = f"{{x}} = {{gpu}} if {{test}} else {on_cpu}"
        edit = choice.replace(template, x=target, gpu=value, test=choice.child("test"))
        return fix(name, _MESSAGE, edit, safe=True)
    if not name.imports("torch") or _is_switchable(name):
        return None
    if not (_is_default_of_option(name) or any(map(_is_given_as_device, name.uses()))):
        return None
    if not _is_given_as_device(name) and name.project.has_word("CUDA_VISIBLE_DEVICES"):
        # Asking here could come before the script has chosen its devices.
        return report(name, "CUDA is hard-coded here. Fall back to `'cpu'` where this is used.")
    edit = _or_else(name, "'cpu'")
    return fix(name, _MESSAGE, edit, safe=True)


def _choice_without_else(name: Node) -> Node | None:
    """Return the `if` that sets a variable to this device, and leaves it unset without a GPU."""
    assignment, choice = name.statement, name.statement.parent
    match choice.ast:
        case ast.If(ast.Call(), [ast.Assign([ast.Name(variable)])], []):
            value = assignment.child("value")
            is_device = value == name or (value.qualname == "torch.device" and name.parent == value)
            names = (node for node in ast.walk(choice.scope.ast) if isinstance(node, ast.Name))
            stores = [n for n in names if n.id == variable and isinstance(n.ctx, ast.Store)]
            is_test = choice.child("test").qualname == "torch.cuda.is_available"
            is_only = len(stores) == 1 and isinstance(choice.scope.ast, ast.Module)
            return choice if is_device and is_test and is_only else None
    return None


def _type_name(text: Node) -> Match | None:
    callers = [use.parent for use in text.uses() if isinstance(use.parent, Call)]
    is_type = any(name_of(call) in ("type", "set_default_tensor_type") for call in callers)
    if not (is_type and text.imports("torch")) or _is_switchable(text):
        return None
    return fix(text, _MESSAGE, _or_else(text, repr(text.ast.value.replace(".cuda", ""))), safe=True)


def _formatted(text: Node) -> Node:
    """Return the whole of `'cuda:%d' % n` and its like, given the text that it starts with."""
    outer = text.parent
    if isinstance(outer.ast, ast.JoinedStr | ast.BinOp) and outer.children()[0] == text:
        return outer
    call = method_called_on(text)
    return call if call and call.method == "format" else text


def _is_given_as_device(name: Node) -> bool:
    call = name.parent
    if not isinstance(call, Call) or any(map(_ABOUT_AVAILABILITY.search, _tests_around(name))):
        return False
    is_first = call.args[:1] == [name] and (call.qualname == "torch.device" or call.method == "to")
    return is_first or call.arg(None, "device", "map_location") == name


def _tests_around(node: Node) -> list[str]:
    return [ast.unparse(test.ast) for test, _ in node.conditions]


def _is_default_of_option(name: Node) -> bool:
    call = name.parent
    is_option = isinstance(call, Call) and call.method == "add_argument"
    return is_option and isinstance(call, Call) and call.arg(None, "default") == name


def _is_switchable(node: Node) -> bool:
    """Behind a test about devices that can come out either way."""
    in_own_method = getattr(node.scope.ast, "name", "") == "cuda"
    return in_own_method or any(
        _ABOUT_DEVICES.search(ast.unparse(test.ast))
        and test.value.constant is not holds
        and not (holds and _is_left_on(test))
        for test, holds in node.conditions
    )


def _is_left_on(switch: Node) -> bool:
    """Tell whether it is on without a GPU: by the default of its option, or as a run has seen."""
    if not isinstance(switch, Attribute | Name | Subscript):
        return False
    if switch.project.has_run and _has_failed_under(switch):
        return True
    if not isinstance(switch, Attribute):
        return False
    alike = switch.project.mentioning(switch.name, ast.Attribute)
    stores = (x for x in alike if x.ast.attr == switch.name and isinstance(x.ast.ctx, ast.Store))
    # `self.cuda = args.cuda` only hands it on.
    is_set = any(not isinstance(getattr(x.parent.ast, "value", x), ast.Attribute) for x in stores)
    defaults = [*option_defaults(switch), *_flag_defaults(switch)]
    return not is_set and any(default.literal in (True, 1) for default in defaults)


def _flag_defaults(switch: Attribute) -> list[Node]:
    """Return the defaults that absl's or gflags' `DEFINE_bool` gives an option of this name."""
    found = switch.project.mentioning("DEFINE_bool", ast.Call)
    calls = (call for call in found if isinstance(call, Call) and name_of(call) in _FLAG_MAKERS)
    own = (call for call in calls if call.args and call.args[0].literal == switch.name)
    return [default for call in own if (default := call.arg(1, "default"))]


def _has_failed_under(switch: Node) -> bool:
    branches = switch.project.mentioning(switch.text, ast.If)
    return any(
        b.child("test").is_spelt_like(switch) and b.has_failed_with(*_ERRORS) for b in branches
    )
