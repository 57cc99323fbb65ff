import ast

from mlmigrate.api import Call, Match, Node, fix, report, rule
from mlmigrate_codemods.transformers.common.evidence import called_models, index_on, model_calls
from mlmigrate_codemods.transformers.common.inputs import ALL_LAYERS, argument, name_inputs
from mlmigrate_codemods.transformers.common.options import is_starred
from mlmigrate_codemods.transformers.common.outputs import (
    NO_POOLER,
    is_unused,
    keep_first,
    lacks_pooler,
    unpacked_into,
)
from mlmigrate_codemods.transformers.common.releases import FIRST_PACKAGE
from mlmigrate_codemods.transformers.model.classes import LibraryClass
from mlmigrate_codemods.transformers.rules.input_order import with_input_order

_HELPER = '''\
def {name}(output, all_layers=True):
    """Each layer's states, or else the last one's, and the pooled output."""
    states = list(output.hidden_states[1:]) if all_layers else output.last_hidden_state
    return states, output.pooler_output'''


@rule("transformers/encoded-layers", on=ast.Call, only_at=model_calls, changed="1.0", needs="4.0")
def encoded_layers(call: Call) -> Match | None:
    """Ask `BertModel` for every layer's states where it used to return them.

    In pytorch-pretrained-bert the first result was a list with an item for each layer, unless
    `output_all_encoded_layers` was off. It is the last layer now, so `[-1]` would pick a sentence.

        -from pytorch_pretrained_bert import BertModel
        +from transformers import BertModel
         bert = BertModel.from_pretrained('bert-base-cased')
         def features(ids):
        -    layers, _ = bert(ids)
        +    layers = list(bert(ids, output_hidden_states=True).hidden_states[1:])
             return layers[-4:]
    """
    return with_input_order(call, _all_layers(call))


def _all_layers(call: Call) -> Match | None:
    cls = LibraryClass(FIRST_PACKAGE, "BertModel")
    if called_models(call) != [cls] or call.passes(None, "return_dict", "output_hidden_states"):
        return None
    message = "`BertModel` now returns a mapping, which starts with the last layer alone."
    flag = argument(call, ALL_LAYERS)
    if is_starred(call) or (flag and not (flag.parent == call and flag.is_pure)):
        return report(call, f"{message} Its `hidden_states[1:]` are the layers.")
    edits = [flag.delete()] if flag else []
    edits += name_inputs(call, cls) if flag in call.args else []
    wants_all = flag.value.constant if flag else True
    pair = unpacked_into(call)
    if pair and lacks_pooler(call):
        if not keep_first(call):
            return report(call, NO_POOLER)
        edits += keep_first(call) if wants_all is False else []
    if wants_all is False or (_is_only_pooled(call, pair) and not lacks_pooler(call)):
        return fix(call, message, *edits, call.add_argument("return_dict", "False"), safe=True)
    edits.append(call.add_argument("output_hidden_states", "True"))
    first, layers = index_on(call), "list({x}.hidden_states[1:])"
    if wants_all is True and first and first.literal == 0:
        edits.append(call.parent.replace(layers, x=call))
    elif wants_all is True and len(pair) == 2 and is_unused(pair[1]):
        edits += [pair[0].parent.replace("{x}", x=pair[0]), call.replace(layers, x=call)]
    else:
        helper = call.helper("layers_and_pooled", _HELPER)
        template = "{f}({x})" if wants_all is True else "{f}({x}, all_layers={flag})"
        edits.append(call.replace(template, f=helper, x=call, flag=flag or "True"))
    return fix(call, message, *edits, safe=True)


def _is_only_pooled(call: Call, pair: list[Node]) -> bool:
    index = index_on(call)
    return (len(pair) == 2 and is_unused(pair[0])) or (index is not None and index.literal == 1)
