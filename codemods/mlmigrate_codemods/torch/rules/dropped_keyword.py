from mlmigrate.api import Call, Match, fix, report, rule
from mlmigrate_codemods.torch.common.evidence import versions
from mlmigrate_codemods.torch.values.model import FACTORIES

_EXPORT = dict.fromkeys(
    ["example_outputs", "strip_doc_string", "enable_onnx_checker", "_retain_param_name"], ...
) | dict.fromkeys(["aten", "export_raw_ir", "use_external_data_format"], False)
# The release, and for each keyword the value that made no difference; `...` is any value.
_DROPPED: dict[str, tuple[str, dict[str, object]]] = {
    "torch.onnx.export": ("1.11", {**_EXPORT}),
    "torch.autograd.gradcheck": ("2.1", {"check_sparse_nnz": False}),
    "torch.autograd.gradcheck.gradcheck": ("2.1", {"check_sparse_nnz": False}),
    **{f"torch.{name}": ("2.13", {"names": None}) for name in (*FACTORIES, "tensor", "full")},
}


@rule(
    "torch/dropped-keyword",
    on=[f"{name}()" for name in _DROPPED],
    changed="1.11",
    errors=["TypeError: export() got an unexpected keyword argument 'example_outputs'"],
)
def dropped_keyword(call: Call) -> Match | None:
    """Drop a keyword that is gone and made no difference, and report one that did.

    Covers `example_outputs` and its kin in `onnx.export`, `check_sparse_nnz` in `gradcheck`, and
    the `names` of named tensors.

         def check(f, x):
        -    return torch.autograd.gradcheck(f, x, check_sparse_nnz=False)
        +    return torch.autograd.gradcheck(f, x)
    """
    release, idle = _DROPPED[call.qualname or ""]
    given = {name: value for name, value in call.keywords.items() if name in idle}
    if not given or not versions(call).reaches(release):
        return None
    message = f"`{call.function.text}` no longer takes `{'` or `'.join(given)}`."
    if all(idle[name] in (..., value.literal) and value.is_pure for name, value in given.items()):
        return fix(call, message, *(value.delete() for value in given.values()), safe=True)
    return report(call, f"{message} Do without it.")
