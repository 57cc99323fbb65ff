import ast
import re

from mlmigrate.api import Arguments, Call, Edit, Match, Node, Primitive, Project, rule
from mlmigrate_codemods.lightning.common.classes import TRAINER

# DDP looked for unused parameters by default, and now fails on them.
_STRATEGIES = {
    None: "auto",
    "ddp": "ddp_find_unused_parameters_true",
    "ddp_spawn": "ddp_spawn_find_unused_parameters_true",
    "ddp_cpu": "ddp_spawn_find_unused_parameters_true",
}
_DISTRIBUTED = ("ddp", "ddp_spawn", "ddp_cpu")
_COUNTS = {"tpu_cores": "tpu", "num_tpu_cores": "tpu", "num_processes": "cpu"}
_GONE = ("dp", "ddp2", "horovod")
_DP_SETTING = re.compile(r"""(accelerator|distributed_backend)["':= ]+dp\b""")
_USE_DDP = "Use 'ddp', where each GPU gets a whole batch."


@rule(
    "lightning/devices",
    on=f"{TRAINER}()",
    changed="2.0",
    errors=[
        "TypeError: Trainer.__init__() got an unexpected keyword argument 'gpus'",
        "TypeError: Trainer.__init__() got an unexpected keyword argument 'distributed_backend'",
        "TypeError: Trainer.__init__() got an unexpected keyword argument 'tpu_cores'",
    ],
)
def devices(call: Call) -> Match | None:
    """Say `gpus` and `distributed_backend` with `accelerator`, `devices` and `strategy`.

    The same goes for `tpu_cores` and `num_processes`.

     import pytorch_lightning as pl
    -trainer = pl.Trainer(gpus=2)
    +trainer = pl.Trainer(devices=2, accelerator='gpu')
    """
    arguments, keywords = Arguments(call), call.keywords
    accelerator = keywords.get("accelerator")
    if accelerator and (
        any(leaf.literal in (*_GONE, *_DISTRIBUTED) for leaf in _leaves(accelerator))
        or ("gpus" in keywords and _was_strategy(accelerator))
    ):
        _strategy(arguments, "accelerator", accelerator)
        accelerator = None
    elif backend := keywords.get("distributed_backend"):
        _strategy(arguments, "distributed_backend", backend)
    elif (strategy := keywords.get("strategy")) and (edits := _none_as_auto(strategy)):
        arguments.say("`strategy=None` is now `'auto'`.")
        arguments.edit(*edits)
    if others := {_COUNTS[key]: value for key, value in keywords.items() if key in _COUNTS}:
        _other_devices(arguments, others, accelerator)
    elif gpus := keywords.get("gpus"):
        _gpus(arguments, gpus, accelerator)
    return arguments.match()


def _keyword_of(call: Call, argument: Node) -> str:
    return next(key for key, value in call.keywords.items() if value == argument)


def _other_devices(arguments: Arguments, counts: dict[str, Node], accelerator: Node | None) -> None:
    """Choose the first kind of device whose count is set, as Lightning did: TPUs, GPUs, CPUs."""
    call = arguments.call
    if gpus := call.keywords.get("gpus"):
        counts = {**counts, "gpu": gpus}
        if _may_be_index(gpus):
            arguments.doubt(f"`{gpus.text}` is taken for no string such as '1', which was an index")
    names = " and ".join(f"`{_keyword_of(call, count)}`" for count in counts.values())
    arguments.say(f"`accelerator` and `devices` have taken the place of {names}.")
    is_repeatable = all(count.is_pure or _counts_gpus(count) for count in counts.values())
    if accelerator or "devices" in call.keywords or not is_repeatable:
        arguments.report("Pass the kind of device as `accelerator`, and the count as `devices`.")
        return
    kinds, numbers, holes = [], [], {}
    for kind in ("tpu", "gpu", "cpu"):
        if kind in counts and counts[kind].literal not in (None, 0):
            holes[kind] = ast.unparse(counts[kind].ast)
            numbers.append(f"{{{kind}}}")
            if kind == "cpu" or counts[kind].literal is not ...:
                kinds.append(repr(kind))
                break
            kinds.append(f"{kind!r} if {{{kind}}}")
    else:
        kinds.append("'cpu'")
        numbers.append("1")
    arguments.edit(
        *(count.delete() for count in counts.values()),
        call.add_argument("accelerator", " else ".join(kinds), **holes),
        call.add_argument("devices", " or ".join(numbers), **holes),
    )


