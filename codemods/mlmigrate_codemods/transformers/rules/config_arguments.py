import ast
import re

from mlmigrate.api import Call, Match, Node, Primitive, fix, report, rule
from mlmigrate_codemods.transformers.common.evidence import (
    building_calls,
    built_classes,
    last_word,
    loader_of,
    versions,
)
from mlmigrate_codemods.transformers.common.options import is_starred, name_positionals
from mlmigrate_codemods.transformers.common.tables import families

_SIZE_OR_FILE = "vocab_size_or_config_json_file"
_BERT = (
    "vocab_size hidden_size num_hidden_layers num_attention_heads intermediate_size hidden_act "
    "hidden_dropout_prob attention_probs_dropout_prob max_position_embeddings type_vocab_size"
)


@rule(
    "transformers/config-arguments",
    on=ast.Call,
    only_at=building_calls,
    changed="2.3",
    errors=["ValueError: BertConfig accepts only keyword arguments"],
)
def config_arguments(call: Call) -> Match | None:
    """Give a config its vocabulary size by keyword, and read a file with `from_json_file`.

    The first parameter took either. Its old keyword is ignored now, which leaves the default size.

         from transformers import BertConfig
        -small = BertConfig(vocab_size_or_config_json_file=100)
        -saved = BertConfig('config.json')
        +small = BertConfig(vocab_size=100)
        +saved = BertConfig.from_json_file('config.json')
    """
    classes = [] if loader_of(call) or call.callees else built_classes(call)
    if not classes or not all(c.is_config and c.family in families() for c in classes):
        return None
    first = call.arg(0, _SIZE_OR_FILE)
    if first is None or (call.method == "__init__" and first.text == "self"):
        return None
    message = "A config takes only keywords now, and no file name."
    is_alone = len(call.args) + len(call.ast.keywords) == 1
    is_path = _is_path(first, is_alone)
    if is_path and is_alone and call.method != "__init__":
        edit = call.replace("{cls}.from_json_file({path})", cls=call.function, path=first)
        return fix(call, message, edit, safe=first.value.is_certain)
    if not (_SIZE_OR_FILE in call.keywords or is_path or versions(call).reaches("5.0")):
        return None
    is_bert = all(cls.family == "Bert" for cls in classes)
    names = _BERT.split()[: None if is_bert else 1]
    if is_path is not False or len(call.args) > len(names) or is_starred(call):
        return report(call, f"{message} Pass `vocab_size=`, or call `from_json_file`.")
    edits = name_positionals(call, names, 0) or [call.set_keyword(first, "vocab_size")]
    return fix(call, message, *edits, safe=first.value.is_certain or not is_alone)


def _is_path(first: Node, is_alone: bool) -> bool | None:
    """A file made the other arguments pointless."""
    if kinds := {fact.type for fact in first.value.only(Primitive)}:
        return kinds == {str} if len(kinds) == 1 else None
    if not is_alone or re.search("size|num|len", last_word(first).lower()):
        return False
    return True if re.search("file|path|json|config", first.text.lower()) else None
