from mlmigrate.api import Call, Match, Node, Operation, Subscript, fix, provenance, rule
from mlmigrate_codemods.torch.common.evidence import believe, is_opaque, tensor
from mlmigrate_codemods.torch.dataparallel.replicas import replica_wrap
from mlmigrate_codemods.torch.model.model import TENSOR_CLASS


@rule(
    "torch/packed-lengths",
    on="torch.nn.utils.rnn.pack_padded_sequence()",
    changed="1.7",
    silent=True,
    impact="crash",
    errors=["RuntimeError: 'lengths' argument should be a 1D CPU int64 tensor"],
)
def packed_lengths(call: Call) -> Match | None:
    """Move the lengths for `pack_padded_sequence` to the CPU, if they may be on a GPU.

     x, lengths = torch.ones(2, 1, 1), torch.tensor([2]).to('cuda')
    -packed = nn.utils.rnn.pack_padded_sequence(x, lengths)
    +packed = nn.utils.rnn.pack_padded_sequence(x, lengths.cpu())
    """
    lengths = call.arg(1, "lengths")
    if lengths is None or not (tensor(lengths) or is_opaque(lengths)):
        return None
    is_scattered = bool(replica_wrap(call))
    if not is_scattered and not call.project.has_word("cuda"):
        return None
    origins = lengths.origins()
    computed = [origin for origin in origins if _is_tensor_result(origin)]
    if not any(is_scattered or not _is_on_cpu(origin) for origin in computed):
        return None
    if all(getattr(origin, "method", None) == "cpu" for origin in computed):
        return None
    is_tensor = len(computed) == len(origins)  # else it may be a list at times
    edit = lengths.replace("{x}.cpu()" if is_tensor else "torch.as_tensor({x}).cpu()", x=lengths)
    message = "The lengths have to be on the CPU now."
    return fix(
        lengths, message, edit, safe=True, evidence=provenance(lengths), fits_any_source=True
    )


def _is_tensor_result(maker: Node) -> bool:
    """Not what a loader yields, which its `collate_fn` may have left a list."""
    if isinstance(maker, Subscript):
        return all(_is_tensor_result(o) for o in maker.receiver.origins() if o != maker)
    if isinstance(maker, Call):
        is_moved = maker.method in ("to", "cuda")
        return is_moved or bool(tensor(maker) or believe(maker.items()))  # as `sort` gives a pair
    return isinstance(maker, Operation) and bool(tensor(maker))


def _is_on_cpu(maker: Node) -> bool:
    if not isinstance(maker, Call):
        return False
    if maker.method == "cpu" or any(arg.literal == "cpu" for arg in maker.args):
        return True
    name = maker.qualname or ""
    is_new = name in ("torch.tensor", "torch.from_numpy") or TENSOR_CLASS.fullmatch(name)
    return bool(is_new) and "cuda" not in name and not maker.passes(None, "device")
