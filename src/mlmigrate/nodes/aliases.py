"""The import behind a name, and the edits that exchange one import for another."""

import ast
import builtins

from mlmigrate.nodes.solved_file import SolvedFile
from mlmigrate.rewrite.edits import Code, Edit, NewImport, RemoveItem
from mlmigrate.rewrite.spelling import bound_name
from mlmigrate.source.syntax import place_of

_BUILTINS = frozenset(dir(builtins))


def import_path(file: SolvedFile, name: ast.Name) -> str | None:
    """Return the library name of a variable, as the file's own imports spell it."""
    alias = alias_behind(file, name)
    path = file.alias_path(alias) if alias else None
    if alias is None or path is None:
        return None
    if alias.name == "*":
        return f"{path}.{name.id}"
    return path.partition(".")[0] if binds_top(file, alias) else path


def alias_behind(file: SolvedFile, mention: ast.AST) -> ast.alias | None:
    """Return the import in the same file that a dotted name starts from."""
    while isinstance(mention, ast.Attribute):
        mention = mention.value
    if not isinstance(mention, ast.Name):
        return None
    word, speller = mention.id, file.speller
    if word not in speller.imported and "*" not in speller.imported:
        return None
    qualname = file.imported_name(mention)
    if not qualname:
        return None
    if bindings := speller.bindings(word, mention):
        aliases = [binding for binding in bindings if isinstance(binding, ast.alias)]
        if len(aliases) < len(bindings):
            return None
        if word in _BUILTINS and isinstance(file.parent(file.parent(aliases[0])), ast.Try):
            return None  # if the import fails, the name is Python's own
        # The two sides of a version check may take one thing from its old and its new home.
        paths = {file.alias_path(alias) for alias in aliases if not binds_top(file, alias)}
        if isinstance(file.parent(file.parent(aliases[0])), ast.Try):  # the rest may be fallbacks
            paths |= {word for alias in aliases if binds_top(file, alias)}
        return aliases[0] if len(paths) <= 1 else None
    for star in reversed([alias for alias in speller.aliases if alias.name == "*"]):
        if file.solver.names.imported(f"{file.alias_path(star)}.{word}").name == qualname:
            return star
    return None


def binds_top(file: SolvedFile, alias: ast.alias) -> bool:
    """`import a.b` gives the file `a`, not what it names."""
    return isinstance(file.parent(alias), ast.Import) and alias.asname is None


def repoint(file: SolvedFile, alias: ast.alias, new: str) -> Edit:
    """Import `new` instead, under the name that the file already uses."""
    statement = file.parent(alias)
    anchor = place_of(statement)
    if alias.name == "*":
        return exchange(file, alias, NewImport(new, "*", None, anchor))
    module, _, last = new.rpartition(".")
    local = None if bound_name(alias) == last else bound_name(alias)
    if module and (isinstance(statement, ast.ImportFrom) or binds_top(file, alias)):
        return exchange(file, alias, NewImport(module, last, local, anchor))
    return exchange(file, alias, NewImport(new, None, alias.asname if module else local, anchor))


def exchange(file: SolvedFile, alias: ast.alias, *new: NewImport) -> Edit:
    """Remove one imported name, and add the new imports in its place."""
    statement = file.parent(alias)
    assert isinstance(statement, ast.Import | ast.ImportFrom)
    position = statement.names.index(alias)
    return RemoveItem(file.path, place_of(statement), Code((), imports=new), position)
