import ast

from mlmigrate.api import Attribute, Match, Node, fix, rule

_HELPER = '''\
def {name}(text):
    """Return 1 for a word that means yes, and 0 for one that means no."""
    if text.lower() in ('y', 'yes', 't', 'true', 'on', '1'):
        return 1
    if text.lower() in ('n', 'no', 'f', 'false', 'off', '0'):
        return 0
    raise ValueError('invalid truth value ' + repr(text))'''


@rule(
    "python/strtobool",
    on="distutils.util.strtobool",
    changed="3.12",
    errors=["ModuleNotFoundError: No module named 'distutils'"],
)
def strtobool(node: Node) -> Match | None:
    """Replace `distutils.util.strtobool` by a small helper."""
    if isinstance(node.ast, ast.alias):
        edit = node.define(_HELPER)
    elif isinstance(node, Attribute):
        edit = node.replace("{f}", f=node.helper("strtobool", _HELPER))
    else:
        return None
    return fix(node, "`distutils` is gone.", edit, safe=True)
