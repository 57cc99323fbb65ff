import ast

from mlmigrate.api import Call, Match, Node, Project, Rule, call_of, fix, rule
from mlmigrate_codemods.transformers.common.evidence import (
    Classes,
    built_classes,
    called_models,
    models_in,
    versions,
)
from mlmigrate_codemods.transformers.common.legacy import becomes_legacy
from mlmigrate_codemods.transformers.common.releases import OLD_PACKAGES
from mlmigrate_codemods.transformers.common.tables import moves_to
from mlmigrate_codemods.transformers.common.tokenizers import tokenizer
from mlmigrate_codemods.transformers.model.classes import LibraryClass, library_class
from mlmigrate_codemods.transformers.rules.bare_output import bare_output
from mlmigrate_codemods.transformers.rules.decode_spaces import decode_spaces
from mlmigrate_codemods.transformers.rules.empty_rows import empty_rows
from mlmigrate_codemods.transformers.rules.encode_tokens import encode_tokens
from mlmigrate_codemods.transformers.rules.encoded_layers import encoded_layers
from mlmigrate_codemods.transformers.rules.ignored_label import ignored_label
from mlmigrate_codemods.transformers.rules.input_order import input_order
from mlmigrate_codemods.transformers.rules.layer_output import layer_output
from mlmigrate_codemods.transformers.rules.new_embeddings import new_embeddings
from mlmigrate_codemods.transformers.rules.num_labels import num_labels
from mlmigrate_codemods.transformers.rules.old_config import old_config
from mlmigrate_codemods.transformers.rules.prefix_space import prefix_space
from mlmigrate_codemods.transformers.rules.special_tokens import special_tokens
from mlmigrate_codemods.transformers.rules.tagger_loss import tagger_loss
from mlmigrate_codemods.transformers.rules.train_mode import train_mode

# Once the import says `transformers`, nothing shows that a call still needs these.
_ENTAILED = (
    bare_output,
    decode_spaces,
    encode_tokens,
    empty_rows,
    encoded_layers,
    ignored_label,
    input_order,
    layer_output,
    new_embeddings,
    num_labels,
    old_config,
    prefix_space,
    special_tokens,
    tagger_loss,
    train_mode,
)


@rule(
    "transformers/package",
    on=[ast.alias, *(f"{package}.*" for package in OLD_PACKAGES)],
    changed="2.0",
    errors=[f"ModuleNotFoundError: No module named '{package}'" for package in OLD_PACKAGES],
)
def package(node: Node) -> Match | None:
    """Import from `transformers`, not `pytorch_pretrained_bert` or `pytorch_transformers`.

    The same call means something else under the new name, so this change includes those to the
    calls of what it imports. A project that carries its own copy of the package is left alone.

        -from pytorch_transformers.modeling_bert import BertModel
        +from transformers import BertModel
         def embed(ids, segments):
        -    return BertModel.from_pretrained('bert-base-cased')(ids, segments)[0]
        +    return BertModel.from_pretrained('bert-base-cased')(ids, token_type_ids=segments)[0]
    """
    if (node.import_path or "").partition(".")[0] not in OLD_PACKAGES or becomes_legacy(node):
        return None
    match = moves_to(versions(node).target).match(node)
    if match is None:
        return None
    entailed = [
        other
        for classes, other in node.project.shared(_entailed_changes)
        if other.node.is_connected_to(node) and any(_provides(node, cls) for cls in classes)
    ]
    places = list(dict.fromkeys(other.node.where for other in entailed))
    listed = ", ".join(places[:3]) + (", ..." if len(places) > 3 else "")
    return fix(
        node,
        match.message,
        *match.edits,
        *(edit for other in entailed for edit in other.edits),
        safe=all(other.is_safe for other in entailed),
        evidence=f"it is only right with the changes at {listed}" if places else "",
    )


def _entailed_changes(project: Project) -> list[tuple[Classes, Match]]:
    target = project.ranges["transformers"]
    rules = [r for r in _ENTAILED if target.reaches(r.changed) and target.reaches(r.needs)]
    found = []
    for call in (node for node in project.mentioning("(", ast.Call) if isinstance(node, Call)):
        classes = called_models(call) or built_classes(call) or _receiver_classes(call)
        if classes := [cls for cls in classes if cls.package in OLD_PACKAGES]:
            matches = (entailed.match(call) for entailed in rules if _is_for(entailed, call))
            found += [(classes, match) for match in matches if match]
    return found


def _receiver_classes(call: Call) -> Classes:
    return models_in(call.receiver) or tokenizer(call.receiver).classes


def _is_for(entailed: Rule, call: Call) -> bool:
    return ast.Call in entailed.on or f".{call.method}()" in entailed.on


def _provides(node: Node, cls: LibraryClass) -> bool:
    """Tell whether objects of the class may come from what is imported here."""
    imported = library_class(node.qualname or "")
    if imported is None:  # a module, unless it is a constant or a function
        return (node.import_path or "").startswith(cls.package) and not _is_function(node)
    if imported.is_tokenizer:
        return cls.is_tokenizer and cls.family in (imported.family, "")
    is_inside = cls.family == imported.family and (cls.is_part or cls.is_headless)
    return cls == imported or (imported.is_model and is_inside)


def _is_function(node: Node) -> bool:
    return any(call_of(use) for use in node.uses())
