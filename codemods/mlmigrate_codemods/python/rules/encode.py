import ast

from mlmigrate.api import Call, Match, Node, Operation, fix, report, rule
from mlmigrate_codemods.python.common.codecs import report_binary_codec, text_codec
from mlmigrate_codemods.python.common.era import is_python2
from mlmigrate_codemods.python.common.files import Opening, opening
from mlmigrate_codemods.python.common.nodes import callee, is_field, is_string, receiving_call
from mlmigrate_codemods.python.common.strings import derived, is_decoded, roots, text_use


@rule(
    "python/encode",
    on=".encode()",
    changed="3.0",
    errors=[
        "TypeError: can't concat str to bytes",
        "TypeError: write() argument must be str, not bytes",
    ],
)
def encode(call: Call) -> Match | None:
    """Stop encoding text that is then printed, joined with other text or put in a text file.

    The file gets the codec instead.

        -with open('words.txt', 'w') as file:
        -    file.write(u'word'.encode('utf-8'))
        +with open('words.txt', 'w', encoding='utf-8') as file:
        +    file.write(u'word')
    """
    text, codec = call.receiver, text_codec(call)
    if text is None or call.callees or not (call.args or is_string(text)):
        return None
    if codec is None:
        return report_binary_codec(call)
    pieces = _with_formatted(derived(call))
    files = [file for piece in pieces for file in _files_written(piece)]
    if any(map(is_decoded, pieces)) or not all(file.is_text for file in files):
        return None
    use = text_use(pieces) or next((file.call for file in files), None)
    use = use or (next(filter(_is_shown, pieces), None) if is_python2(call) else None)
    if use is None:
        return _report_idiom(call)
    message = "`encode` gives bytes now, which do not mix with text."
    evidence = f"it is used as text at {use.where}"
    if not codec.startswith("utf") and (call.arg(1, "errors") or not files):
        # It may drop, replace or refuse characters, and that has to stay.
        edit = call.replace(f"{{data}}.decode({codec!r})", data=call)
        return fix(call, message, edit, safe=False, evidence=evidence)
    edits = [edit for file in files for edit in file.codec_edits(codec)]
    return fix(
        call, message, call.replace("{text}", text=text), *edits, safe=False, evidence=evidence
    )


def _report_idiom(call: Call) -> Match | None:
    """`if isinstance(s, unicode): s = s.encode()` made a `str` of either kind of string."""
    tests = (test for test, holds in call.conditions if holds and callee(test) == "isinstance")
    if not any(test.children("args")[-1].qualname == "builtins.unicode" for test in tests):
        return None
    return report(call, "This makes bytes of every string now. Remove it if text is wanted.")


def _formatting(piece: Node) -> Node | None:
    """The `%`, `format` or `join` that puts it in a string."""
    outer = piece.parent
    outer = outer.parent if isinstance(outer.ast, ast.Tuple | ast.List) else outer
    if isinstance(outer.ast, ast.ListComp | ast.GeneratorExp) and is_field(piece, "elt"):
        outer = outer.parent
    if isinstance(outer, Operation) and outer.operator == "%" and is_string(outer.left):
        return outer
    is_method = isinstance(outer, Call) and outer.method in ("format", "join")
    return outer if is_method and is_string(outer.child("func").child("value")) else None


def _with_formatted(pieces: list[Node]) -> list[Node]:
    wholes = filter(None, map(_formatting, pieces))
    return pieces + [piece for whole in wholes for piece in derived(whole)]


def _is_shown(piece: Node) -> bool:
    call = receiving_call(piece)
    return bool(_formatting(piece)) or callee(call) in ("print", "str", "sys.stdout.write")


def _files_written(piece: Node) -> list[Opening]:
    call = receiving_call(piece)
    if call is None:
        return []
    handle = call.receiver if call.method == "write" else call.arg(None, "file")
    return list(filter(None, map(opening, roots(handle)))) if handle else []
