from mlmigrate.api import Call, Match, fix, rule


@rule(
    "torch/local-rank",
    on=".add_argument()",
    changed="2.0",
    errors=["error: unrecognized arguments: --local-rank=1"],
)
def local_rank(call: Call) -> Match | None:
    """Accept `--local-rank`, which `torch.distributed.launch` now passes for `--local_rank`.

    `torchrun` passes neither, and sets `LOCAL_RANK` in the environment.

         def add_options(parser):
        -    parser.add_argument('--local_rank', type=int, default=-1)
        +    parser.add_argument('--local_rank', '--local-rank', type=int, default=-1)
    """
    flags = [flag.literal for flag in call.args]
    if "--local_rank" not in flags or not call.imports("torch"):
        return None
    *_, module = call.ancestors
    if any(node.literal == "--local-rank" for node in module.walk()):
        return None
    edit = call.add_argument(flags.index("--local_rank") + 1, "'--local-rank'")
    return fix(call, "The launcher passes `--local-rank` now.", edit, safe=True)
