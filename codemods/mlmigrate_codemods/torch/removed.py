"""The names that torch has lost, and what to do about the common ones."""

from pathlib import Path

from mlmigrate.api import Removals

FUNCTIONAL = "Use `torch.nn.functional`."
_COLLATE = "Rewrite this copy of torch's loader code on `torch.utils.data.default_collate`."
_NAMED = "Named tensors are gone; use `permute` and plain dimensions."

# No release before 1.0 can be installed, so these come from its sources.
_BEFORE_THE_TABLE = {
    "torch.legacy": "Rewrite it with `torch.nn` and `torch.optim`.",
    "torch.utils.ffi": "Port the extension with `torch.utils.cpp_extension`.",
    "torch.utils.serialization": "Read Torch7 files with torch 0.4.1 or `torchfile`.",
    "torch.utils.trainer": "Write the training loop out.",
    "torch.autograd.StochasticFunction": "Use `torch.distributions`.",
    "torch.autograd.stochastic_function": "Use `torch.distributions`.",
    "torch.nn.modules.loss._assert_no_grad": "Write `assert not target.requires_grad`.",
    "torch.nn.modules.upsampling._UpsamplingBase": "Extend `nn.Upsample`.",
    "torch.utils.data.dataloader.DataLoaderIter": "Use `iter(loader)`.",
    "torch.zero": "Use the method `zero_()`.",
}
_ADVICE = {
    **_BEFORE_THE_TABLE,
    **dict.fromkeys(["torch._thnn", "torch.nn._functions", "torch.nn.backends"], FUNCTIONAL),
    **dict.fromkeys(["torch.pstrf", "torch.Tensor.pstrf"], "Use SciPy's `lapack.dpstrf`."),
    **{
        f"torch.Tensor.{name}": _NAMED
        for name in (
            "names",
            "has_names",
            "refine_names",
            "rename",
            "rename_",
            "align_to",
            "align_as",
        )
    },
    **{
        f"torch.utils.data.dataloader.{name}": _COLLATE
        for name in ("numpy_type_map", "_use_shared_memory", "pin_memory_batch", "_worker_loop")
    },
    **{
        f"torch.distributed.{name}_multigpu": f"Run one process a GPU, and use `{name}`."
        for name in ("all_gather", "all_reduce", "broadcast", "reduce", "reduce_scatter")
    },
    "torch.utils.data.dataloader._DataLoaderIter": "Wrap `iter(loader)` instead of extending it.",
    "torch.distributed.deprecated": "Use `torch.distributed`.",
    "torch._six": "Use the standard library.",
}

REMOVED = Removals(
    "torch",
    Path(__file__).with_suffix(".tsv"),
    _ADVICE,
    older=dict.fromkeys(_BEFORE_THE_TABLE, ("0.x", "1.0")),
)
