import ast

from mlmigrate.api import (
    Call,
    Match,
    Node,
    Primitive,
    Unknown,
    attribute_on,
    call_of,
    fix,
    method_called_on,
    report,
    rule,
)
from mlmigrate_codemods.transformers.common.checkpoints import config_setting
from mlmigrate_codemods.transformers.common.evidence import (
    building_calls,
    built_classes,
    called_models,
    loader_of,
    models_in,
    uses_of,
)
from mlmigrate_codemods.transformers.common.options import option

_EAGER = ("attn_implementation", "_attn_implementation")


@rule(
    "transformers/attentions",
    on=ast.Call,
    only_at=building_calls,
    changed="5.0",
    silent=True,
    errors=["ValueError: The `output_attentions` attribute is not supported when using the"],
)
def attentions(call: Call) -> Match | None:
    """Use eager attention in a model that is asked for its attention weights.

    The default kernel does not compute them, and the result is an empty tuple.

         from transformers import BertModel
        -bert = BertModel.from_pretrained('bert-base-cased')
        +bert = BertModel.from_pretrained('bert-base-cased', attn_implementation='eager')
         def weights(ids):
             return bert(ids, output_attentions=True).attentions
    """
    if not any(cls.is_model for cls in built_classes(call)) or call.method == "__init__":
        return None
    wish = _wish(call) if call.project.has_word("output_attentions") else None
    if wish is None or any(config_setting(call, name) for name in _EAGER):
        return None
    if any(attribute_on(use) == "set_attn_implementation" for use in uses_of(call)):
        return None
    message = "Only eager attention gives its weights, and that is not the default any more."
    evidence = f"they are asked for at {wish.where}"
    if loader_of(call):
        edit = call.add_argument("attn_implementation", "'eager'")
        is_safe = not call.unpacks  # which may choose another kernel
        return fix(call, message, edit, safe=is_safe, evidence=evidence, fits_any_source=True)
    model = next(iter(call.statement.children("targets")), None)
    if model is None or not model.is_pure or not models_in(call.statement.child("value")):
        return report(call, f"{message} Call `set_attn_implementation('eager')`.", evidence)
    edit = call.insert_after("{model}.set_attn_implementation('eager')", model=model)
    return fix(call, message, edit, safe=True, evidence=evidence, fits_any_source=True)


def _wish(builder: Call) -> Node | None:
    """`from_pretrained` sees to it by itself if the config asks by then."""
    name = "output_attentions"
    calls = filter(None, (call_of(use) or method_called_on(use) for use in uses_of(builder)))
    wishes = [option(c, name) for c in calls if called_models(c) or c.method == "generate"]
    configured = config_setting(builder, name)
    is_set_later = configured and any(
        attribute_on(use) == "config" and use.statement == configured.statement
        for use in uses_of(builder)
    )
    if is_set_later or loader_of(builder) != "from_pretrained":
        wishes.append(configured)
    return next((wish for wish in wishes if wish and _may_be_true(wish)), None)


def _may_be_true(wish: Node) -> bool:
    flags = [fact for fact in wish.value.of(Primitive) if fact.type is bool]
    return any(flag.value is not False for flag in flags) or Unknown("argparse") in wish.value