def _was_strategy(accelerator: Node) -> bool:
    """Before 1.4 it could name no kind of device."""
    is_early = accelerator.project.ranges["lightning"].starts_before("1.4")
    return is_early and not accelerator.value.known


def _leaves(value: Node) -> list[Node]:
    if isinstance(value.ast, ast.IfExp):
        return [*_leaves(value.child("body")), *_leaves(value.child("orelse"))]
    return [value]


def _none_as_auto(value: Node) -> list[Edit]:
    return [leaf.replace("'auto'") for leaf in _leaves(value) if leaf.literal is None]


def _strategy(arguments: Arguments, keyword: str, value: Node) -> None:
    arguments.say(f"`{keyword}={value.text}` is a `strategy` now.")
    arguments.edit(arguments.call.set_keyword(value, "strategy"))
    for leaf in _leaves(value):
        if leaf.literal in _GONE:
            arguments.report(f"{leaf.text} is gone. {_USE_DDP}")
        elif leaf.literal is ... and leaf.project.shared(_is_set_to_dp):
            arguments.report(f"A settings file or script asks for 'dp', which is gone. {_USE_DDP}")
        elif leaf.literal in _STRATEGIES:
            arguments.edit(leaf.replace(repr(_STRATEGIES[leaf.ast.value])))
        else:
            arguments.edit(leaf.replace("{value} or 'auto'", value=leaf))
            if leaf.literal is ...:
                arguments.doubt(f"`{leaf.text}` is taken for None or a name such as 'ddp'")


def _is_set_to_dp(project: Project) -> bool:
    return any(map(_DP_SETTING.search, project.script_texts()))


def _gpus(arguments: Arguments, gpus: Node, accelerator: Node | None) -> None:
    call = arguments.call
    arguments.say("`gpus` is now `accelerator` and `devices`.")
    if "devices" in call.keywords or not (gpus.is_pure or _counts_gpus(gpus)):
        arguments.report("Pass `accelerator='gpu'` and `devices`, or `accelerator='cpu'`.")
        return
    if accelerator is None and _is_one_or_none(gpus):
        test, count = gpus.child("test"), gpus.child("body")
        arguments.edit(
            call.set_keyword(gpus, "devices"),
            gpus.replace("{count}", count=count),
            call.add_argument("accelerator", "'gpu' if {test} else 'cpu'", test=test),
        )
        return
    if _may_be_index(gpus):
        if isinstance(gpus.literal, str):
            arguments.edit(gpus.replace(f"[{gpus.literal}]"))
        else:
            arguments.doubt(f"`{gpus.text}` is taken for no string such as '1', which was an index")
    is_known = gpus.literal is not ... or isinstance(gpus.ast, ast.List)
    if is_known and (not gpus.literal or gpus.text == "[]"):
        kind = "'cpu'"
        arguments.edit(gpus.delete())
    else:
        kind = "'gpu'" if is_known else "'gpu' if {gpus} else 'cpu'"
        arguments.edit(call.set_keyword(gpus, "devices"))
    if not is_known:
        arguments.edit(gpus.replace("{gpus} or 1", gpus=gpus))
    if accelerator is None:
        # A hole would show the `or 1` too, so the value is written out.
        arguments.edit(call.add_argument("accelerator", kind, gpus=ast.unparse(gpus.ast)))


def _may_be_index(gpus: Node) -> bool:
    """Before 1.5 a string of digits named one GPU, whereas it counts them now."""
    if not gpus.project.ranges["lightning"].starts_before("1.5"):
        return False
    if gpus.literal is not ...:
        return isinstance(gpus.literal, str) and gpus.literal.isdecimal()
    if isinstance(gpus, Call):  # it counts the GPUs
        return False
    return not gpus.value.is_certain or any(fact.type is str for fact in gpus.value.of(Primitive))


def _is_one_or_none(gpus: Node) -> bool:
    """Tell whether it has the form `1 if test else 0`, where one device also suits the CPU."""
    if not isinstance(gpus.ast, ast.IfExp):
        return False
    return gpus.child("body").literal == 1 and gpus.child("orelse").literal in (0, None)


def _counts_gpus(value: Node) -> bool:
    """Tell whether it only asks torch about the GPUs, which may be done twice."""
    harmless = (
        "torch.cuda.device_count",
        "torch.cuda.is_available",
        "builtins.int",
        "builtins.min",
    )
    return all(node.qualname in harmless for node in value.walk() if isinstance(node, Call))
