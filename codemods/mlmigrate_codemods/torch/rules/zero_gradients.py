import ast

from mlmigrate.api import Match, Node, fix, rule

_DEFINITION = """\
def {name}(inputs):
    if not isinstance(inputs, torch.Tensor):
        for tensor in inputs:
            {name}(tensor)
    elif inputs.grad is not None:
        inputs.grad = inputs.grad.detach().zero_()"""


@rule(
    "torch/zero-gradients",
    on="torch.autograd.gradcheck.zero_gradients",
    changed="1.9",
    errors=["ImportError: cannot import name 'zero_gradients' from 'torch.autograd.gradcheck'"],
)
def zero_gradients(name: Node) -> Match | None:
    """Replace `gradcheck.zero_gradients` with a small function in your file.

    Like the original, it passes over tensors that have no gradient yet, and takes lists.
    """
    if isinstance(name.ast, ast.alias):
        return None
    edit = name.replace("{helper}", helper=name.helper("zero_grads", _DEFINITION))
    return fix(name, "`zero_gradients` is gone.", edit, safe=True)
