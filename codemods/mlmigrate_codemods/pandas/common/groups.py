"""What is done with the result of `groupby`."""

from mlmigrate.api import Attribute, Call, Node, Subscript, method_called_on
from mlmigrate_codemods.pandas.common.frames import may_be_table


def groups_table(call: Call) -> bool:
    return call.receiver is not None and may_be_table(call.receiver) and not call.unpacks


def picked_from(groups: Node) -> Node:
    """Return `groups['a']` or `groups.a` if columns are picked from it, and else itself."""
    outer = groups.parent
    is_pick = isinstance(outer, Subscript | Attribute) and outer.receiver == groups
    return outer if is_pick and not method_called_on(groups) else groups


def applied_to(groups: Node) -> Call | None:
    call = method_called_on(groups)
    return call if call and call.method == "apply" else None
