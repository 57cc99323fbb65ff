import ast

from mlmigrate.api import Call, Match, fix, report, rule
from mlmigrate_codemods.transformers.common.checkpoints import checkpoint_of
from mlmigrate_codemods.transformers.common.evidence import (
    building_calls,
    built_classes,
    may_be_none,
)

_FOR_DOWNLOADS = ("cache_dir", "force_download", "proxies", "revision")


@rule(
    "transformers/state-dict",
    on=ast.Call,
    only_at=building_calls,
    changed="4.50",
    errors=["ValueError: `state_dict` cannot be passed together with a model name"],
)
def state_dict(call: Call) -> Match | None:
    """Load a `state_dict` with the checkpoint's config, and without its name.

     from transformers import BertModel
     def load(name, weights, config):
    -    return BertModel.from_pretrained(name, config=config, state_dict=weights)
    +    return BertModel.from_pretrained(None, config=config, state_dict=weights)
    """
    weights = call.keywords.get("state_dict")
    classes = [cls for cls in built_classes(call) if cls.is_model] if weights else []
    name = checkpoint_of(call) if classes else None
    if weights is None or name is None or None in (weights.value.constant, name.literal):
        return None
    if isinstance(name.ast, ast.IfExp) and name.child("orelse").literal is None:
        return None
    message = "`from_pretrained` takes a checkpoint's name or a `state_dict` now, not both."
    families = {cls.family for cls in classes}
    if call.unpacks or not name.is_pure or len(families) > 1 or families & {"Auto", ""}:
        return report(call, f"{message} Pass None for the name, and a `config`.")
    if may_be_none(weights) and not weights.is_pure:
        return report(call, f"{message} Pass None for the name, and a `config`.")
    template = "{name} if {weights} is None else None" if may_be_none(weights) else "None"
    edits = [name.replace(template, name=name, weights=weights)]
    if "config" not in call.keywords:
        own = {p.ast.arg for callee in call.callees for p in callee.parameters}
        moved = {k: v for k, v in call.keywords.items() if k not in {"state_dict", *own}}
        listed = "".join(f", {key}={{{key}}}" for key in moved)
        config = f"transformers.{families.pop()}Config.from_pretrained({{checkpoint}}{listed})"
        checkpoint = ast.unparse(name.ast)  # as a node it would be replaced here too
        edits.append(call.add_argument("config", config, checkpoint=checkpoint, **moved))
        edits += [value.delete() for key, value in moved.items() if key not in _FOR_DOWNLOADS]
    return fix(call, message, *edits, safe=False)
