"""What the rules for linear algebra share: result pairs, and right-hand sides."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from mlmigrate.api import Call, Edit, Name, Node, Subscript, attribute_on, words
from mlmigrate_codemods.torch.common.evidence import name_of, tensor, versions
from mlmigrate_codemods.torch.common.old_calls import Argument, OldCall

REMOVED_ERROR = "RuntimeError: This function was deprecated since version 1.9 and is now removed"

_GIVE_MATRICES = words("unsqueeze transpose bmm diag_embed eye inverse cholesky potrf")
_TAKE_SIZES = words("expand repeat reshape view")
_AS_COLUMNS = """\
def {name}(b):
    return b.unsqueeze(1) if b.dim() == 1 else b"""


@dataclass(frozen=True)
class FirstOnly:
    """Of the pair that a call returned, only the first is used."""

    replaced: Node
    """The call, with its `[0]` if it has one."""
    tidying: Sequence[Edit]
    uses: Sequence[Node]

    def edits(self, call: Call, rewritten: Sequence[Edit], template: str = "{x}") -> list[Edit]:
        """`template` gives that first item, with the rewritten call as its `{x}`."""
        is_unchanged = self.replaced == call and template == "{x}"
        around = [] if is_unchanged else [self.replaced.replace(template, x=call)]
        return [*rewritten, *around, *self.tidying] if rewritten else []


def first_only(call: Call, field: str) -> FirstOnly | None:
    """For `f()[0]`, `f().field`, `x, _ = f()`, and a variable that is only read in such ways."""
    if _selects_first(call, field):
        return FirstOnly(call.parent, [], _reads(call.parent))
    target = _only_target(call)
    if unpacked := _unpacked_first(call):
        assert target
        return FirstOnly(call, [target.replace("{x}", x=unpacked)], _reads(unpacked))
    if not isinstance(target, Name):
        return None
    reads = _reads(call)
    is_local = all(
        isinstance(use, Name) and use.scope == call.scope and use.origins() == [call]
        for use in reads
    )
    if not (reads and is_local and all(_selects_first(use, field) for use in reads)):
        return None
    tidying = [use.parent.replace("{x}", x=use) for use in reads]
    return FirstOnly(call, tidying, [later for use in reads for later in _reads(use.parent)])


def _reads(node: Node) -> list[Node]:
    """Its uses, but for the place where it is given a name."""
    return [use for use in dict.fromkeys(node.uses()) if not isinstance(_only_target(use), Name)]


def _only_target(node: Node) -> Node | None:
    is_value = isinstance(node.parent.ast, ast.Assign) and node.parent.ast.value is node.ast
    targets = node.parent.children("targets") if is_value else []
    return targets[0] if len(targets) == 1 else None


def _selects_first(pair: Node, field: str) -> bool:
    parent = pair.parent
    is_indexed = isinstance(parent, Subscript) and parent.index.literal in (0, -2)
    return (is_indexed or attribute_on(pair) == field) and isinstance(parent.ast.ctx, ast.Load)


def _unpacked_first(call: Call) -> Node | None:
    target = _only_target(call)
    parts = target.children("elts") if target else []
    if len(parts) != 2 or isinstance(parts[0].ast, ast.Starred):
        return None
    second = parts[1].child("value") if isinstance(parts[1].ast, ast.Starred) else parts[1]
    return parts[0] if isinstance(second, Name) and _is_unused(second) else None


def _is_unused(target: Name) -> bool:
    return not any(target.uses()) and not any(
        isinstance(node, Name)
        and node.name == target.name
        and not isinstance(node.ast.ctx, ast.Store)
        for node in target.scope.walk()
    )


def is_taken_apart(call: Call) -> bool:
    """Tell whether the result is unpacked or indexed at once, so that its type does not matter."""
    target = _only_target(call)
    is_unpacked = target is not None and isinstance(target.ast, ast.Tuple | ast.List)
    return is_unpacked or isinstance(call.parent.ast, ast.Subscript | ast.Starred | ast.Expr)


def with_fields(call: Call, name: str, *fields: str) -> list[Edit]:
    """Give a helper's plain pair the field names that results have had since torch 1.1."""
    may_be_named = not versions(call).starts_before("1.1") or any(
        attribute_on(use) in fields for use in call.uses()
    )
    if is_taken_apart(call) or not may_be_named:
        return []
    definition = f"{{name}} = collections.namedtuple('{{name}}', {list(fields)})"
    return [call.replace("{pair}(*{x})", pair=call.helper(name, definition), x=call)]


def sure_rank(node: Node) -> int | None:
    belief = tensor(node)
    return belief.rank if belief.has_sure_rank else None


def as_columns(old: OldCall) -> Argument:
    """The right-hand side, for a function that took a vector to be one column."""
    b = old.arguments["input"]
    belief, origins = tensor(b), b.origins()
    is_matrix = bool(origins) and all(map(_gives_matrix, origins))
    if is_matrix or (belief.has_sure_rank and min(belief.ranks) > 1):
        return Argument(b, b)
    if sure_rank(b) == 1 and all(origin.scope == b.scope for origin in origins):
        return Argument(b.code("{b}.unsqueeze(1)", b=b), b)
    return Argument(b.code("{f}({b})", f=b.helper("as_columns", _AS_COLUMNS), b=b), b)


def _gives_matrix(origin: Node) -> bool:
    """What is expanded to the shape of the system's matrix is one too."""
    if not isinstance(origin, Call):
        return False
    if origin.method in _TAKE_SIZES and len(origin.args) > 1:
        return True
    if origin.method == "expand_as" and origin.args:
        solvers = (use.parent for use in origin.uses() if isinstance(use.parent, Call))
        return any(a.is_spelt_like(origin.args[0]) for call in solvers for a in call.args[1:2])
    return name_of(origin) in _GIVE_MATRICES


def rename_solver(old: OldCall, name: str) -> list[Edit]:
    """For a LAPACK name, whose successor has the same arguments but takes no vector."""
    if "input" not in old.arguments:
        return [old.rename(name)]
    b, columns = old.arguments["input"], as_columns(old).code
    return [old.rename(name)] + ([] if columns == b else [b.replace("{b}", b=columns)])
