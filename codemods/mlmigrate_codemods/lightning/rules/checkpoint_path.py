import ast
import json
import posixpath

from mlmigrate.api import Call, Edit, Match, Node, fix, report, rule


@rule(
    "lightning/checkpoint-path",
    on="pytorch_lightning.callbacks.ModelCheckpoint()",
    changed="1.2",
    errors=["TypeError: ModelCheckpoint.__init__() got an unexpected keyword argument 'filepath'"],
)
def checkpoint_path(call: Call) -> Match | None:
    """Split a checkpoint's `filepath` into `dirpath` and `filename`.

     from pytorch_lightning.callbacks import ModelCheckpoint
    -best = ModelCheckpoint(filepath="runs/{epoch}")
    +best = ModelCheckpoint(dirpath="runs", filename="{epoch}")
    """
    path = call.keywords.get("filepath")
    if path is None:
        return None
    message = "`filepath` is now `dirpath` and `filename`."
    folder = call.set_keyword(path, "dirpath")
    if not (_has_pattern(path) or str(path.literal).endswith(".ckpt")):
        doubt = f"`{path.text}` is taken for a folder"
        return fix(call, message, folder, safe=False, evidence=doubt)
    if edits := _split(call, path):
        is_filled = any(isinstance(node, Call) and node.method == "format" for node in _parts(path))
        doubt = f"`{path.text}` is taken for no folder" if is_filled else ""
        return fix(call, message, folder, *edits, safe=not doubt, evidence=doubt)
    return report(call, f"{message} Split it.")


def _parts(path: Node) -> list[Node]:
    parts = [path]
    for part in parts:  # through the variables that it is made of
        inner = (*part.origins(), *part.walk())
        parts += [node for node in inner if node not in parts and isinstance(node.ast, ast.expr)]
    return parts


def _has_pattern(path: Node) -> bool:
    texts = [part.ast.value for part in _parts(path) if isinstance(part.ast, ast.Constant)]
    return any(isinstance(text, str) and "{" in text.replace("{}", "") for text in texts)


def _split(call: Call, path: Node) -> list[Edit]:
    if isinstance(path.literal, str):
        folder, name = posixpath.split(path.literal)
        return [
            path.replace("{folder}", folder=_quoted(folder or ".", path)),
            call.add_argument("filename", "{name}", name=_quoted(name, path)),
        ]
    if isinstance(path, Call) and path.qualname == "os.path.join" and len(path.args) == 2:
        start, end = path.args
        if isinstance(end.literal, str) and "/" not in end.literal:
            return [
                path.replace("{start}", start=start),
                call.add_argument("filename", "{end}", end=end),
            ]
    calls = [node for node in path.walk() if isinstance(node, Call)]
    if any(node.qualname != "os.path.join" and node.method != "format" for node in calls):
        return []
    return [
        path.replace("os.path.dirname({path})", path=path),
        call.add_argument("filename", "os.path.basename({path})", path=ast.unparse(path.ast)),
    ]


def _quoted(text: str, like: Node) -> str:
    """Return a literal for the text, with the quotes that the old one had."""
    return json.dumps(text, ensure_ascii=False) if like.text.endswith('"') else repr(text)
