import ast

from mlmigrate.api import Edit, Match, Node, fix, rule
from mlmigrate_codemods.tensorflow.common.contrib_layers import own_replacement
from mlmigrate_codemods.tensorflow.common.mentions import Mention, in_file, mention_at, mentioned
from mlmigrate_codemods.tensorflow.common.slim import (
    REPAIR,
    keeps_its_spelling,
    needs_repair,
    slim_name,
)
from mlmigrate_codemods.tensorflow.common.v1_fixes import groundwork


@rule(
    "tensorflow/slim",
    on=[ast.alias, ast.Name, ast.Attribute],
    only_at=mentioned,
    changed="2.0",
    errors=["ModuleNotFoundError: No module named 'tf_keras.legacy_tf_layers'"],
    symptoms=[
        "AttributeError: module 'tensorflow' has no attribute 'contrib'",
        "ModuleNotFoundError: No module named 'tensorflow.contrib'",
    ],
)
def slim(node: Node) -> Match | None:
    """Take `contrib.slim`, and the rest of `contrib.layers`, from the package tf_slim.

    Variables keep their names. Batch normalization, the nets and the metrics of tf_slim 1.1 crash
    on today's TensorFlow, whose private names they use. A file that mentions them gets a function
    that puts those names back.

        -import tensorflow as tf
        -slim = tf.contrib.slim
        +import tensorflow.compat.v1 as tf
        +import tf_slim as slim
         loss = tf.reduce_sum(slim.flatten(x))
    """
    mention = mention_at(node)
    new = slim_name(mention.path) if mention else None
    if mention is None or new is None:
        return None
    edits = _respelt(mention, new)
    if (edits or keeps_its_spelling(mention)) and mention == _first_to_need_repair(node):
        edits.append(_repair(node))
    if not edits:
        return None
    doubt = "tf_slim is no longer maintained, and relies on TensorFlow's private names"
    message = f"`{mention.path}` is now `{new}`."
    return fix(node, message, *edits, *groundwork(mention), safe=False, evidence=doubt)


def _respelt(mention: Mention, new: str) -> list[Edit]:
    node = mention.node
    if not mention.is_import:
        if keeps_its_spelling(mention) or own_replacement(mention):
            return []
        return _as_import(node.parent) if new == "tf_slim" else [node.replace(new)]
    if mention.root_path != mention.path:  # it binds `tensorflow`, and each use is respelt
        return []
    uses = [use for use in in_file(node) if use.root_path == mention.path and not use.is_import]
    is_replaced = bool(uses) and all(map(own_replacement, uses))
    return [] if is_replaced or not any(node.uses()) else [node.rename(new)]


def _as_import(assignment: Node) -> list[Edit]:
    match assignment.ast:
        case ast.Assign(targets=[ast.Name(id=name)]):
            return [assignment.replace(f"import tf_slim as {name}")]
    return []


def _first_to_need_repair(node: Node) -> Mention | None:
    return next((use for use in in_file(node) if needs_repair(use) and not use.is_import), None)


def _repair(use: Node) -> Edit:
    *_, statement, _module = use.ancestors
    return statement.insert_before("{repair}()", repair=use.helper("repair_tf_slim", REPAIR))
