import ast
import re
from collections.abc import Iterator
from typing import Literal

from mlmigrate.api import (
    Attribute,
    Call,
    Match,
    Name,
    Node,
    Operation,
    Primitive,
    Subscript,
    cannot_tell,
    report,
    rule,
)
from mlmigrate_codemods.transformers.common.evidence import (
    assigned_to,
    is_read,
    last_word,
    packages_near,
)
from mlmigrate_codemods.transformers.common.releases import PACKAGES
from mlmigrate_codemods.transformers.common.tokenizers import encoding_tokenizer
from mlmigrate_codemods.transformers.common.vocabulary import ROLES, vocabulary_for

_ROLE_NAME = re.compile(
    r"(?:^|_)(pad|padding|unk|cls|sep|mask|bos|eos)_?(?:token_?)?(?:id|idx|index)$"
)
_IDS_NAME = re.compile(r"(^|_)(input|token)_ids?($|_)")
_STOCK_BERT = {0: "pad", 100: "unk", 101: "cls", 102: "sep", 103: "mask"}
_MOST_RESERVED = 1000  # a later id, as GPT-2's 50256, was looked up for the model at hand
_FAMILIES = {
    "roberta|camembert|bart|longformer|mpnet": {0: "cls bos", 1: "pad", 2: "sep eos", 3: "unk"},
    "xlnet": {0: "unk", 1: "bos", 2: "eos", 3: "cls", 4: "sep", 5: "pad", 6: "mask"},
    "t5|pegasus": {0: "pad bos", 1: "eos sep", 2: "unk"},
    "(?<![a-z])bert": _STOCK_BERT,
}
_SAME_IDS = {"clone", "detach", "to", "cuda", "cpu", "long", "tolist", "numpy", "copy", "flatten"}
_SAME_IDS |= {"view", "reshape", "squeeze", "unsqueeze", "contiguous"}
_HOLDERS = {
    "tensor",
    "as_tensor",
    "LongTensor",
    "array",
    "asarray",
    "list",
    "pad_sequence",
    "stack",
}


def _numbers_in(module: Node) -> Iterator[Node]:
    if module.imports("tokenizers", *PACKAGES):
        yield from module.all_in_file(ast.Constant, where=lambda found: type(found.value) is int)
        yield from module.all_in_file(ast.Name, where=lambda name: name.id.isupper())


@rule("transformers/token-id", on=[ast.Constant, ast.Name], only_at=_numbers_in, impact="numbers")
def token_id(node: Node) -> Match | None:
    """Report a special token's id that is written as a number.

    Such a number is right for only one vocabulary, and a wrong one raises no error. The finding
    names the tokenizer's attribute for that token. It also gives the true id, if the project's
    vocabulary file or its call that trains a tokenizer shows it. The number is not edited, since
    that would change what is computed.

    An id that the vocabulary confirms is not reported. Without a vocabulary, an id is reported only
    if the file names a family of models in which it is another token. Others count as not checked.
    """
    number = node.literal if isinstance(node.ast, ast.Constant) else node.value.constant
    if type(number) is not int or number < 0 or not is_read(node):
        return None
    if isinstance(node, Name) and not node.name.isupper():
        return None
    if not any(map(node.imports, (*PACKAGES, "tokenizers"))):
        return None
    role = _role_by_use(node) if not _role_by_name(node) else None
    if isinstance(node.ast, ast.Constant) and (target := assigned_to(node)):
        role = _role_by_name(target) or role
        if isinstance(target, Attribute) and "tokenizer" in last_word(target.receiver).lower():
            return None  # it tells the tokenizer the id
    if role is None or not (packages_near(node) or node.imports("tokenizers")):
        return None
    known = vocabulary_for(node)
    meaning = next((t for t, n in known.ids.items() if n == number), None) if known else None
    role = role or (ROLES[meaning] if meaning else _STOCK_BERT.get(number, ""))
    if not role and number > 4:
        return None
    if role and meaning and ROLES[meaning] == role:
        return None
    family = None if known else _family_against(node, number, role)
    if not (known or family):
        return cannot_tell(node)
    advice = f"`tokenizer.{role}_token_id`" if role else "the tokenizer's `all_special_ids`"
    facts = [f"{number} is `{meaning}`"] if meaning else []
    if known and (token := known.token(role)) and token != meaning:
        facts.append(f"`{token}` is {known.ids[token]}")
    evidence = f"in {known.source}, {' and '.join(facts)}" if known and facts else ""
    evidence = evidence or (f"the file names `{family}`, which has other ids" if family else "")
    message = f"The token id {number} is right for one vocabulary only. Use {advice}."
    return report(node, message, evidence)


