"""What has to be known of every file before any is analysed."""

import ast
from typing import NamedTuple

from mlmigrate.analysis.scopes import statements_in
from mlmigrate.analysis.summary import Import
from mlmigrate.project.features import features
from mlmigrate.source.syntax import Syntax, walk


class Outline(NamedTuple):
    imports: list[Import]
    search_paths: list[str]
    """Folders that the file adds to sys.path, relative to it."""
    features: dict[str, int]


def outline(syntax: Syntax) -> Outline:
    imports = []
    for node in statements_in(syntax.module.body, into_scopes=True):
        if isinstance(node, ast.Import):
            imports += [Import(alias.name, 0) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports += [Import(f"{node.module or ''}.{a.name}", node.level) for a in node.names]
    paths = map(_search_path, walk(syntax.module) if "sys.path" in syntax.text else ())
    return Outline(imports, [path for path in paths if path is not None], features(syntax))


def _search_path(node: ast.AST) -> str | None:
    match node:
        case ast.Call(ast.Attribute(ast.Attribute(ast.Name("sys"), "path")), [*_, folder]):
            texts = [n for n in ast.walk(folder) if isinstance(n, ast.Constant)]
            texts.sort(key=lambda text: (text.lineno, text.col_offset))
            return "/".join(str(text.value).strip("/") for text in texts)
    return None
