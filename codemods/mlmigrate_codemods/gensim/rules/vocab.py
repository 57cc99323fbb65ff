import ast
from collections.abc import Iterator

from mlmigrate.api import (
    Attribute,
    Call,
    Edit,
    Match,
    Node,
    Subscript,
    attribute_on,
    fix,
    is_opaque,
    is_project_member,
    method_called_on,
    report,
    rule,
)
from mlmigrate_codemods.gensim.common.classes import MODELS, VECTORS

_MESSAGE = "`vocab` is gone. `key_to_index` has the same keys, each with its index."
_ORDER = "a trained model lists its words by frequency now, and no longer as it first saw them"


@rule(
    "gensim/vocab",
    on=".vocab",
    changed="4.0",
    errors=["AttributeError: The vocab attribute was removed from KeyedVector in Gensim 4.0.0."],
)
def vocab(node: Attribute) -> Match | None:
    """Use `key_to_index`, whose values are plain indices, and `get_vecattr` for a word's count.

     from gensim.models import KeyedVectors
     vectors = KeyedVectors.load('vectors')
    -index = vectors.vocab['soup'].index if 'soup' in vectors.vocab else 0
    +index = vectors.key_to_index['soup'] if 'soup' in vectors.key_to_index else 0
    """
    owner = node.receiver
    is_model = bool(owner.library_classes & MODELS)
    is_known = is_model or VECTORS in owner.library_classes
    if owner.members("vocab"):
        is_mixed = not is_model and is_known and not owner.library_bases
        return _beside_stand_in(node) if is_mixed else None
    if not (is_known or _looks_like_vectors(owner)):
        return None
    if not isinstance(node.ast.ctx, ast.Load) or (is_model and VECTORS in owner.library_classes):
        return report(node, _MESSAGE)
    vectors = "{owner}.wv" if is_model else "{owner}"
    edits: list[Edit] = []
    for entry in _entry_uses(node):
        member = None if entry.value.known else attribute_on(entry)  # it may be something else
        if member == "count" and (word := _word_looked_up(entry, node)):
            template = "int(" + vectors + ".get_vecattr({word}, 'count'))"
            edit = entry.parent.replace(template, owner=owner, word=word)
            if isinstance(entry, Subscript):  # the lookup was its only use
                return fix(node, _MESSAGE, edit, safe=owner.is_class_certain)
            edits.append(edit)
        elif member == "index" and isinstance(entry.parent.ast.ctx, ast.Load):
            edits.append(entry.parent.replace("{entry}", entry=entry))
        elif not _is_only_stored(entry):
            advice = "Read or change the rest with `get_vecattr` and `set_vecattr`."
            return report(node, f"{_MESSAGE} {advice}", f"an entry is used at {entry.where}")
    edits.append(node.replace(vectors + ".key_to_index", owner=owner))
    if not owner.is_class_certain:
        evidence = f"`{owner.text}` is taken for gensim's word vectors"
    else:
        evidence = _ORDER if _may_be_trained(owner) and _is_iterated(node) else ""
    return fix(node, _MESSAGE, *edits, safe=not evidence, evidence=evidence)


def _beside_stand_in(node: Attribute) -> Match | None:
    """Handle an owner that is gensim's vectors at times, and else the project's own object."""
    if any("KeyedVectors" in test.text for test, _ in node.conditions):
        return None
    evidence = f"`{node.receiver.text}` may also be an object of the project's with a `vocab`"
    if any(_entry_uses(node)) or not (node.receiver.is_pure and _is_read(node)):
        return report(node, _MESSAGE, evidence)
    template = "{x}.key_to_index if isinstance({x}, gensim.models.KeyedVectors) else {old}"
    edit = node.replace(template, x=node.receiver, old=node)
    return fix(node, _MESSAGE, edit, safe=False, evidence=evidence)


