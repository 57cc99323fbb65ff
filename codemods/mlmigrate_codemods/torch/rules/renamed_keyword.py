from mlmigrate.api import Call, Instance, Match, fix, rule

# The syntax stage has already turned `async` into `async_`.
_ASYNC = {"async_": "non_blocking", "async__": "non_blocking"}
_RETAIN = {"retain_variables": "retain_graph"}
_KEYWORDS = {
    ".cuda": {**_ASYNC, "device_id": "device"},
    ".copy_": _ASYNC,
    ".type": _ASYNC,
    ".backward": _RETAIN,
    ".multinomial": {"with_replacement": "replacement"},
    "torch.autograd.backward": {
        **_RETAIN,
        "variables": "tensors",
        "grad_variables": "grad_tensors",
    },
    "torch.multinomial": {"with_replacement": "replacement"},
    "torch.normal": {"means": "mean"},
    "torch.split": {"split_size": "split_size_or_sections"},
    "torch.stack": {"sequence": "tensors"},
    "torch.cat": {"seq": "tensors"},
    "torch.chunk": {"tensor": "input"},
    "torch.distributions.Normal": {"mean": "loc", "std": "scale"},
    "torch.nn.Hardtanh": {"min_value": "min_val", "max_value": "max_val"},
    "torch.nn.ParameterList": {"parameters": "values"},
    "torch.nn.functional.embedding": {"embedding_matrix": "weight"},
}


@rule(
    "torch/renamed-keyword",
    on=[f"{name}()" for name in _KEYWORDS],
    changed="0.4",
    errors=["TypeError: Tensor.backward() got an unexpected keyword argument 'retain_variables'"],
    symptoms=["SyntaxError: invalid syntax"],
    clue=r"\basync ?=",
)
def renamed_keyword(call: Call) -> Match | None:
    """Use the new name of a keyword argument.

    `async` is `non_blocking`, `retain_variables` is `retain_graph`, `device_id` is `device`,
    `means` is `mean`, and so on. A project's own method of the same name is left alone.

        -x = torch.ones(2).cuda(async=True)
        +x = torch.ones(2).cuda(non_blocking=True)
    """
    table = _KEYWORDS.get(call.qualname or f".{call.method}", {})
    old = [name for name in call.keywords if name in table]
    if not old:
        return None
    is_own = any(p.ast.arg in old for function in call.callees for p in function.parameters)
    is_plain_object = (
        call.receiver and call.receiver.value.only(Instance) and not call.receiver.library_bases
    )
    if is_own or is_plain_object:
        return None
    edits = [call.set_keyword(call.keywords[name], table[name]) for name in old]
    changes = ", ".join(f"`{name.rstrip('_')}` is now `{table[name]}`" for name in old)
    return fix(call, f"{changes}.", *edits, safe=True)
