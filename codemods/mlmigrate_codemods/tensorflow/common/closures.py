"""The project's own losses and metrics, and the tensors of the model that they read."""

import ast

from mlmigrate.api import Attribute, Name, Node, Project
from mlmigrate_codemods.tensorflow.common.objects import SYMBOLIC, may_call_model


def captured_tensors(project: Project) -> list[Node]:
    """Find the symbolic tensors that the functions given to `compile` take from outside."""
    functions = [*project.shared(own_losses), *_given_to_compile(project, 2, "metrics")]
    return [node for function in functions for node in _captured_in(function)]


def own_losses(project: Project) -> list[Node]:
    return _given_to_compile(project, 1, "loss")


def _given_to_compile(project: Project, position: int, name: str) -> list[Node]:
    compiles = filter(may_call_model, project.calls("compile"))
    arguments = filter(None, (call.arg(position, name) for call in compiles))
    given = [node for whole in arguments for node in (whole, *whole.item_sources())]
    origins = (origin for node in given for origin in (node, *node.origins()))
    return [node for node in origins if isinstance(node.ast, ast.FunctionDef | ast.Lambda)]


def _captured_in(function: Node) -> list[Node]:
    nodes = list(function.walk())
    local = {node.ast.arg for node in nodes if isinstance(node.ast, ast.arg)}
    local |= {n.name for n in nodes if isinstance(n, Name) and isinstance(n.ast.ctx, ast.Store)}
    free = [n for n in nodes if isinstance(n, Name) and n.name not in local]
    fields = [n for n in nodes if isinstance(n, Attribute)]
    return [node for node in (*free, *fields) if SYMBOLIC in node.value]
