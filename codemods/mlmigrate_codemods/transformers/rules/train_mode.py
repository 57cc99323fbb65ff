import ast

from mlmigrate.api import Call, Match, Node, attribute_on, fix, rule
from mlmigrate_codemods.transformers.common.evidence import (
    building_calls,
    built_classes,
    loader_of,
    mentions_near,
)
from mlmigrate_codemods.transformers.common.releases import FIRST_PACKAGE


@rule("transformers/train-mode", on=ast.Call, only_at=building_calls, changed="1.0", silent=True)
def train_mode(call: Call) -> Match | None:
    """Switch dropout on in a program that trains a model and never calls `train()`.

    pytorch-pretrained-bert loaded a model in training mode. It comes in evaluation mode now.

        -from pytorch_pretrained_bert import BertForMaskedLM
        +from transformers import BertForMaskedLM
        -model = BertForMaskedLM.from_pretrained('bert-base-cased')
        +model = BertForMaskedLM.from_pretrained('bert-base-cased').train()
         def step(ids):
        -    model(ids, labels=ids.clone()).backward()
        +    model(ids, labels=ids.clone()).loss.backward()
    """
    classes = built_classes(call) if loader_of(call) == "from_pretrained" else []
    if not any(cls.is_model and cls.package == FIRST_PACKAGE for cls in classes):
        return None
    if _method_call(call, "train") or attribute_on(call) == "eval":
        return None
    step = _method_call(call, "backward")
    if step is None:
        return None
    message = "A model is loaded in evaluation mode now, without dropout."
    evidence = f"the program trains at {step.where}, and nothing calls `train()`"
    return fix(call, message, call.replace("{x}.train()", x=call), safe=False, evidence=evidence)


def _method_call(near: Node, name: str) -> Call | None:
    calls = (node for node in mentions_near(near, f".{name}(") if isinstance(node, Call))
    return next((call for call in calls if call.method == name and not call.callees), None)
