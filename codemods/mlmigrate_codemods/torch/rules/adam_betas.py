from mlmigrate.api import Call, Edit, Match, Node, Primitive, fix, rule
from mlmigrate_codemods.torch.common.construction import construction, option_defaults

_OPTIMIZERS = ("torch.optim.Adam", "torch.optim.AdamW")


@rule(
    "torch/adam-betas",
    on=[".__init__()", *(f"{name}()" for name in _OPTIMIZERS)],
    changed="2.6",
    errors=["ValueError: betas must be either both floats or both Tensors"],
)
def adam_betas(call: Call) -> Match | None:
    """Give Adam and AdamW floats as `betas`, also where an option's default is an integer.

     net = nn.Linear(2, 2)
    -optimizer = torch.optim.Adam(net.parameters(), betas=(0, 0.9))
    +optimizer = torch.optim.Adam(net.parameters(), betas=(0.0, 0.9))
    """
    made = construction(call)
    betas = call.arg(2, "betas") if made and made.cls in _OPTIMIZERS else None
    if betas is None:
        return None
    edits: list[Edit] = [
        beta.replace(
            repr(float(beta.literal)) if isinstance(beta.literal, int) else "float({x})", x=beta
        )
        for beta in betas.children("elts")
        if _may_be_integer(beta)
    ]
    listed = (item for default in option_defaults(betas) for item in default.children("elts"))
    may_hold_integer = any(map(_may_be_integer, (*betas.item_sources(), *listed)))
    if not betas.children("elts") and (may_hold_integer or call.has_failed_with("betas must be")):
        edits = [betas.replace("tuple(map(float, {betas}))", betas=betas)]
    return (
        fix(betas, "Adam refuses an integer among its betas now.", *edits, safe=True)
        if edits
        else None
    )


def _may_be_integer(beta: Node) -> bool:
    values = (node.value for node in (beta, *option_defaults(beta)))
    return any(fact.type is int for value in values for fact in value.of(Primitive))
