"""Where the rows of a comprehension get their lengths."""

import ast

from mlmigrate.api import Attribute, Call, Node, Primitive, Subscript, words
from mlmigrate_codemods.numpy.common.arrays import rank
from mlmigrate_codemods.numpy.common.lists import is_ragged, resizes

_COPIERS = words("numpy.array numpy.asarray builtins.list builtins.tuple builtins.sorted")
_SPLITTERS = words("split tokenize word_tokenize")


def rebuilt_from(rows: Node) -> Node | None:
    """Return the ragged list or array from which a comprehension takes rows of the same lengths."""
    made = rows.definition
    if not isinstance(made.ast, ast.ListComp) or len(made.ast.generators) != 1:
        return None
    (clause,) = made.children("generators")
    if clause.ast.ifs or not _uncopied(made.child("elt")).is_spelt_like(clause.child("target")):
        return None
    source = clause.child("iter")
    origins = source.origins()
    return source if origins and all(is_ragged(_uncopied(made)) for made in origins) else None


def _uncopied(row: Node) -> Node:
    """Strip the steps that keep a row's length, as in `np.array(row).astype(int)[:, None]`."""
    if isinstance(row, Call) and row.qualname in _COPIERS and row.args:
        return _uncopied(row.args[0])
    if isinstance(row, Call) and row.receiver and row.method in ("astype", "copy", "tolist"):
        return _uncopied(row.receiver)
    if isinstance(row, Subscript) and row.index.text.split(",")[0] == ":":
        return _uncopied(row.receiver)
    return row


def holds_sentences(rows: Node, depth: int = 2) -> bool:
    """Tell whether its rows, or theirs, are split texts whose words are looked up in a table."""
    for row in rows.item_sources() if depth else ():
        if any(map(resizes, row.uses())):  # it is padded
            return False
        if _is_sentence(row.definition) or holds_sentences(row, depth - 1):
            return True
    return False


def is_table_of_sentences(node: Node) -> bool:
    """Tell whether it is an array that is made of such rows, or an item of one."""
    whole = node.receiver if isinstance(node, Subscript) else node
    makers = (o for o in whole.origins() if isinstance(o, Call) and o.qualname in _COPIERS)
    return any(holds_sentences(rows) for maker in makers for rows in maker.args[:1])


def _is_sentence(row: Node) -> bool:
    row = _uncopied(row)
    if isinstance(row, Call) and row.qualname == "builtins.map" and len(row.args) == 2:
        lookup, tokens = row.args
        is_looked_up = isinstance(lookup, Attribute) and lookup.name == "get"
    elif isinstance(row.ast, ast.ListComp):
        clause, item = row.children("generators")[0], row.child("elt")
        keys = item.children("slice")
        keys += item.args[:1] if isinstance(item, Call) and item.method == "get" else []
        is_looked_up = any(key.is_spelt_like(clause.child("target")) for key in keys)
        tokens = clause.child("iter")
    else:
        return False
    calls = (origin.function for origin in tokens.origins() if isinstance(origin, Call))
    return is_looked_up and any(call.text.rpartition(".")[2] in _SPLITTERS for call in calls)


def holds_examples(rows: Node) -> bool:
    """Tell whether it is `list(zip(inputs, labels))`, made by code that unzips batches again."""
    origins = rows.origins()
    return bool(origins) and all(map(_is_zipped_for_batches, origins))


def _is_zipped_for_batches(made: Node) -> bool:
    if not (isinstance(made, Call) and made.qualname == "builtins.list" and made.args):
        return False
    zipped = made.args[0]
    if not (isinstance(zipped, Call) and zipped.qualname == "builtins.zip" and zipped.args[1:]):
        return False
    is_flat = all(rank(column) == 1 for column in zipped.args)
    return not is_flat and "zip(*" in ast.unparse(made.scope.ast)


def holds_pieces(rows: Node) -> bool:
    """Tell whether it may be an array cut into pieces of any length."""
    return any(map(_cuts_unevenly, rows.origins()))


def _cuts_unevenly(made: Node) -> bool:
    if not (isinstance(made, Call) and made.qualname in ("numpy.split", "numpy.array_split")):
        return False
    cuts = made.arg(1, "indices_or_sections")
    is_count = cuts is not None and (rank(cuts) == 0 or bool(cuts.value.only(Primitive)))
    is_setting = isinstance(cuts, Attribute) and not cuts.value.known  # such as `args.threads`
    return made.qualname == "numpy.array_split" or not (is_count or is_setting)
