import ast

from mlmigrate.api import Call, Match, Node, Unknown, fix, is_project_member, report, rule
from mlmigrate_codemods.transformers.common.evidence import building_calls, built_classes
from mlmigrate_codemods.transformers.common.releases import OLD_PACKAGES

_FIELD = "_attn_implementation"
_ATTENDING = ("Encoder", "Layer", "Attention", "Block")
_MESSAGE = f"The library's layers now read `{_FIELD}` from their config."


@rule(
    "transformers/own-config",
    on=ast.Call,
    only_at=building_calls,
    changed="4.41",
    errors=[f"AttributeError: '...' object has no attribute '{_FIELD}'"],
    only_if=lambda module: module.imports("transformers", *OLD_PACKAGES),
)
def own_config(call: Call) -> Match | None:
    """Name the attention's implementation in a home-made config that a library's layer is given.

     from transformers.models.bert.modeling_bert import BertEncoder
     class Settings:
    +    _attn_implementation = 'eager'
         hidden_size = 8
     encoder = BertEncoder(Settings())
    """
    config = call.arg(0, "config")
    if config is None or not any(cls.name.endswith(_ATTENDING) for cls in built_classes(call)):
        return None
    if config.library_bases or is_project_member(call, _FIELD):
        return None
    makers = (made.function for made in config.origins() if isinstance(made, Call))
    classes = [o for maker in makers for o in maker.origins() if isinstance(o.ast, ast.ClassDef)]
    if classes:
        edits = [
            _first_member(cls).insert_before(f"{_FIELD} = 'eager'")
            for cls in dict.fromkeys(classes)
        ]
        return fix(call, _MESSAGE, *edits, safe=True)
    is_namespace = any(fact.library in ("argparse", "types") for fact in config.value.of(Unknown))
    return report(call, f"{_MESSAGE} Set it to `'eager'`.") if is_namespace else None


def _first_member(cls: Node) -> Node:
    body = cls.children("body")
    return body[1] if len(body) > 1 and ast.get_docstring(cls.ast) else body[0]
