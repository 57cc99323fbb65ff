import ast
from dataclasses import replace
from itertools import takewhile

from mlmigrate.api import Edit, Match, Node, fix, rule
from mlmigrate_codemods.python.common.era import has_future, is_python2
from mlmigrate_codemods.python.common.packages import Loaded, file_of, is_package, loading, sibling

_MESSAGE = "Python 3 does not look for a module beside the importing file of a package."


@rule(
    "python/relative-import",
    on=[ast.Import, ast.ImportFrom],
    changed="3.0",
    silent=True,
    impact="crash",
    symptoms=["ModuleNotFoundError: No module named ...", "ImportError: cannot import name ..."],
)
def relative_import(statement: Node) -> Match | None:
    """Make the import of a sibling in a package relative: `from . import x`, `from .x import y`.

    A file that is only run as a script, or imported by a script beside it, is left alone. One that
    is loaded in both ways gets both forms, under `if __package__:`.
    """
    if not _is_implicit(statement) or not is_python2(statement):
        return None
    loaded = statement.project.shared(loading)[file_of(statement)]
    if (
        Loaded.AS_MEMBER not in loaded
        or has_future(statement, "absolute_import")
        or _is_alternative(statement)
    ):
        return None
    if Loaded.ALONE not in loaded:
        match = fix(statement, _MESSAGE, *_rewrite(statement), safe=False)
        return replace(match, holds_before="")  # such an import itself speaks for Python 2
    run = _run_around(statement)
    relative = [line for other in run for line in _all_lines(other)]
    plain = [ast.unparse(other.ast) for other in run]
    block = "\n".join(["if __package__:", *_indented(relative), "else:", *_indented(plain)])
    edits = [run[0].insert_before(block), *(other.delete() for other in run)]
    evidence = "the file is loaded both as a part of its package and on its own"
    return fix(statement, _MESSAGE, *edits, safe=False, evidence=evidence)


def _siblings(statement: Node) -> list[Node]:
    """The aliases of a plain import that name one."""
    importer = file_of(statement)
    return [alias for alias in statement.children("names") if sibling(importer, alias.ast.name)]


def _is_implicit(statement: Node) -> bool:
    importer = file_of(statement)
    match statement.ast:
        case ast.ImportFrom(str(module), _, 0):
            return is_package(importer.parent) and sibling(importer, module) is not None
        case ast.Import():
            return is_package(importer.parent) and bool(_siblings(statement))
    return False


def _is_alternative(statement: Node) -> bool:
    """It stands in one arm of a `try` or `if` that imports it in another way too."""
    outer = statement.parent
    outer = outer.parent if isinstance(outer.ast, ast.ExceptHandler) else outer
    if not isinstance(outer.ast, ast.Try | ast.If):
        return False
    own = {alias.ast.asname or alias.ast.name for alias in statement.children("names")}
    others = (
        n for n in outer.walk() if isinstance(n.ast, ast.alias) and not _is_implicit(n.parent)
    )
    return any((alias.ast.asname or alias.ast.name) in own for alias in others)


def _relative(statement: Node) -> list[str]:
    """`import a.b` has no relative form, so it takes one line to bind `a` and one to load `b`."""
    if isinstance(statement.ast, ast.ImportFrom):
        return [ast.unparse(statement.ast).replace("from ", "from .", 1)]
    names: dict[str, list[str]] = {}
    for alias in _siblings(statement):
        package, _, last = alias.ast.name.rpartition(".")
        bound = alias.ast.asname or last
        if package and not alias.ast.asname:
            names.setdefault("", []).append(package.partition(".")[0])
            bound = alias.unused_name(last)
        names.setdefault(package, []).append(last if bound == last else f"{last} as {bound}")
    return [
        f"from .{package} import {', '.join(dict.fromkeys(items))}"
        for package, items in names.items()
    ]


def _others(statement: Node) -> list[str]:
    """Return what `import a, b` imports besides siblings."""
    own = _siblings(statement)
    rest = [ast.unparse(alias.ast) for alias in statement.children("names") if alias not in own]
    return [f"import {', '.join(rest)}"] if rest and isinstance(statement.ast, ast.Import) else []


def _all_lines(statement: Node) -> list[str]:
    return _others(statement) + _relative(statement)


def _rewrite(statement: Node) -> list[Edit]:
    if isinstance(statement.ast, ast.ImportFrom):
        return [statement.rename(f".{statement.ast.module}")]
    first, *rest = _all_lines(statement)
    if _others(statement):
        return [
            *(alias.delete() for alias in _siblings(statement)),
            statement.insert_after("\n".join(rest)),
        ]
    return [statement.replace(first), *map(statement.insert_after, rest)]


def _run_around(statement: Node) -> list[Node]:
    """The neighbouring imports of siblings, which can share one `if`."""
    blocks = map(statement.parent.children, ("body", "orelse", "finalbody"))
    block = next(block for block in blocks if statement in block)
    at = block.index(statement)
    before = list(takewhile(_is_implicit, reversed(block[:at])))
    return [*reversed(before), *takewhile(_is_implicit, block[at:])]


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
