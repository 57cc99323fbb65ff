"""What dates torch code, and how to get the old releases."""

from pathlib import Path

from mlmigrate.api import History, Release

_WITHDRAWN = (
    "PyPI no longer has this release; its wheels are listed under Previous Versions at pytorch.org."
)
_UNLISTED = {
    "0.1": Release("torch==0.1.12", "2016-09-01", ("2.7", "3.5", "3.6"), _WITHDRAWN),
    "0.2": Release("torch==0.2.0", "2017-08-06", ("2.7", "3.5", "3.6"), _WITHDRAWN),
    "0.3": Release("torch==0.3.1", "2017-12-04", ("2.7", "3.5", "3.6"), _WITHDRAWN),
    "0.4": Release("torch==0.4.1", "2018-04-24", ("2.7", "3.5", "3.6", "3.7"), _WITHDRAWN),
}

_SINCE = {
    "0.2": "*.sum(keepdim=) *.max(keepdim=) *.mean(keepdim=) *(retain_graph=) torch.autograd.grad",
    "0.3": "torch.nn.functional.*softmax(dim=) torch.nn.*Softmax(dim=) torch.*_like",
    "0.4": ".item() .requires_grad_() torch.tensor torch.nn.LayerNorm torch.nn.init.*_ "
    "torch.float* torch.long torch.nn.functional.interpolate *(non_blocking=)",
    "1.0": "torch.jit.script torch.meshgrid torch.hub",
    "1.1": "torch.nn.Identity torch.nn.MultiheadAttention torch.utils.tensorboard* "
    "*(enforce_sorted=) torch.nn.functional.one_hot",
    "1.2": "torch.optim.AdamW torch.nn.Transformer* torch.nn.Flatten torch.nn.functional.gelu",
    "1.4": ".get_last_lr() torch.nn.GELU",
    "1.5": "torch.cuda.amp.GradScaler",
    "1.6": "torch.cuda.amp.autocast *(recompute_scale_factor=)",
    "1.7": "torch.nn.SiLU torch.nn.functional.silu torch.maximum torch.outer *(set_to_none=)",
    "1.8": "*(rounding_mode=) torch.nan_to_num torch.use_deterministic_algorithms torch.fx*",
    "1.10": "torch.autocast torch.meshgrid(indexing=) torch.concat",
    "1.12": "torch.backends.mps* torch.set_float32_matmul_precision *(use_reentrant=)",
    "1.13": "torch.load(weights_only=)",
    "2.0": "torch.nn.functional.scaled_dot_product_attention torch.func torch.func.* "
    "torch.set_default_device",
    "2.3": "torch.amp.GradScaler torch.nn.attention* torch.get_default_device",
    "2.4": "torch.library.custom_op torch.nn.RMSNorm torch.serialization.add_safe_globals "
    "torch.amp.custom_fwd",
    "2.6": "torch.accelerator* torch.distributed.fsdp.fully_shard",
}
_UNTIL = {
    "0.1": ".backward(retain_variables=)",
    "0.2": ".reinforce()",
    "0.3": "torch.autograd*.Variable(volatile=) *loss.data[0] *Loss.data[0] "
    "*loss.data.*()[0] *loss.cpu().data.*()[0]",
    "0.4": "*(async_=)",
}

HISTORY = History(
    packages={"torch": None, "pytorch": None},
    table=Path(__file__).with_name("releases.tsv"),
    unlisted=_UNLISTED,
    idioms={
        **{glob: f"{first}.." for first, globs in _SINCE.items() for glob in globs.split()},
        **{glob: f"..{last}" for last, globs in _UNTIL.items() for glob in globs.split()},
    },
    companions={"..2.2": ["numpy<2"]},
    providers={"torch.utils.tensorboard": "tensorboard"},
)
