from mlmigrate.api import Call, Match, Primitive, fix, rule
from mlmigrate_codemods.torch.common.evidence import versions

# The release that inserted a parameter, where it went, and the old parameters from there on.
_SHIFTS = {
    "torch.utils.data.DataLoader": (
        "0.2",
        4,
        ["num_workers", "collate_fn", "pin_memory", "drop_last"],
    ),
    "torch.nn.functional.embedding": (
        "0.4",
        2,
        ["max_norm", "norm_type", "scale_grad_by_freq", "sparse"],
    ),
    "torch.nn.Transformer": ("1.3", 6, ["custom_encoder", "custom_decoder"]),
    "torch.optim.lr_scheduler.OneCycleLR": ("1.8", 12, ["last_epoch"]),
    "torch.nn.Embedding": ("2.0", 8, ["device", "dtype"]),
    "torch.nn.LayerNorm": ("2.1", 3, ["device", "dtype"]),
    "torch.nn.TransformerEncoderLayer": ("2.1", 8, ["device", "dtype"]),
    "torch.nn.TransformerDecoderLayer": ("2.1", 8, ["device", "dtype"]),
    "torch.autograd.gradcheck": ("2.1", 2, ["eps", "atol", "rtol", "raise_exception"]),
    "torch.nn.DistributedDataParallel": (
        "2.6",
        5,
        ["process_group", "bucket_cap_mb", "find_unused_parameters"],
    ),
    "torch.onnx.export": (
        "2.5",
        3,
        ["export_params", "verbose", "training", "input_names", "output_names"],
    ),
    ".state_dict": ("1.12", 0, ["destination", "prefix", "keep_vars"]),
}


@rule(
    "torch/shifted-arguments",
    on=[f"{name}()" for name in _SHIFTS],
    changed="0.4",
    symptoms=[
        "ValueError: batch_sampler option is mutually exclusive with",
        "TypeError: ... argument 'device' must be torch.device",
    ],
)
def shifted_arguments(call: Call) -> Match | None:
    """Name positional arguments that a new parameter has pushed along.

    `DataLoader` gained `batch_sampler` before `num_workers` in 0.2, and `F.embedding` gained
    `padding_idx` before `max_norm` in 0.4. Later, so did `OneCycleLR`, `LayerNorm`, the
    Transformers and `DistributedDataParallel`, and `gradcheck`, `onnx.export` and `state_dict`
    began to want keywords. Each is edited only when the range crosses its change.

        -rows = F.embedding(torch.LongTensor([0]), torch.ones(2, 2), 1.5)
        +rows = F.embedding(torch.LongTensor([0]), torch.ones(2, 2), max_norm=1.5)
    """
    release, position, names = _SHIFTS[call.qualname or f".{call.method}"]
    moved = call.args[position:]
    if (
        not moved
        or len(moved) > len(names)
        or call.unpacks
        or not versions(call).starts_before(release)
        or not versions(call).reaches(release)
        or (call.receiver and (call.callees or not call.imports("torch")))
    ):
        return None
    numbers = moved[0].value.only(Primitive)
    if names[0] == "max_norm" and not any(number.type is float for number in numbers):
        return None  # an integer or None may be a padding index, in code that is already ported
    edits = [call.set_keyword(arg, name) for arg, name in zip(moved, names, strict=False)]
    return fix(call, f"A new parameter stands before `{names[0]}`.", *edits, safe=False)
