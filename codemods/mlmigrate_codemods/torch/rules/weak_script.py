import ast

from mlmigrate.api import Match, Node, fix, rule

_DECORATORS = ("weak_module", "weak_script", "weak_script_method")


@rule(
    "torch/weak-script",
    on=[f"torch._jit_internal.{name}" for name in _DECORATORS],
    changed="1.2",
    errors=["ImportError: cannot import name 'weak_module' from 'torch._jit_internal'"],
)
def weak_script(name: Node) -> Match | None:
    """Remove `@weak_module` and its kin, which code copied from torch 1.0 and 1.1 has.

    -@torch._jit_internal.weak_module
     class Net(nn.Module):
         pass
    """
    if isinstance(name.ast, ast.alias) or name not in name.parent.children("decorator_list"):
        return None
    return fix(name, "This decorator is gone, and is no longer needed.", name.delete(), safe=True)
