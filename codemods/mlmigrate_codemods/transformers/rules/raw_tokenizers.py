import re

from mlmigrate.api import Arguments, Call, Match, Object, fix, rule
from mlmigrate_codemods.transformers.common.evidence import versions
from mlmigrate_codemods.transformers.common.options import name_positionals, rename_options

_FILES = {"vocab_file": "vocab", "merges_file": "merges"}
_READY_MADE = ("BertWordPiece", "ByteLevelBPE", "CharBPE", "SentencePieceBPE")


@rule(
    "transformers/raw-tokenizers",
    on=[
        *(
            f"tokenizers.{at}{name}Tokenizer()"
            for name in _READY_MADE
            for at in ("", "implementations.")
        ),
        *(".enable_padding()", ".save()", ".train()"),
    ],
    changed="3.0",
    symptoms=[
        "TypeError: __init__() got an unexpected keyword argument 'vocab_file'",
        "Exception: Is a directory (os error 21)",
    ],
)
def raw_tokenizers(call: Call) -> Match | None:
    """Update calls of the tokenizers package, whose release goes with that of transformers.

    `vocab_file` is `vocab`, the `max_length` of `enable_padding` is `length`, `save` of a folder
    is `save_model`, and `train` takes its files before its trainer.

         from tokenizers import BertWordPieceTokenizer
         tokenizer = BertWordPieceTokenizer('vocab.txt')
        -tokenizer.enable_padding(max_length=128)
        +tokenizer.enable_padding(length=128)
    """
    if call.receiver is None:
        return _construct(call) if versions(call).reaches("3.4") else None
    kinds = {fact.type for fact in call.receiver.value.only(Object)}
    is_sure = bool(kinds) and all(kind.startswith("tokenizers.") for kind in kinds)
    if call.method == "enable_padding" and not call.callees:
        is_likely = not call.receiver.value.known and call.imports("tokenizers")
        names = {"max_length": "length"} if is_sure or is_likely else {}
        return rename_options(call, names, safe=is_sure)
    if not is_sure:
        return None
    if call.method == "train":
        return _train(call) if versions(call).reaches("4.3") else None
    return _save(call) if "tokenizers.Tokenizer" not in kinds else None


def _train(call: Call) -> Match | None:
    makers = call.args[0].origins() if len(call.args) == 2 else []
    if not any((maker.qualname or "").startswith("tokenizers.trainers.") for maker in makers):
        return None
    edits = name_positionals(call, ["trainer", "files"], 0)
    return fix(call, "`train` takes the files first now.", *edits, safe=True)


def _save(call: Call) -> Match | None:
    folder, prefix = call.arg(0, "directory"), call.arg(1, "name")
    if folder is None or (prefix and isinstance(prefix.literal, bool)):
        return None
    texts = [part.value.constant for part in folder.definition.walk()]
    is_file = any(str(text).endswith(".json") for text in texts)
    is_old = versions(call).starts_before("3.0") and isinstance(folder.value.constant, str)
    is_folder = is_old or re.search("dir|folder", folder.text.lower())
    if is_file or not (prefix or is_folder):
        return None
    edits = [call.function.rename("save_model")]
    edits += [call.set_keyword(prefix, "prefix")] if prefix and "name" in call.keywords else []
    return fix(call, "`save` writes one JSON file now.", *edits, safe=bool(prefix))


def _construct(call: Call) -> Match | None:
    arguments = Arguments(call)
    for old, new in _FILES.items():
        arguments.rename(old, new)
    arguments.drop("add_special_tokens", ["True"], "Pass it to `encode` instead.")
    return arguments.match()
