from mlmigrate.api import Call, Match, fix, rule
from mlmigrate_codemods.torch.common.construction import construction

_SAMPLER = "torch.utils.data.Sampler"


@rule(
    "torch/sampler-init",
    on=[".__init__()", f"{_SAMPLER}.__init__()"],
    changed="2.2",
    symptoms=[
        "TypeError: object.__init__() takes exactly one argument (the instance to initialize)"
    ],
    clue=r"__init__\(data_?source\)|__init__\(dataset\)",
)
def sampler_init(call: Call) -> Match | None:
    """Stop passing `data_source` to `Sampler.__init__`, which never used it.

     class Backwards(torch.utils.data.Sampler):
         def __init__(self, data):
    -        super().__init__(data)
    +        super().__init__()
    """
    made = construction(call)
    source = call.arg(made.skipped, "data_source") if made and made.cls == _SAMPLER else None
    if source is None or not source.is_pure:
        return None
    return fix(call, "`Sampler` takes no arguments now.", source.delete(), safe=True)
