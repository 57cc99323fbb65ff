import ast

from mlmigrate.api import Call, Match, Node, report, rule
from mlmigrate_codemods.transformers.common.evidence import built_classes, last_word, method_named
from mlmigrate_codemods.transformers.common.subclasses import model_bases

_HEADS = ("BertOnlyMLMHead", "BertPreTrainingHeads", "BertLMPredictionHead")


@rule(
    "transformers/tied-weights",
    on=ast.ClassDef,
    changed="5.0",
    silent=True,
    symptoms=["AttributeError: 'list' object has no attribute 'keys'"],
    clue=r"tied_weights",
)
def tied_weights(cls: Node) -> Match | None:
    """Report a model whose output layer is tied to its embeddings in the old way.

    `get_output_embeddings` ties nothing by itself now, and `_tied_weights_keys` is a dict.
    """
    bases = model_bases(cls)
    if not bases:
        return None
    advice = "Set `_tied_weights_keys` to a dict from each tied weight's name to its source's."
    for statement in cls.children("body"):
        if any(last_word(name) == "_tied_weights_keys" for name in statement.children("targets")):
            is_list = isinstance(statement.ast.value, ast.List | ast.Tuple)
            return report(statement, f"Tied weights are no list now. {advice}") if is_list else None
    getter = method_named(cls, "get_output_embeddings")
    if getter and all(base.is_abstract for base in bases):
        return report(getter, f"This no longer ties the output layer to the embeddings. {advice}")
    calls = (node for node in cls.walk() if isinstance(node, Call))
    for call in calls:
        if len(call.args) == 2 and any(built.name in _HEADS for built in built_classes(call)):
            return report(call, f"This head takes no embeddings now. {advice}")
        if call.method == "_tie_or_clone_weights" and not call.callees:
            return report(call, f"`_tie_or_clone_weights` is gone. {advice}")
    return None
