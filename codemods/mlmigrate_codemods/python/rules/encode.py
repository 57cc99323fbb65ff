import ast

from mlmigrate.api import Call, Match, Node, Operation, fix, is_string, report, rule
from mlmigrate_codemods.python.common.codecs import report_binary_codec, text_codec
from mlmigrate_codemods.python.common.era import is_python2, moot_on_python3
from mlmigrate_codemods.python.common.files import Opening, meets_bytes, opening
from mlmigrate_codemods.python.common.nodes import (
    callee,
    containers,
    is_field,
    is_print_target,
    receiving_call,
)
from mlmigrate_codemods.python.common.strings import derived, is_decoded, roots, text_use

_ESCAPING = ("idna", "punycode", "raw-unicode-escape", "unicode-escape")


@rule(
    "python/encode",
    on=".encode()",
    changed="3.0",
    symptoms=[
        "TypeError: can't concat str to bytes",
        "TypeError: write() argument must be str, not bytes",
    ],
)
@moot_on_python3
def encode(call: Call) -> Match | None:
    """Stop encoding text that is then printed, joined with other text or put in a text file.

    If the text goes into a file, the file is opened with that encoding instead.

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
    if use and use.path != call.path and not is_python2(call):
        return None  # a function that takes both bytes and text mixes what its callers pass
    use = use or (next(filter(_is_shown, pieces), None) if is_python2(call) else None)
    if use is None:
        return _report_idiom(call)
    message = "`encode` gives bytes now, which do not mix with text."
    evidence = f"it is used as text at {use.where}"
    if any(map(meets_bytes, pieces)):
        return report(call, f"{message} Encode it only where bytes are needed.", evidence)
    if not codec.startswith("utf") and (call.arg(1, "errors") or not files):
        # It may drop, replace or refuse characters, and that has to stay.
        reading = "latin-1" if codec in _ESCAPING else codec
        edit = call.replace(f"{{data}}.decode({reading!r})", data=call)
        return fix(call, message, edit, safe=False, evidence=evidence)
    edits = [edit for file in files for edit in file.codec_edits(codec)]
    return fix(
        call, message, call.replace("{text}", text=text), *edits, safe=False, evidence=evidence
    )


def _report_idiom(call: Call) -> Match | None:
    """`if isinstance(s, unicode): s = s.encode()` made a `str` of either kind of string."""
    tests = (test for test, holds in call.conditions if holds and callee(test) == "isinstance")
    kinds = {test.children("args")[-1].qualname for test in tests}
    is_renamed = "builtins.str" in kinds and call.project.ranges["python"].is_recorded
    if "builtins.unicode" not in kinds and not is_renamed:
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
    is_printed = callee(receiving_call(piece)) in ("print", "str", "sys.stdout.write")
    return is_printed or bool(_formatting(piece) or _print_targets(piece) or _row_writer(piece))


def _print_targets(piece: Node) -> list[Node]:
    outer = piece.parent
    beside = outer.children("elts")[:1] or ([outer] if isinstance(outer, Call) else [])
    candidates = (n for node in beside for n in node.walk())
    return [n for n in candidates if is_print_target(n) and n.parent in beside]


def _row_writer(piece: Node) -> Node | None:
    calls = map(receiving_call, piece.parent.uses() if containers(piece.parent) else ())
    return next((call.receiver for call in calls if call and call.method == "writerow"), None)


def _files_written(piece: Node) -> list[Opening]:
    call, writer = receiving_call(piece), _row_writer(piece)
    handles = _print_targets(piece)
    handles += [call.receiver] if call and call.receiver and call.method == "write" else []
    handles += [
        arg for maker in (writer.origins() if writer else ()) for arg in maker.children("args")[:1]
    ]
    return [file for handle in handles for file in map(opening, roots(handle)) if file]
