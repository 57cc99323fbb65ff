import ast

from packaging.version import Version

from mlmigrate.api import Call, Match, fix, rule
from mlmigrate_codemods.transformers.common.checkpoints import checkpoint_name, checkpoint_of
from mlmigrate_codemods.transformers.common.evidence import built_classes, predates, versions
from mlmigrate_codemods.transformers.common.releases import FIRST_PACKAGE

_HELPER = '''\
def {name}(folder):
    """A checkpoint's config, if it has the name that from_pretrained no longer looks for."""
    old, new = (os.path.join(folder, name) for name in ('bert_config.json', 'config.json'))
    return old if os.path.isfile(old) and not os.path.isfile(new) else None'''


@rule(
    "transformers/old-config",
    on=ast.Call,
    changed="1.0",
    symptoms=["RuntimeError: You set `ignore_mismatched_sizes` to `False`"],
    clue=r"bert_config",
)
def old_config(call: Call) -> Match | None:
    """Let `from_pretrained` find the `bert_config.json` of a pytorch-pretrained-bert folder.

    Without it the model gets the sizes of bert-base-uncased. The file had no other name before
    0.6; later code is edited if the project mentions it.
    """
    path = checkpoint_of(call)
    if path is None or not (may_hold_old_config(call) and can_name_config(call)):
        return None
    helper = call.helper("old_config", _HELPER)
    edit = call.add_argument("config", "{helper}({path})", helper=helper, path=path)
    return fix(call, "`from_pretrained` no longer looks for `bert_config.json`.", edit, safe=True)


def may_hold_old_config(call: Call) -> bool:
    path = checkpoint_of(call)
    classes = built_classes(call) if path else []
    if path is None or not any(cls.is_model and cls.package == FIRST_PACKAGE for cls in classes):
        return False
    is_stock = str(path.value.constant).startswith("bert-") and "/" not in checkpoint_name(call)
    if is_stock or any(cls.family != "Bert" for cls in classes) or call.passes(None, "config"):
        return False
    nodes = call.project.mentioning("bert_config.json")
    is_named = any(str(node.literal).endswith("bert_config.json") for node in nodes)
    # The helper does no harm to later code, and the import cannot move while this waits.
    is_open = versions(call).earliest < Version("0.6") <= versions(call).latest
    return is_named or is_open or predates(call, classes, "0.6")


def can_name_config(call: Call) -> bool:
    path = checkpoint_of(call)
    is_archive = checkpoint_name(call).endswith(".tar.gz")
    return path is not None and path.is_pure and not (is_archive or call.unpacks)
