"""Losses and metrics that read tensors of the model, which only a graph can give them."""

import ast

from mlmigrate.api import Attribute, Name, Node, Project
from mlmigrate_codemods.tensorflow.common.objects import SYMBOLIC, may_call_model


def captured_tensors(project: Project) -> list[Node]:
    """Find the symbolic tensors that the functions given to `compile` take from outside."""
    compiles = filter(may_call_model, project.calls("compile"))
    arguments = [call.arg(*place) for call in compiles for place in ((1, "loss"), (2, "metrics"))]
    given = [node for whole in filter(None, arguments) for node in (whole, *whole.item_sources())]
    functions = [
        origin
        for node in given
        for origin in (node, *node.origins())
        if isinstance(origin.ast, ast.FunctionDef | ast.Lambda)
    ]
    return [node for function in functions for node in _captured_in(function)]


def _captured_in(function: Node) -> list[Node]:
    nodes = list(function.walk())
    local = {node.ast.arg for node in nodes if isinstance(node.ast, ast.arg)}
    local |= {n.name for n in nodes if isinstance(n, Name) and isinstance(n.ast.ctx, ast.Store)}
    free = [n for n in nodes if isinstance(n, Name) and n.name not in local]
    fields = [n for n in nodes if isinstance(n, Attribute)]
    return [node for node in (*free, *fields) if SYMBOLIC in node.value]
