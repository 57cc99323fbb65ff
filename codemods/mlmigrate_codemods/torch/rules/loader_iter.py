from mlmigrate.api import Call, Match, fix, rule

_MODULE = "torch.utils.data.dataloader"


@rule(
    "torch/loader-iter",
    on=[f"{_MODULE}._DataLoaderIter()", f"{_MODULE}.DataLoaderIter()"],
    changed="1.2",
    errors=["ImportError: cannot import name '_DataLoaderIter' from 'torch.utils.data.dataloader'"],
)
def loader_iter(call: Call) -> Match | None:
    """Use `iter(loader)` for `_DataLoaderIter(loader)`.

     loader = torch.utils.data.DataLoader([1, 2])
    -batches = torch.utils.data.dataloader._DataLoaderIter(loader)
    +batches = iter(loader)
    """
    loader = call.arg(0, "loader")
    if loader is None or getattr(call.scope, "name", "") == "__iter__":  # it would call itself
        return None
    return fix(call, "The class is gone.", call.replace("iter({loader})", loader=loader), safe=True)
