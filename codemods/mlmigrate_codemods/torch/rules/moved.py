from mlmigrate.api import Match, Moves, Node, rule

_STRINGS = "(str, bytes)"
_SIX = {
    "container_abcs": "collections.abc",
    "string_classes": _STRINGS,
    "int_classes": "int",
    "inf": "math.inf",
    "nan": "math.nan",
    "PY2": "False",
    "PY3": "True",
    "PY37": "True",
    "FileNotFoundError": "FileNotFoundError",
    "StringIO": "io.StringIO",
    "imap": "map",
    **{module: module for module in ("builtins", "queue")},
}
_DATA = "torch.utils.data"
_TRANSFORMS = ("vmap", "grad", "vjp", "jvp", "jacrev", "jacfwd", "hessian", "functionalize")

_MOVES = Moves(
    "torch",
    {
        "1.1": {
            f"{_DATA}.dataloader.int_classes": "int",
        },
        "1.4": {"torch.distributed.reduce_op": "torch.distributed.ReduceOp"},
        "1.5": {
            "torch.nn._VF": "torch._VF",
            "torch.utils.model_zoo._download_url_to_file": "torch.hub.download_url_to_file",
            "torch.hub._download_url_to_file": "torch.hub.download_url_to_file",
        },
        "1.8": {
            **{f"torch._six.{old}": new for old, new in _SIX.items()},
            "torch.tensor.Tensor": "torch.Tensor",
            "torch.set_deterministic": "torch.use_deterministic_algorithms",
            "torch.is_deterministic": "torch.are_deterministic_algorithms_enabled",
            "torch.onnx.set_training": "torch.onnx.select_model_mode_for_export",
            f"{_DATA}._utils.collate.int_classes": "int",
            f"{_DATA}.sampler._int_classes": "int",
        },
        "1.9": {"torch.nn.modules.linear._LinearWithBias": "torch.nn.Linear"},
        "2.0": {
            **{f"functorch.{name}": f"torch.func.{name}" for name in _TRANSFORMS},
            "torch.nn.utils.stateless.functional_call": "torch.func.functional_call",
            f"{_DATA}.dataloader.string_classes": _STRINGS,
            f"{_DATA}._utils.collate.string_classes": _STRINGS,
            f"{_DATA}._utils.pin_memory.string_classes": _STRINGS,
        },
        "2.1": {"torch.has_cuda": "torch.backends.cuda.is_built()"},
        "2.2": {
            "torch._utils._accumulate": "itertools.accumulate",
            f"{_DATA}.dataset._accumulate": "itertools.accumulate",
            "torch.optim.sgd.required": "torch.optim.optimizer.required",
            "torch.utils._pytree._register_pytree_node": "torch.utils._pytree.register_pytree_node",
        },
        "2.5": {
            f"{_DATA}.{module}.T_co": f"{_DATA}.{module}._T_co"
            for module in ("dataloader", "dataset", "distributed", "sampler")
        },
        "2.9": {"torch.onnx._export": "torch.onnx.export"},
    },
)


@rule(
    "torch/moved",
    on=_MOVES.triggers,
    changed="1.1",
    errors=[
        "ModuleNotFoundError: No module named 'torch._six'",
        "ImportError: cannot import name '_accumulate' from 'torch._utils'",
        "AttributeError: module 'torch' has no attribute 'set_deterministic'",
    ],
)
def moved(node: Node) -> Match | None:
    """Take a name from where it lives now.

    Covers `torch._six`, `functorch`, `nn._VF`, `reduce_op`, `has_cuda`, and private helpers of
    the loader, the hub and `torch._utils`. `string_classes` was `(str, bytes)`, and stays so.

        -from torch._six import inf, string_classes
        +from math import inf
        -limit = 0 if isinstance('a', string_classes) else inf
        +limit = 0 if isinstance('a', (str, bytes)) else inf
    """
    return _MOVES.match(node)
