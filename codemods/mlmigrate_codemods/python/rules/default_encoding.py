import ast

from mlmigrate.api import Call, Match, fix, report, rule
from mlmigrate_codemods.python.common.nodes import callee


@rule(
    "python/default-encoding",
    on=["sys.setdefaultencoding()", "builtins.reload()"],
    changed="3.0",
    errors=["AttributeError: module 'sys' has no attribute 'setdefaultencoding'"],
    symptoms=["NameError: name 'reload' is not defined"],
)
def default_encoding(call: Call) -> Match | None:
    """Remove `reload(sys)` and `sys.setdefaultencoding`: text is Unicode now.

     import sys
    -reload(sys)
    -sys.setdefaultencoding('utf8')
     print(sys.argv)
    """
    if callee(call) == "reload" and [arg.qualname for arg in call.args] != ["sys"]:
        return None
    message = "Python 3 has no default encoding to set."
    if not isinstance(call.parent.ast, ast.Expr):
        return report(call, f"{message} Remove this.")
    return fix(call, message, call.statement.delete(), safe=True)
