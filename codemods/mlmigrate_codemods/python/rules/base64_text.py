import ast

from mlmigrate.api import Call, Match, Node, Operation, fix, is_string, rule, words
from mlmigrate_codemods.python.common.era import is_python2
from mlmigrate_codemods.python.common.files import is_text
from mlmigrate_codemods.python.common.nodes import callee, receiving_call
from mlmigrate_codemods.python.common.strings import derived, is_decoded, roots, text_use

_ENCODERS = words("base64.{b64encode encodestring standard_b64encode urlsafe_b64encode}")
_WRITERS = words(".format .writerow .writerows json.dump json.dumps")


@rule("python/base64-text", on=[f"{name}()" for name in _ENCODERS], changed="3.0", silent=True)
def base64_text(call: Call) -> Match | None:
    """Decode base 64 that goes into a table, JSON or a string, which would now hold `b'...'`."""
    data = call.arg(0)
    if data is None or not is_python2(call):
        return None
    if (sources := roots(data)) and all(map(is_text, sources)):
        return None  # `python/hash-text` decodes it, as it encodes the text
    pieces = derived(call)
    if any(map(is_decoded, pieces)):
        return None
    use = text_use(pieces) or next(filter(_is_written, pieces), None)
    if use is None:
        return None
    edit = call.replace("{data}.decode()", data=call)
    evidence = f"it is used as text at {use.where}"
    return fix(call, "Base 64 was text, and is bytes now.", edit, safe=False, evidence=evidence)


def _is_written(piece: Node) -> bool:
    """Tell whether it becomes text, by itself or as an item of a row."""
    is_item = isinstance(piece.parent.ast, ast.Dict | ast.List | ast.Tuple)
    wholes = [piece.parent, *piece.parent.uses()] if is_item else [piece]
    return any(callee(receiving_call(w)) in _WRITERS or _is_formatted(w) for w in wholes)


def _is_formatted(node: Node) -> bool:
    user = node.parent
    return isinstance(user, Operation) and user.operator == "%" and is_string(user.left)