def _looks_like_vectors(owner: Node) -> bool:
    """Tokenizers and fields have a `vocab` too, so it takes another sign of gensim's vectors."""
    if owner.library_classes or not is_opaque(owner, "gensim") or not owner.imports("gensim"):
        return False
    if any(o.qualname == "gensim.downloader.load" for o in owner.origins() if isinstance(o, Call)):
        return True
    is_wv = isinstance(owner, Attribute) and owner.name == "wv"
    return (is_wv and not is_project_member(owner, "wv")) or _has_index2word(owner)


def _has_index2word(owner: Node) -> bool:
    members = (node for node in owner.scope.walk() if isinstance(node, Attribute))
    return any(m.name == "index2word" and m.receiver.is_spelt_like(owner) for m in members)


def _entry_uses(vocabulary: Node) -> Iterator[Node]:
    """Yield every expression that may hold one of the dict's values."""
    for use in vocabulary.uses():
        call = method_called_on(use)
        if isinstance(use.parent, Subscript) and use.parent.receiver == use:
            yield from use.parent.uses() if _is_read(use.parent) else [use.parent]
        elif call and call.method in ("get", "pop", "setdefault", "update"):
            yield from call.uses()
        elif call and call.method in ("items", "values"):
            yield from _loop_entry_uses(call)


def _loop_entry_uses(call: Call) -> Iterator[Node]:
    """Outside a plain loop the entries cannot be followed, and the call stands for them."""
    variable = _loop_target(call)
    if variable and call.method == "items":
        variable = variable.children("elts")[-1] if isinstance(variable.ast, ast.Tuple) else None
    if variable is None or not isinstance(variable.ast, ast.Name):
        yield call.function
    else:
        yield from variable.uses()


def _loop_target(call: Call) -> Node | None:
    loop = call.parent
    is_loop = isinstance(loop.ast, ast.For | ast.comprehension) and loop.ast.iter is call.ast
    return loop.child("target") if is_loop else None


def _word_looked_up(entry: Node, vocabulary: Attribute) -> Node | None:
    """Return `word` for `vocab[word]`, or for the entry in `for word, entry in vocab.items()`."""
    if not _is_read(entry.parent):
        return None
    if isinstance(entry, Subscript):
        return entry.index if entry.receiver == vocabulary else None
    items = method_called_on(vocabulary)
    target = _loop_target(items) if items and items.method == "items" else None
    if target is None or not vocabulary.receiver.is_pure or entry.scope != vocabulary.scope:
        return None
    word = target.children("elts")[0]
    names = (node for node in vocabulary.statement.walk() if isinstance(node.ast, ast.Name))
    is_rebound = any(n != word and n.is_spelt_like(word) and not _is_read(n) for n in names)
    return None if is_rebound or entry not in vocabulary.statement.walk() else word


def _is_read(node: Node) -> bool:
    return isinstance(getattr(node.ast, "ctx", ast.Load()), ast.Load)


def _is_only_stored(entry: Node) -> bool:
    """An entry in a variable is followed to its uses. A test of one would now fail for index 0."""
    parent = entry.parent.ast
    if isinstance(parent, ast.Compare):
        return isinstance(parent.ops[0], ast.Is | ast.IsNot)
    is_assigned = isinstance(parent, ast.Assign) and parent.value is entry.ast
    return is_assigned and isinstance(parent.targets[0], ast.Name)


def _may_be_trained(owner: Node) -> bool:
    """A file in word2vec's format lists the words by index, so their order is as it was."""
    return not all(
        isinstance(origin, Call) and (origin.qualname or "").endswith(".load_word2vec_format")
        for origin in owner.origins()
    )


def _is_iterated(vocabulary: Node) -> bool:
    for use in vocabulary.uses():
        parent = use.parent
        is_counted = isinstance(parent, Call) and parent.qualname in (
            "builtins.len",
            "builtins.set",
            "builtins.sorted",
        )
        if not is_counted and not isinstance(parent.ast, ast.Subscript | ast.Compare | ast.Assign):
            return True
    return False