def _family_against(node: Node, number: int, role: str) -> str | None:
    """Return a family that the file names, unless the id is right in any that it names."""
    named = {
        found[0].lower(): ids
        for word in _words_in_file(node)
        for pattern, ids in _FAMILIES.items()
        if (found := re.search(pattern, word, re.I))
    }
    meanings = (ids.get(number, "").split() for ids in named.values())
    is_right = any(role in roles or (roles and not role) for roles in meanings)
    return None if is_right or number > _MOST_RESERVED else min(named, default=None)


def _words_in_file(node: Node) -> Iterator[str]:
    *_, module = node.ancestors
    words = (
        str(getattr(part, "id", "") or getattr(part, "attr", "") or getattr(part, "value", ""))
        for part in ast.walk(module.ast)
        if isinstance(part, ast.Name | ast.Attribute | ast.Constant)
    )
    return (word for word in words if " " not in word)


def _role_by_name(node: Node) -> str | None:
    found = _ROLE_NAME.search(last_word(node).lower())
    return found[1].removesuffix("ding") if found else None


def _role_by_use(number: Node) -> str | None:
    """The result is empty if it is used as an id, but for no particular token."""
    parent = number.parent
    target = assigned_to(number)
    if isinstance(target, Subscript) and _holds_ids(target.receiver):
        if _picks_markers(target.index):
            return None
        position = (target.index.children("elts") or [target.index])[-1].literal
        return "cls" if position == 0 else "sep" if position == -1 else "mask"
    if isinstance(parent, Operation) and isinstance(parent.ast, ast.Compare):
        other = parent.left if parent.right == number else parent.right
        return "" if parent.operator in ("==", "!=", ">") and _holds_ids(other) else None
    if isinstance(parent.ast, ast.List) and len(parent.ast.elts) == 1:
        return _role_in_list(parent)
    if not isinstance(parent, Call):
        return None
    if parent.qualname in ("torch.where", "numpy.where") and number in parent.args[1:]:
        return "mask" if any(map(_holds_ids, parent.args[1:])) else None
    if parent.keywords.get("padding_value") == number or parent.keywords.get("value") == number:
        return "pad" if parent.args and _holds_ids(parent.args[0]) else None
    if parent.receiver is None or parent.args[-1:] != [number] or not _holds_ids(parent.receiver):
        return None
    is_repeated = isinstance(parent.statement.parent.ast, ast.While)
    roles = {"masked_fill": "mask", "masked_fill_": "mask", "eq": "", "ne": "", "index": ""}
    return {**roles, "insert": "cls", "append": "pad" if is_repeated else "sep"}.get(
        parent.method or ""
    )


def _picks_markers(index: Node) -> bool:
    """`ids[ids == -1] = 0` only makes the entries valid indices."""
    marker = index.right.literal if isinstance(index, Operation) else None
    return isinstance(marker, int) and marker < 0


def _role_in_list(single: Node) -> str | None:
    """`[101] + ids + [102] + [0] * n`"""
    part, role = single, None
    if isinstance(single.parent, Operation) and single.parent.operator == "*":
        part, role = single.parent, "pad"
    for use in part.uses():
        outer = use.parent
        if isinstance(outer, Call) and outer.method == "extend" and outer.receiver:
            if _holds_ids(outer.receiver):
                return role or "sep"
        elif isinstance(outer, Operation) and outer.operator == "+":
            other = outer.right if outer.left == use else outer.left
            if _holds_ids(other):
                return role or ("cls" if outer.left == use else "sep")
    return None


def _holds_ids(node: Node, depth: int = 0) -> bool:
    if depth > 6 or node.value.only(Primitive):
        return False
    word = last_word(node)
    if word.endswith("_mask"):
        return False
    if _IDS_NAME.search(word) and not re.search("len|mask|num", word):
        return True
    if isinstance(node, Attribute) and word == "ids":
        return True
    inner = [part for origin in node.origins()[:4] for part in _made_from(origin)]
    return any(part is True or (part != node and _holds_ids(part, depth + 1)) for part in inner)


def _made_from(origin: Node) -> list[Node | Literal[True]]:
    """The expressions whose numbers it holds, or True for a tokenizer's own result."""
    if isinstance(origin, Call):
        if origin.method == "convert_tokens_to_ids" or (
            origin.method == "encode" and encoding_tokenizer(origin)
        ):
            return [True]
        if origin.receiver and origin.method in _SAME_IDS:
            return [origin.receiver]
        return [*origin.args[:1]] if (origin.qualname or "").rpartition(".")[2] in _HOLDERS else []
    if isinstance(origin, Subscript):
        return [origin] if last_word(origin) else [origin.receiver]
    if isinstance(origin, Operation) and origin.operator == "+":
        return [origin.left, origin.right]
    loops = [outer for outer in [origin.parent] if origin in outer.children("target")]
    looped = [child for loop in loops for child in loop.children("iter")]
    return [origin, *origin.children("elt"), *looped]
