from typing import NamedTuple

from mlmigrate.api import Call, Match, fix, report, rule
from mlmigrate_codemods.torch.common.evidence import versions


class _Default(NamedTuple):
    release: str
    keyword: str
    value: str
    position: int | None = None
    is_silent: bool = False


_REENTRANT = _Default("2.1", "use_reentrant", "True")
_DYNAMO = _Default("2.9", "dynamo", "False", is_silent=True)
_DEFAULTS = {
    "torch.meshgrid": _Default("1.10", "indexing", "'ij'"),
    "torch.linspace": _Default("1.7", "steps", "100", 2),
    "torch.logspace": _Default("1.7", "steps", "100", 2),
    "torch.utils.checkpoint.checkpoint": _REENTRANT,
    "torch.utils.checkpoint.checkpoint_sequential": _REENTRANT._replace(position=3),
    "torch.optim.LBFGS": _Default("1.3", "tolerance_grad", "1e-5", 4, is_silent=True),
    "torch.onnx.export": _DYNAMO,
    "torch.onnx._export": _DYNAMO,
}


@rule(
    "torch/old-default",
    on=[f"{name}()" for name in _DEFAULTS],
    changed="1.3",
    errors=[
        "UserWarning: torch.meshgrid: in an upcoming release, it will be required to pass",
        "UserWarning: torch.utils.checkpoint: the use_reentrant parameter should be passed",
        "UserWarning: Not providing a value for ...'s steps is deprecated",
    ],
    symptoms=["TypeError: linspace() received an invalid combination of arguments"],
)
def old_default(call: Call) -> Match | None:
    """Write out a default that has changed or is now required.

    These are `indexing='ij'` for `meshgrid`, `steps=100` for `linspace` and `logspace`,
    `use_reentrant=True` for `checkpoint`, `tolerance_grad` for `LBFGS`, and `dynamo=False` for
    `onnx.export`. The last two only when the range starts before their change.

        -rows, columns = torch.meshgrid(torch.ones(2), torch.ones(3))
        +rows, columns = torch.meshgrid(torch.ones(2), torch.ones(3), indexing='ij')
    """
    default, span = _DEFAULTS[call.qualname or ""], versions(call)
    is_due = span.reaches(default.release) and (
        not default.is_silent or span.starts_before(default.release)
    )
    if not is_due or call.passes(default.position, default.keyword):
        return None
    setting = f"`{default.keyword}={default.value}` was the default."
    is_hidden = any(word.arg is None for word in call.ast.keywords)
    if is_hidden or (call.unpacks and default.position is not None):
        return report(call, f"{setting} Pass it, unless the unpacked arguments do.")
    return fix(call, setting, call.add_argument(default.keyword, default.value), safe=True)
