import ast

from mlmigrate.api import Call, Match, attribute_on, fix, report, rule
from mlmigrate_codemods.transformers.common.evidence import (
    called_models,
    may_be_none,
    model_calls,
    versions,
)
from mlmigrate_codemods.transformers.common.inputs import LABELS, argument
from mlmigrate_codemods.transformers.common.releases import FIRST_PACKAGE
from mlmigrate_codemods.transformers.common.tables import lost_part
from mlmigrate_codemods.transformers.model.classes import LibraryClass
from mlmigrate_codemods.transformers.rules.input_order import with_input_order

_POSITIONS = ("start_positions", "end_positions")
_TUPLES_WITHOUT_LABELS = ("ForQuestionAnswering", "ForPreTraining", "DoubleHeadsModel")


@rule(
    "transformers/bare-output",
    on=ast.Call,
    only_at=model_calls,
    changed="1.0",
    needs="4.0",
    errors=["AttributeError: '...Output' object has no attribute 'backward'"],
    symptoms=["AttributeError: '...Output...' object has no attribute", "TypeError: ...Output"],
)
def bare_output(call: Call) -> Match | None:
    """Take the loss or the logits out of a head's output.

    In pytorch-pretrained-bert a head returned the loss alone when it was given labels, and the
    logits alone otherwise.

        -from pytorch_pretrained_bert import BertForSequenceClassification
        +from transformers import BertForSequenceClassification
         model = BertForSequenceClassification.from_pretrained('bert-base-cased')
         def loss(ids, labels):
        -    return model(ids, labels=labels.view(-1))
        +    return model(ids, labels=labels.view(-1)).loss
    """
    return with_input_order(call, _wanted_part(call))


def _wanted_part(call: Call) -> Match | None:
    classes = [cls for cls in called_models(call) if cls.is_model and cls.name != "BertModel"]
    if not classes or any(cls.package != FIRST_PACKAGE for cls in classes):
        return None
    if any(lost_part(f"transformers.{cls.family}Model", versions(call).target) for cls in classes):
        return None  # its import is reported and stays, so the call has to stay too
    if attribute_on(call) in ("loss", "logits") or call.passes(None, "return_dict"):
        return None
    message = "A head now returns the loss and the logits together."
    labels = argument(call, *LABELS, *_POSITIONS, "next_sentence_label", "mc_labels")
    is_absent = labels is None or labels.value.constant is None
    is_unsure = may_be_none(labels) and not is_absent if labels else call.unpacks
    pairs = {_returned_pair(cls) for cls in classes}
    is_double = not is_absent and any("DoubleHeads" in cls.name for cls in classes)
    if is_double or (True in pairs and (is_unsure or (is_absent and False in pairs))):
        return report(call, f"{message} Take the part that this needs by name.")
    as_tuple = call.add_argument("return_dict", "False")
    if is_absent and True in pairs:
        return fix(call, "A model returns a mapping now.", as_tuple, safe=True)
    if is_unsure or classes[0].is_headless:
        return fix(call, message, as_tuple, call.replace("{x}[0]", x=call), safe=True)
    edit = call.replace("{x}.logits" if is_absent else "{x}.loss", x=call)
    return fix(call, message, edit, safe=True)


def _returned_pair(cls: LibraryClass) -> bool:
    return cls.name.endswith(_TUPLES_WITHOUT_LABELS) or cls.family in ("GPT2", "TransfoXL")
