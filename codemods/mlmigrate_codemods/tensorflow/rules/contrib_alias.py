import ast

from mlmigrate.api import Match, Name, Node, fix, rule
from mlmigrate_codemods.tensorflow.common.mentions import Mention, mention_at, mentions
from mlmigrate_codemods.tensorflow.rules import contrib_function, contrib_layers, renamed


@rule("tensorflow/contrib-alias", on="tensorflow.contrib.*", changed="2.0")
def contrib_alias(node: Node) -> Match | None:
    """Remove a variable for a module of `contrib`, when all its uses get other names.

    -import tensorflow as tf
    -layers = tf.contrib.layers
    -initializer = layers.xavier_initializer()
    +import tensorflow.compat.v1 as tf
    +initializer = tf.glorot_uniform_initializer()
    """
    mention, line = mention_at(node), node.parent
    if mention is None or not isinstance(line.ast, ast.Assign):
        return None
    if not all(isinstance(target, Name) for target in line.children("targets")):
        return None
    uses = node.project.shared(mentions).by_root.get(mention.path, [])
    is_idle = not any(use for target in line.children("targets") for use in target.uses())
    fixes = [found for use in uses if use.node.path == node.path and (found := _fix_for(use))]
    if len(fixes) < len(uses) or not (uses or is_idle):
        return None
    # The uses would be undefined without the variable, so they change with it.
    edits = [line.delete(), *(edit for found in fixes for edit in found.edits)]
    message = f"`{mention.path}` is gone, and no longer needed."
    return fix(node, message, *edits, safe=all(found.is_safe for found in fixes))


def _fix_for(use: Mention) -> Match | None:
    rules = renamed.renamed, contrib_function.contrib_function, contrib_layers.contrib_layers
    matches = (each.entailed(use.node) for each in rules if use.path != use.root_path)
    return next(filter(None, matches), None)
