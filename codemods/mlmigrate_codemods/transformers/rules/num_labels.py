import ast

from mlmigrate.api import Call, Function, Match, fix, report, rule
from mlmigrate_codemods.transformers.common.evidence import building_calls, built_classes, loader_of
from mlmigrate_codemods.transformers.common.releases import FIRST_PACKAGE

_COUNTED = ("BertForSequenceClassification", "BertForTokenClassification", "BertForMultipleChoice")


@rule(
    "transformers/num-labels",
    on=ast.Call,
    only_at=building_calls,
    changed="1.0",
    symptoms=["TypeError: __init__() got an unexpected keyword argument 'num_labels'"],
)
def num_labels(call: Call) -> Match | None:
    """Put a head's number of labels in its config.

    `from_pretrained` now keeps a `num_labels` keyword for the config, so a subclass with a
    parameter of that name gets it by position instead.

        -from pytorch_pretrained_bert import BertForTokenClassification
        +from transformers import BertForTokenClassification
         def build(config):
        -    return BertForTokenClassification(config, num_labels=9)
        +    config.num_labels = 9
        +    return BertForTokenClassification(config)
    """
    classes = [c for c in built_classes(call) if c.is_model and c.package == FIRST_PACKAGE]
    count = call.arg(1, "num_labels", "num_choices") if classes else None
    if count is None:
        return None
    if constructors := [callee for callee in call.callees if callee.name == "__init__"]:
        return _for_subclass(call, constructors) if loader_of(call) else None
    if not all(cls.name in _COUNTED for cls in classes):
        return None
    message = "A head takes its number of labels from the config now."
    config = call.arg(0, "config")
    if classes[0].name == "BertForMultipleChoice" and count.is_pure:
        return fix(call, "The number of choices is read from the input.", count.delete(), safe=True)
    if loader_of(call):
        is_named = count not in call.args
        return (
            None
            if is_named
            else fix(call, message, call.set_keyword(count, "num_labels"), safe=True)
        )
    is_plain = isinstance(call.statement.ast, ast.Assign | ast.Return | ast.Expr)
    if config is None or not (config.is_pure and is_plain) or call.scope != call.statement.scope:
        return report(call, f"{message} Set `config.num_labels` first.")
    setting = call.insert_before("{config}.num_labels = {count}", config=config, count=count)
    return fix(call, message, setting, count.delete(), safe=True)


def _for_subclass(call: Call, constructors: list[Function]) -> Match | None:
    count = call.keywords.get("num_labels")
    lists = [[parameter.ast.arg for parameter in own.parameters] for own in constructors]
    if count is None or not any("num_labels" in names for names in lists):
        return None
    message = "`from_pretrained` now gives `num_labels` to the config, and not to the constructor."
    position = len(call.args) + 1  # after `self`; the config takes the checkpoint's place
    if not call.args or any(names[position : position + 1] != ["num_labels"] for names in lists):
        return report(call, f"{message} Read `config.num_labels` there.")
    moved = call.add_argument(len(call.args), "{count}", count=count)
    return fix(call, message, moved, count.delete(), safe=True)
