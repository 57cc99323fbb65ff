import ast

from mlmigrate.api import Call, Match, fix, report, rule
from mlmigrate_codemods.transformers.common.evidence import (
    assigned_to,
    called_models,
    index_on,
    model_calls,
    predates,
)
from mlmigrate_codemods.transformers.common.outputs import tuple_uses, unpacked_into
from mlmigrate_codemods.transformers.common.releases import FIRST_PACKAGE
from mlmigrate_codemods.transformers.model.classes import LibraryClass


@rule("transformers/layer-output", on=ast.Call, only_at=model_calls, changed="5.0", silent=True)
def layer_output(call: Call) -> Match | None:
    """Drop the `[0]` after a call of one `BertLayer` or `GPT2Block`.

    A layer returns its states alone now, so the index would drop the batch dimension. Other uses
    of a layer's or an encoder's old result are reported.

         from transformers import BertModel
         bert = BertModel.from_pretrained('bert-base-cased')
         def first_layer(states):
        -    return bert.encoder.layer[0](states)[0]
        +    return bert.encoder.layer[0](states)
    """
    classes = called_models(call)
    if len(classes) != 1 or not classes[0].is_part or not predates(call, classes, "5.0"):
        return None
    cls = classes[0]
    if not cls.name.endswith(("Layer", "Block")):
        return _other_part(call, cls)
    if cls.package == FIRST_PACKAGE and cls.family == "Bert":
        return None
    uses = [use for use in call.uses() if not assigned_to(use) or unpacked_into(use)]
    indexed = [use for use in uses if (index := index_on(use)) and index.literal == 0]
    message = "A layer returns its hidden states alone now, not a tuple."
    is_nested = any((i := index_on(use.parent)) and i.literal == 0 for use in indexed)
    if indexed and indexed == uses and not is_nested and not any(use.value.known for use in uses):
        edits = [use.parent.replace("{x}", x=use) for use in indexed]
        return fix(call, message, *edits, safe=False)
    return report(call, f"{message} Use it as it is.") if indexed or tuple_uses(call) else None


def _other_part(call: Call, cls: LibraryClass) -> Match | None:
    if cls.name.endswith("Attention"):
        is_bare = cls.package == FIRST_PACKAGE and cls.family == "Bert"
        return report(call, "Attention returns a tuple now. Take `[0]`.") if is_bare else None
    wishes = filter(None, map(call.keywords.get, ("output_hidden_states", "output_attentions")))
    if cls.package == FIRST_PACKAGE or any(wish.value.constant is True for wish in wishes):
        advice = "Loop over its `layer` list for the others."
        return report(call, f"An encoder now returns a mapping with the last layer alone. {advice}")
    return None
