import ast

from mlmigrate.api import Match, Node, rule
from mlmigrate_codemods.transformers.common.evidence import versions
from mlmigrate_codemods.transformers.common.legacy import becomes_legacy
from mlmigrate_codemods.transformers.common.tables import moves_to


@rule(
    "transformers/moved",
    on=[ast.alias, "transformers.*"],
    changed="2.1",
    errors=[
        "ModuleNotFoundError: No module named 'transformers.modeling_bert'",
        "ImportError: cannot import name 'Conv1D' from 'transformers.modeling_utils'",
    ],
)
def moved(node: Node) -> Match | None:
    """Import a name from where it is now.

    Each name is followed by itself, since a module's contents went to several places. The top
    level is preferred. The table is generated from the library's releases.
    """
    is_own = (node.import_path or "").partition(".")[0] == "transformers"
    return (
        moves_to(versions(node).target).match(node) if is_own and not becomes_legacy(node) else None
    )
