import ast

from mlmigrate.api import Arguments, Call, Edit, Match, Node, Project, call_of, fix, report, rule
from mlmigrate_codemods.torch.common.apex_helpers import INITIALIZE, SCALE_LOSS

_INITIALIZE = "apex.amp.initialize"
_SCALE_LOSS = "apex.amp.scale_loss"
_HELPERS = {
    _INITIALIZE: ("amp_initialize", INITIALIZE),
    _SCALE_LOSS: ("amp_scale_loss", SCALE_LOSS),
}
_MASTER_PARAMETERS = "apex.amp.master_params"
_CAUSE = "The code uses NVIDIA's apex in a way that torch has no counterpart for."
_ADVICE = "Replace it with `torch.amp.autocast` and a `GradScaler`."


@rule(
    "torch/apex",
    on=["apex.amp.*", "apex.fp16_utils.*"],
    changed="1.6",
    needs="2.3",
    errors=["ModuleNotFoundError: No module named 'apex'"],
)
def apex(node: Node) -> Match | None:
    """Move from NVIDIA's apex to what torch has taken over.

    Its fused layers and optimizers, `SyncBatchNorm` and `DistributedDataParallel` become torch's
    own. `amp.initialize` and `amp.scale_loss` become two small functions on `torch.amp`, which
    behave like the level O1 whatever the level was. That is one change for the whole project, and
    is only reported if it uses other parts of `amp`. An import with a fallback is left alone.

        -from apex.normalization import FusedLayerNorm
        -norm = FusedLayerNorm(4)
        +from torch.nn import LayerNorm
        +norm = LayerNorm(4)
    """
    if not _is_use(node) or _is_optional(node):
        return None
    uses = node.project.shared(_amp_uses)
    obstacle = next((use for use in uses if not _is_covered(use)), None)
    if node not in uses or obstacle:
        evidence = f"`{obstacle.text}` at {obstacle.where} has no counterpart" if obstacle else ""
        return report(node, f"`{node.qualname}` is apex's. {_ADVICE}", evidence, cause=_CAUSE)
    names = {use.qualname for use in uses}
    if _SCALE_LOSS in names and _INITIALIZE not in names:  # the two helpers share a scaler
        evidence = "`amp.initialize` is called outside this project"
        return report(node, f"`{node.qualname}` is apex's. {_ADVICE}", evidence, cause=_CAUSE)
    if node != uses[0]:
        return None
    edits = [edit for use in uses for edit in (_replacement(use), *_dropped_check(use))]
    doubt = "torch chooses which operations run in half precision, so the rounding differs"
    return fix(node, "torch has taken over `apex.amp`.", *edits, safe=False, evidence=doubt)


def _is_use(node: Node) -> bool:
    """A whole name such as `amp.initialize`, rather than its import or its module."""
    is_whole = not isinstance(node.parent.ast, ast.Attribute) and isinstance(node.ast, ast.expr)
    return is_whole and not isinstance(node, Call) and (node.qualname or "").count(".") > 1


def _is_optional(use: Node) -> bool:
    """Tell whether the program sets the module to None where apex is not installed."""
    return any(origin.literal is None for origin in _root_of(use).origins())


def _root_of(use: Node) -> Node:
    return next(node for node in use.walk() if isinstance(node.ast, ast.Name))


def _amp_uses(project: Project) -> list[Node]:
    named = (node for node in project.mentioning("apex", ast.Name | ast.Attribute) if _is_use(node))
    return [node for node in named if str(node.qualname).startswith("apex.amp.")]


def _is_covered(use: Node) -> bool:
    call = call_of(use)
    if call is None or use.qualname not in (*_HELPERS, _MASTER_PARAMETERS):
        return False
    if not (use.import_path or use.definition.import_path):
        return False  # the module is kept in a variable, so its import would have to stay
    if use.qualname == _MASTER_PARAMETERS:
        return len(call.args) == 1
    if use.qualname == _SCALE_LOSS:  # the helper takes one optimizer, by position
        return len(call.args) == 2 and not call.args[1].children("elts")
    return len(call.args) <= 4 and not Arguments(call).has("opt_level", ["'O3'"])


def _replacement(use: Node) -> Edit:
    if use.qualname == _MASTER_PARAMETERS:
        group, name = use.unused_name("group"), use.unused_name("p")
        template = (
            f"[{name} for {group} in {{optimizer}}.param_groups for {name} in {group}['params']]"
        )
        return use.parent.replace(template, optimizer=use.parent.children("args")[0])
    return use.replace("{helper}", helper=use.helper(*_HELPERS[str(use.qualname)]))


def _dropped_check(use: Node) -> list[Edit]:
    """Remove `try: from apex import amp`, where a failure only tells the user to install it."""
    edits = []
    for alias in _root_of(use).origins():
        check = alias.statement.parent
        if isinstance(check.ast, ast.Try) and _only_imports_amp(check.ast):
            edits.append(check.delete())
    return edits


def _only_imports_amp(check: ast.Try) -> bool:
    only_raises = all(isinstance(handler.body[0], ast.Raise) for handler in check.handlers)
    is_plain = only_raises and not (check.orelse or check.finalbody)
    return is_plain and list(map(ast.unparse, check.body)) == ["from apex import amp"]
