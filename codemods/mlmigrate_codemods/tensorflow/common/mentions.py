"""Every import and mention of TensorFlow or Keras, for the changes that span a project."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from mlmigrate.api import Attribute, Call, Imported, Name, Node, Project, reading_order
from mlmigrate_codemods.tensorflow.common.keras_names import KerasName, split
from mlmigrate_codemods.tensorflow.common.objects import LIBRARIES, uses_tensorflow
from mlmigrate_codemods.tensorflow.common.releases import versions
from mlmigrate_codemods.tensorflow.common.tables import lies_in

_OWN_IN_V1 = ("tensorflow.losses", "tensorflow.metrics", "tensorflow.initializers")


class Mention(NamedTuple):
    """A whole dotted name, or an import."""

    node: Node
    path: str
    root: Node
    """The variable that it starts from. For an import, the import."""
    root_path: str

    @property
    def is_import(self) -> bool:
        return isinstance(self.node.ast, ast.alias)

    @property
    def call(self) -> Call | None:
        parent = self.node.parent
        return parent if isinstance(parent, Call) and parent.function == self.node else None

    @property
    def keras(self) -> KerasName | None:
        is_own = lies_in(self.path, *_OWN_IN_V1) and versions(self.node).starts_before("2.0")
        return None if is_own else split(self.path)


@dataclass
class Mentions:
    live: list[Mention] = field(default_factory=list)
    """In reading order, without those that a version check keeps the target from."""
    by_node: dict[Node, Mention] = field(default_factory=dict)
    by_file: dict[str, list[Mention]] = field(default_factory=lambda: defaultdict(list))
    by_root: dict[str, list[Mention]] = field(default_factory=lambda: defaultdict(list))
    """The uses, dead or live, by what their variable means."""


def mentions(project: Project) -> Mentions:
    found = Mentions()
    names = [*project.mentioning("import", ast.alias), *project.shared(library_names)]
    every = map(_mention, filter(uses_tensorflow, names))
    for mention in sorted(filter(None, every), key=lambda mention: reading_order(mention.node)):
        if not mention.is_import:
            found.by_root[mention.root_path].append(mention)
        if not mention.node.is_dead:
            found.live.append(mention)
            found.by_node[mention.node] = mention
            found.by_file[mention.node.path].append(mention)
    return found


def library_names(project: Project) -> list[Node]:
    """Return the expressions that may mean one of TensorFlow's or Keras's names."""
    return list(project.holding(lambda f: isinstance(f, Imported) and lies_in(f.name, *LIBRARIES)))


def mention_at(node: Node) -> Mention | None:
    return node.project.shared(mentions).by_node.get(node) if uses_tensorflow(node) else None


def in_file(node: Node) -> list[Mention]:
    return node.project.shared(mentions).by_file.get(node.path, [])


def mentioned(module: Node) -> list[Node]:
    """Return the nodes of a file at which `mention_at` finds one."""
    return [mention.node for mention in in_file(module)] if uses_tensorflow(module) else []


def anchor(candidates: Iterable[Node]) -> Node | None:
    """Return where the one finding of a far-reaching change stands.

    Under a guard it could be dropped.
    """

    def is_guarded(node: Node) -> bool:
        return any(node.conditions) or any(isinstance(n.ast, ast.Try) for n in node.ancestors)

    editable = [node for node in candidates if node.is_editable]
    return next((node for node in editable if not is_guarded(node)), next(iter(editable), None))


def bound_name(alias: Node) -> str:
    return str(alias.ast.asname or alias.ast.name.partition(".")[0])


def _mention(node: Node) -> Mention | None:
    if isinstance(node.ast, ast.alias):
        path = node.import_path or ""
        binds_top = isinstance(node.parent.ast, ast.Import) and not node.ast.asname
        bound = bound_name(node) if binds_top else path
        return Mention(node, path, node, bound) if lies_in(path, *LIBRARIES) else None
    root_path = _path(node)
    if root_path is None or (isinstance(node, Attribute) and _path(node.receiver)):
        return None
    whole, path = node, root_path
    while isinstance(outer := whole.parent, Attribute) and _path(outer):
        whole, path = outer, f"{path}.{outer.name}"
    return Mention(whole, path, node, root_path)


def _path(node: Node) -> str | None:
    """Return what a name means.

    One that is taken from either of two Kerases counts as the first's.
    """
    if not isinstance(node, Name | Attribute) or not isinstance(node.ast.ctx, ast.Load):
        return None
    paths = [fact.name for fact in node.value.only(Imported)]
    if not paths:
        return None
    meanings = {name.rest if (name := split(path)) else path for path in paths}
    is_clear = len(meanings) == 1 and node.value.is_certain
    return paths[0] if is_clear and lies_in(paths[0], *LIBRARIES) else None
