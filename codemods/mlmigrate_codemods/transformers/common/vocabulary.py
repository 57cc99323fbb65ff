"""The special tokens' ids, as a project's vocabulary files or training calls show them."""

import ast
import json
from pathlib import Path
from typing import NamedTuple

from mlmigrate.api import Call, Node, Project
from mlmigrate_codemods.transformers.common.checkpoints import checkpoint_name
from mlmigrate_codemods.transformers.common.evidence import built_classes

ROLES = {
    **dict.fromkeys(["[PAD]", "<pad>"], "pad"),
    **dict.fromkeys(["[UNK]", "<unk>"], "unk"),
    **dict.fromkeys(["[CLS]", "<s>"], "cls"),
    **dict.fromkeys(["[SEP]", "</s>"], "sep"),
    **dict.fromkeys(["[MASK]", "<mask>"], "mask"),
}
_FILES = ("vocab.json", "vocab.txt", "tokenizer.json")


class Vocabulary(NamedTuple):
    ids: dict[str, int]
    source: str
    near: Node

    def token(self, role: str) -> str | None:
        return next((token for token in self.ids if ROLES[token] == role), None)


def vocabulary_for(node: Node) -> Vocabulary | None:
    """The one that belongs to the node's program, or else the only one in the project."""
    found = node.project.shared(_vocabularies)
    near = [known for known in found if known.near.is_connected_to(node)] or found
    return near[0] if near and all(known.ids == near[0].ids for known in near) else None


def _vocabularies(project: Project) -> list[Vocabulary]:
    calls = [node for node in project.mentioning("okenizer", ast.Call) if isinstance(node, Call)]
    return [known for call in calls if (known := _from_training(call) or _from_files(call))]


def _from_training(call: Call) -> Vocabulary | None:
    """A trainer numbers its special tokens from 0, in their order."""
    listed = call.keywords.get("special_tokens")
    is_training = (call.method or "").startswith("train") or (call.qualname or "").endswith(
        "Trainer"
    )
    tokens = [t.value.constant for t in listed.definition.children("elts")] if listed else []
    ids = {str(token): n for n, token in enumerate(tokens) if token in ROLES}
    return (
        Vocabulary(ids, f"the training call at {call.where}", call) if ids and is_training else None
    )


def _from_files(call: Call) -> Vocabulary | None:
    if not any(cls.is_tokenizer for cls in built_classes(call)):
        return None
    first = call.arg(0, "vocab_file", "vocab")
    name = checkpoint_name(call) or (first.value.constant if first else None)
    if not isinstance(name, str) or not name:
        return None
    for folder in Path(call.path).parents:
        for file in (folder / name, *(folder / name / file for file in _FILES)):
            if ids := _read(file, call.project):
                return Vocabulary(ids, file.as_posix(), call)
    return None


def _read(file: Path, project: Project) -> dict[str, int]:
    try:
        text = project.read_text(file) if file.suffix in (".txt", ".json") else ""
        if file.suffix == ".json":
            table = json.loads(text)
            if isinstance(table.get("added_tokens"), list):
                table = {token["content"]: token["id"] for token in table["added_tokens"]}
        else:
            table = {token: n for n, token in enumerate(text.split("\n"))}
        return {token: int(table[token]) for token in ROLES if token in table}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}
