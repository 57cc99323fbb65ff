import ast

from mlmigrate.api import Call, Match, Node, Subscript, rule
from mlmigrate_codemods.torch.common.evidence import both_forms
from mlmigrate_codemods.torch.common.linalg import (
    REMOVED_ERROR,
    as_columns,
    first_only,
    with_fields,
)
from mlmigrate_codemods.torch.common.old_calls import Argument, read

_WITH_RESIDUALS = '''\
def {name}(input, A):
    """As in `torch.lstsq`, the rows below the solution have the norm of the residuals."""
    B = input.unsqueeze(1) if input.dim() == 1 else input
    solution = torch.linalg.lstsq(A, B, driver='gels').solution
    rows, columns = A.shape
    if rows < columns:
        return solution, torch.geqrf(A.detach().t())[0].t()
    QR, tau = torch.geqrf(A.detach())
    residuals = torch.ormqr(QR, tau, B.detach(), transpose=True)[columns:]
    return torch.cat([solution, residuals]), QR'''


@rule(
    "torch/lstsq",
    on=both_forms("lstsq", "gels"),
    changed="1.2",
    errors=[REMOVED_ERROR, "AttributeError: module 'torch' has no attribute 'gels'"],
)
def lstsq(call: Call) -> Match | None:
    """Replace `lstsq` and `gels` with `linalg.lstsq`, which takes the matrix first.

    The old solution had further rows for the residuals. Unless the code slices those off, a helper
    puts them back. `driver='gels'` keeps the old method: the new default drops directions in
    which the matrix is nearly singular. For a target before 1.9, `gels` becomes `lstsq`.

         X, y = torch.eye(3, 2), torch.ones(3, 1)
        -w = torch.lstsq(y, X)[0][:X.size(1)]
        +w = torch.linalg.lstsq(X, y, driver='gels').solution[:X.size(1)]
    """
    old = read(call, "input A out", required=2)
    if old is None:
        return None
    if not old.reaches("1.9"):
        is_gone = old.name == "gels"
        return old.finding("`gels` is now `lstsq`.", [old.rename("lstsq")]) if is_gone else None
    message = (
        f"`{old.name}(B, A)` is gone. Use `torch.linalg.lstsq(A, B).solution`, which has no rows "
        "for the residuals."
    )
    if call.unpacks or "out" in old.arguments:
        return old.finding(message)
    first = first_only(call, "solution")
    ends = [_end_of_slice(use) for use in first.uses] if first else []
    if first and ends and all(ends):
        matrix = old.arguments["A"]
        operands: dict[str, Node | Argument] = {"input": matrix, "b": as_columns(old)}
        edits = old.rewrite("torch.linalg.lstsq", operands, driver=Argument(call.code("'gels'")))
        is_sure = all(end and _counts_columns(end, matrix) for end in ends)
        return old.finding(message, first.edits(call, edits, "{x}.solution"), safe=is_sure)
    fields = with_fields(call, "LstsqResult", "solution", "QR")
    return old.finding(message, old.redirect("lstsq_with_residuals", _WITH_RESIDUALS) + fields)


def _end_of_slice(solution: Node) -> Node | None:
    """The `n` of `solution[:n]`."""
    if not (isinstance(solution.parent, Subscript) and solution.parent.receiver == solution):
        return None
    index = solution.parent.index
    rows = next(iter(index.children("elts")), index)
    if not isinstance(rows.ast, ast.Slice) or rows.ast.upper is None or rows.ast.step:
        return None
    end = rows.child("upper")
    is_from_top = all(start.literal == 0 for start in rows.children("lower"))
    return end if is_from_top and not isinstance(end.definition.ast, ast.UnaryOp) else None


def _counts_columns(count: Node, matrix: Node) -> bool:
    name = ast.unparse(matrix.ast)
    spellings = (".size(1)", ".size(-1)", ".shape[1]", ".shape[-1]", ".size()[1]")
    return ast.unparse(count.definition.ast) in [name + spelling for spelling in spellings]
