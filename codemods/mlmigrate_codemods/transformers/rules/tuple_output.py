import ast

from mlmigrate.api import Call, Match, Operation, fix, report, rule
from mlmigrate_codemods.transformers.common.checkpoints import setting
from mlmigrate_codemods.transformers.common.evidence import (
    called_models,
    may_predate,
    model_calls,
    packages_near,
    predates,
    seems_to_be_model,
    versions,
)
from mlmigrate_codemods.transformers.common.outputs import (
    NO_POOLER,
    is_read_by_name,
    keep_first,
    lacks_pooler,
    returns_attentions,
    tuple_uses,
    unpacked_into,
)
from mlmigrate_codemods.transformers.common.releases import FIRST_PACKAGE
from mlmigrate_codemods.transformers.rules.input_order import with_input_order

_POOLING = ("Bert", "Roberta", "Albert")


@rule(
    "transformers/tuple-output",
    on=ast.Call,
    only_at=model_calls,
    changed="4.0",
    clue=r"loss\.(item|backward)\(\)(?s:.*)'str' object",
    errors=["TypeError: dropout(): argument 'input' (position 1) must be Tensor, not str"],
    symptoms=[
        "AttributeError: 'str' object has no attribute 'item'",
        "TypeError: ... must be Tensor, not str",
        "AttributeError: 'str' object has no attribute",
        "ValueError: not enough values to unpack",
        "TypeError: string indices must be integers",
        "ValueError: too many values to unpack",
    ],
)
def tuple_output(call: Call) -> Match | None:
    """Ask for a tuple where a model's output is unpacked, iterated over or added to.

    The output is a mapping now, so each of those gives its keys. Indexing and slicing still work
    and are left alone, and so is a loop over the output in code for 4.0 or later.

         from transformers import BertModel
         bert = BertModel.from_pretrained('bert-base-cased')
         def pool(ids):
        -    _, pooled = bert(ids)
        +    _, pooled = bert(ids, return_dict=False)
             return pooled
    """
    return with_input_order(call, _as_tuple(call))


def _as_tuple(call: Call) -> Match | None:
    classes = [cls for cls in called_models(call) if cls.is_model]
    if not classes:
        return _unknown_model(call)
    uses = tuple_uses(call)
    if uses and not predates(call, classes, "4.0"):  # later code may well mean the keys
        uses = [use for use in uses if unpacked_into(use) or isinstance(use.parent, Operation)]
    if not uses or any(cls.package == FIRST_PACKAGE for cls in classes):
        return None
    if call.passes(None, "return_dict") or setting(call, "return_dict"):
        return None
    if is_read_by_name(call) or setting(call, "torchscript"):
        return None
    message = "A model returns a mapping now, so this would get its keys."
    evidence = f"the output is used as a tuple at {uses[0].where}"
    is_safe = may_predate(call, classes, "4.0")
    if lacks_pooler(call) and any(map(unpacked_into, uses)) and classes[0].family in _POOLING:
        edits = keep_first(call)
        return fix(call, message, *edits, safe=is_safe) if edits else report(call, NO_POOLER)
    counts = [len(unpacked_into(use)) for use in uses]
    has_rest = any(isinstance(t.ast, ast.Starred) for use in uses for t in unpacked_into(use))
    if returns_attentions(call) and all(counts) and not has_rest:
        # With attentions, the tuple has a further item for the cross-attentions.
        edits = [use.replace(f"{{x}}[:{n}]", x=use) for use, n in zip(uses, counts, strict=True)]
        return fix(call, message, *edits, safe=is_safe, evidence=evidence)
    edit = call.add_argument("return_dict", "False")
    return fix(call, message, edit, safe=is_safe, evidence=evidence)


def _unknown_model(call: Call) -> Match | None:
    """A slice does no harm to whatever else it may be."""
    targets = unpacked_into(call)
    packages = packages_near(call) if targets and seems_to_be_model(call) else []
    if not packages or call.passes(None, "return_dict"):
        return None
    if not versions(call).starts_before("4.0"):
        return None
    message = "If this is one of the library's models, it returns a mapping now."
    if versions(call).starts_before("1.0"):  # a slice would hide that its parts changed too
        return report(call, f"{message} Take the parts that this needs by name.")
    has_rest = any(isinstance(target.ast, ast.Starred) for target in targets)
    edit = call.replace(f"{{x}}[:{'' if has_rest else len(targets)}]", x=call)
    return fix(call, message, edit, safe=False, evidence="where it comes from cannot be seen")
