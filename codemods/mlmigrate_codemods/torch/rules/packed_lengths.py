from mlmigrate.api import Call, Match, Node, Subscript, fix, rule
from mlmigrate_codemods.torch.common.evidence import (
    attribute_on,
    is_always_tensor,
    is_opaque,
    provenance,
    tensor,
)
from mlmigrate_codemods.torch.dataparallel.replicas import replica_wrap
from mlmigrate_codemods.torch.values.model import ONLY_TENSORS_HAVE, TENSOR_CLASS


@rule(
    "torch/packed-lengths",
    on="torch.nn.utils.rnn.pack_padded_sequence()",
    changed="1.7",
    silent=True,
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
    is_scattered, origins = bool(replica_wrap(call)), lengths.origins()
    uses_gpus = is_scattered or any(call.project.mentioning("cuda"))
    if not uses_gpus or all(_is_on_cpu(origin, is_scattered) for origin in origins):
        return None
    moves = [isinstance(o, Call) and o.method in ("to", "cuda") for o in origins]
    if is_always_tensor(lengths) or all(moves):
        edit = lengths.replace("{x}.cpu()", x=lengths)
    elif tensor(lengths) or any(moves) or {*map(attribute_on, lengths.uses())} & ONLY_TENSORS_HAVE:
        edit = lengths.replace("torch.as_tensor({x}).cpu()", x=lengths)  # it may be a list too
    else:
        return None
    message = "The lengths have to be on the CPU now."
    return fix(lengths, message, edit, safe=True, evidence=provenance(lengths))


def _is_on_cpu(maker: Node, is_scattered: bool) -> bool:
    if isinstance(maker, Subscript):
        return all(_is_on_cpu(o, is_scattered) for o in maker.receiver.origins() if o != maker)
    if not isinstance(maker, Call):
        return False
    if maker.method in ("cpu", "numpy", "tolist") or any(n.literal == "cpu" for n in maker.walk()):
        return True
    name = maker.qualname or ""
    is_new = name in ("torch.tensor", "torch.from_numpy") or TENSOR_CLASS.fullmatch(name)
    return (
        bool(is_new)
        and "cuda" not in name
        and not maker.passes(None, "device")
        and not is_scattered
    )
