from mlmigrate.api import (
    Attribute,
    Match,
    Primitive,
    attribute_on,
    fix,
    report,
    rule,
    with_assignments,
)
from mlmigrate_codemods.transformers.common.evidence import index_on, is_read, versions
from mlmigrate_codemods.transformers.common.legacy import (
    FRAMING,
    PYTHON_ONLY,
    is_python_only,
    stays_python,
)
from mlmigrate_codemods.transformers.common.tokenizers import inherited_member, tokenizer

_RENAMED = {
    "max_len": ("4.0", "model_max_length"),
    "num_added_tokens": ("2.9", "num_special_tokens_to_add"),
    "additional_special_tokens": ("5.0", "extra_special_tokens"),
    "additional_special_tokens_ids": ("5.0", "extra_special_tokens_ids"),
}
_BY_ID = ("ids_to_tokens", "decoder")
_CHANGED = ("encoder", "vocab", "get_special_tokens_mask")
_LOST = {
    **dict.fromkeys(["set_special_tokens", "special_tokens"], "Use `add_special_tokens`."),
    **dict.fromkeys(
        ["bpe", "bpe_ranks", "byte_encoder", "byte_decoder"], "See `backend_tokenizer`."
    ),
}


@rule(
    "transformers/tokenizer-member",
    on=[
        f".{name}"
        for name in sorted({*_RENAMED, *_BY_ID, *_LOST, *_CHANGED, *PYTHON_ONLY} - FRAMING)
    ],
    changed="2.9",
    errors=["AttributeError: ...Tokenizer... has no attribute max_len"],
)
@with_assignments
def tokenizer_member(node: Attribute) -> Match | None:
    """Replace the attributes and methods that tokenizers have lost, or report them.

    `max_len` is `model_max_length`, `ids_to_tokens[i]` and `decoder[i]` are
    `convert_ids_to_tokens`, and `encoder` is `get_vocab()`.

         from transformers import BertTokenizer
         tokenizer = BertTokenizer.from_pretrained('bert-base-cased')
        -extra = tokenizer.num_added_tokens()
        +extra = tokenizer.num_special_tokens_to_add()
    """
    is_set = node.name in _RENAMED and not is_read(node)
    belief = tokenizer(node.receiver) if is_set else inherited_member(node)
    if not belief:
        return None
    message = f"A tokenizer has no `{node.name}` now."
    if node.name in _RENAMED:
        since, new = _RENAMED[node.name]
        if not versions(node).reaches(since) or _is_own_attribute(node):
            return None
        return fix(node, f"`{node.name}` is now `{new}`.", node.rename(new), safe=belief.is_certain)
    if not versions(node).reaches("5.0") or (node.name not in _LOST and stays_python(node, belief)):
        return None
    if not belief.is_certain and node.name in ("decoder", "vocab", "special_tokens"):
        return None
    index = index_on(node) if is_read(node.parent) else None
    if index and node.name in _BY_ID:
        is_int = index.value.is_certain and index.value.only(Primitive)
        template = f"{{tok}}.convert_ids_to_tokens({'{i}' if is_int else 'int({i})'})"
        return fix(
            node, message, node.parent.replace(template, tok=node.receiver, i=index), safe=False
        )
    if node.name in _BY_ID and attribute_on(node) in ("get", "items", "keys", "values"):
        template = "{id_: token for token, id_ in {tok}.get_vocab().items()}"
        return fix(node, message, node.replace(template, tok=node.receiver), safe=False)
    if node.name == "encoder" and is_read(node) and is_read(node.parent):
        if node.parent.qualname == "builtins.len":
            return fix(
                node,
                message,
                node.parent.replace("{tok}.vocab_size", tok=node.receiver),
                safe=False,
            )
        return fix(node, message, node.replace("{tok}.get_vocab()", tok=node.receiver), safe=False)
    if node.name in _LOST:
        return report(node, f"{message} {_LOST[node.name]}")
    if is_python_only(node.receiver) and not any("Fast" in cls.name for cls in belief.classes):
        advice = "For BERT, `BertTokenizerLegacy` still does; else spell it out here."
        return report(node, f"`{node.name}` does not work like this any more. {advice}")
    return None


def _is_own_attribute(node: Attribute) -> bool:
    return node.receiver.text == "self" and not is_read(node)
