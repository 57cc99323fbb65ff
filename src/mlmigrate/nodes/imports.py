"""What the engine's own rules ask about the imports of a node's file, and how they edit them."""

import ast
from dataclasses import replace
from itertools import takewhile

from mlmigrate.nodes import aliases
from mlmigrate.nodes.node import Node, file_of
from mlmigrate.rewrite.edits import Edit, NewImport
from mlmigrate.rewrite.spelling import bound_name
from mlmigrate.source.syntax import FUNCTIONS, place_of


def relayed_path(node: Node) -> str | None:
    """Return the library name of `np.x` or `x`, when another file's import brings it here."""
    name = node.qualname if isinstance(node.ast, ast.Name | ast.Attribute) else None
    if not name or name.startswith("builtins.") or node.origins(2) != [node]:
        return None
    return name


def alias_behind(mention: Node) -> Node | None:
    """Return the import in its own file that a dotted name starts from."""
    file = file_of(mention)
    alias = aliases.alias_behind(file, mention.ast)
    return file.node(alias) if alias else None


def binds_top(alias: Node) -> bool:
    """`import a.b` gives the file `a`, not what it names."""
    return aliases.binds_top(file_of(alias), alias.ast)


def local_uses(alias: Node) -> list[Node]:
    file, name = file_of(alias), bound_name(alias.ast)
    names = file.syntax.names.get(name or "", ())
    return [file.node(n) for n in names if alias.ast in file.speller.bindings(n.id, n)]


def is_exported(alias: Node) -> bool:
    """Tell whether other files, or `__all__`, take the name from this one."""
    file, name = file_of(alias), bound_name(alias.ast)
    if not isinstance(alias.scope.ast, ast.Module):
        return False
    is_listed = "__all__" in file.syntax.text and any(
        isinstance(node, ast.Constant) and node.value == name for node in file.syntax.parents
    )
    return is_listed or name in file.unit.exported


def may_be_looked_up(alias: Node) -> bool:
    """Tell whether its file picks classes or functions by a computed name from `globals()`."""
    file = file_of(alias)
    if not isinstance(alias.parent.ast, ast.ImportFrom):
        return False
    for name in file.syntax.names.get("globals", ()):
        user = file.node(name).parent.parent.ast
        is_read = isinstance(user, ast.Subscript) and isinstance(user.ctx, ast.Load)
        if is_read or (isinstance(user, ast.Attribute) and user.attr == "get"):
            return True
    return False


def repoint(alias: Node, new: str) -> Edit:
    """Import `new` instead, under the name that the file already uses."""
    return aliases.repoint(file_of(alias), alias.ast, new)


def rename_module(alias: Node, new: str) -> list[Edit]:
    """Rename `import old` and its uses. The file keeps the old name if it must."""
    uses, speller = local_uses(alias), file_of(alias).speller
    rivals = {rival for use in uses for rival in speller.bindings(new, use.ast)}
    is_taken = not all(isinstance(r, ast.alias) and r.name == new and not r.asname for r in rivals)
    others = {binding for use in uses for binding in speller.bindings(use.ast.id, use.ast)}
    is_shared = not all(isinstance(b, ast.alias) and b.name == alias.ast.name for b in others)
    if is_taken or is_shared or is_exported(alias):
        return [repoint(alias, new)]
    is_imported = all(speller.spell(f"{new}._", use.ast)[1] is None for use in uses)
    wanted = [] if is_imported else [NewImport(new, None, None, place_of(alias.parent.ast))]
    renames = [use.rename(new) for use in uses]
    return [aliases.exchange(file_of(alias), alias.ast, *wanted), *renames]


def loading(module: str, mention: Node, edit: Edit) -> Edit:
    """Return the edit of a mention, with the import that its new module may need."""
    new = file_of(mention).speller.import_to_load(module, mention.ast)
    if new is None or any(module == other.module for other in edit.code.imports):
        return edit
    return replace(edit, code=replace(edit.code, imports=(*edit.code.imports, new)))


def deferral(alias: Node) -> list[Edit]:
    """Move a module's `from` import down to its uses, if an `if` offers a way round each.

    A program that does not take those branches then runs without the name.
    """
    statement, uses = alias.parent, local_uses(alias)
    if type(statement.ast) is not ast.ImportFrom or type(statement.parent.ast) is not ast.Module:
        return []
    if is_exported(alias) or not uses or not all(_is_in_branch(use, uses) for use in uses):
        return []
    line = ast.unparse(ast.ImportFrom(statement.ast.module, [alias.ast], statement.ast.level))
    places = dict.fromkeys(use.statement for use in uses)
    return [drop(alias), *(place.insert_before(line) for place in places)]


def _is_in_branch(use: Node, uses: list[Node]) -> bool:
    """The test for `__main__` does not count, as it holds whenever the script runs."""
    statement = use.statement
    if hasattr(statement.ast, "body"):
        return False
    outer = takewhile(lambda node: not isinstance(node.ast, FUNCTIONS), statement.ancestors)
    needing = {node.ast for other in uses for node in other.ancestors}
    return any(
        "__name__" not in ast.unparse(branch.test)
        and (needing.isdisjoint(branch.body) or needing.isdisjoint(branch.orelse))
        for branch in (node.ast for node in outer)
        if isinstance(branch, ast.If)
    )


def drop(alias: Node) -> Edit:
    """Remove an import. `import a.b` leaves `import a`, if the file gets `a` from nowhere else."""
    file, top = file_of(alias), str(bound_name(alias.ast))
    bindings = file.speller.bindings(top, alias.ast)
    has_plain = any(isinstance(b, ast.alias) and b.name == top for b in bindings)
    if binds_top(alias) and not has_plain and local_uses(alias):
        plain = NewImport(top, None, None, place_of(alias.parent.ast))
        return aliases.exchange(file, alias.ast, plain)
    return aliases.exchange(file, alias.ast)
