import ast

from mlmigrate.api import Call, Match, report, rule
from mlmigrate_codemods.transformers.common.checkpoints import checkpoint_name, checkpoint_of
from mlmigrate_codemods.transformers.common.evidence import (
    built_classes,
    models_in,
    predates,
    versions,
)
from mlmigrate_codemods.transformers.common.outputs import WITHOUT_POOLER
from mlmigrate_codemods.transformers.releases import FIRST_PACKAGE

_WITH_BUFFERS = {"Bert", "Roberta", "Albert", "Electra", "GPT2"}


@rule(
    "transformers/old-checkpoint",
    on=ast.Call,
    changed="1.0",
    errors=["RuntimeError: Unexpected key(s) in state_dict: ...embeddings.position_ids"],
    symptoms=["RuntimeError: You set `ignore_mismatched_sizes` to `False`"],
)
def old_checkpoint(call: Call) -> Match | None:
    """Report loads that fail on the files that an old release wrote.

    pytorch-pretrained-bert read an archive, or a folder with `bert_config.json`. State dicts up to
    4.30 hold buffers that a model no longer expects.
    """
    if call.method == "load_state_dict":
        return _state_dict(call)
    classes = built_classes(call) if checkpoint_of(call) else []
    if not any(cls.is_model and cls.package == FIRST_PACKAGE for cls in classes):
        return None
    if not (checkpoint_name(call).endswith(".tar.gz") or _is_named(call)):
        return None
    advice = "Give it a folder, and copy `bert_config.json` to `config.json` there."
    return report(
        call, f"`from_pretrained` reads neither archives nor `bert_config.json`. {advice}"
    )


def _is_named(call: Call) -> bool:
    """Whether the project knows the old file, and this may be the folder that holds it."""
    path = checkpoint_of(call)
    nodes = call.project.mentioning("bert_config.json")
    is_stock = path is not None and str(path.literal).startswith("bert-")
    return not is_stock and any(str(node.literal).endswith("bert_config.json") for node in nodes)


def _state_dict(call: Call) -> Match | None:
    classes = [cls for cls in models_in(call.receiver) if cls.family in _WITH_BUFFERS]
    weights = call.arg(0, "state_dict")
    if weights is None or call.passes(1, "strict") or not versions(call).reaches("4.31"):
        return None
    had_them = any(cls.family == "GPT2" for cls in classes) or not predates(call, classes, "3.1")
    had_them |= any(cls.name.endswith(WITHOUT_POOLER) for cls in classes)
    is_from_file = any(origin.qualname == "torch.load" for origin in weights.origins())
    if not (had_them and is_from_file and predates(call, classes, "4.31")):
        return None
    advice = "Drop `position_ids`, GPT-2's `attn.bias` and `attn.masked_bias`, and a spare pooler."
    return report(call, f"A file that the old release saved has keys that are refused. {advice}")
