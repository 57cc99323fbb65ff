from mlmigrate.api import Call, Edit, Match, Node, cannot_tell, fix, report, rule
from mlmigrate_codemods.python.common.codecs import report_binary_codec, text_codec
from mlmigrate_codemods.python.common.era import is_python2, is_surely_python2, moot_on_python3
from mlmigrate_codemods.python.common.files import is_bytes, is_text, opening
from mlmigrate_codemods.python.common.nodes import callee
from mlmigrate_codemods.python.common.strings import roots

_MESSAGE = "This is text already, and `str` has no `decode`."


@rule(
    "python/decode",
    on=[".decode()", "builtins.unicode()"],
    changed="3.0",
    errors=["AttributeError: 'str' object has no attribute 'decode'"],
)
@moot_on_python3
def decode(call: Call) -> Match | None:
    """Stop decoding what is text already, and give the codec to the `open` that it came from.

    What comes from a binary file or a pipe is still decoded. A string of unknown origin is
    reported.

        -for line in open('words.txt'):
        -    word = line.strip().decode('utf-8')
        +for line in open('words.txt', encoding='utf-8'):
        +    word = line.strip()
    """
    shift = int(call.receiver is None)  # `unicode(s, codec)` has the string first
    data = call.receiver or call.arg(0)
    if data is None or (shift and len(call.args) + len(call.keywords) < 2):
        return None
    codec, sources = text_codec(call, shift), roots(data)
    if not shift and codec is None:
        return report_binary_codec(call)
    if tested := _type_test(call, data):
        if tested.qualname == "builtins.str" and is_python2(call):
            message = "What needs decoding is `bytes` now."
            return fix(tested, message, tested.replace("bytes"), *_renamed(call), safe=False)
    elif codec and sources and all(map(is_text, sources)):
        errors = call.arg(shift + 1, "errors")
        files = list(filter(None, map(opening, sources)))
        edits = [e for file in files for e in file.codec_edits(codec, errors and errors.literal)]
        return fix(call, _MESSAGE, call.replace("{data}", data=data), *edits, safe=False)
    elif callee(data) in ("bytearray", "bytes") and not shift:
        return None
    elif (shift or (call.args and is_python2(call))) and not any(map(is_bytes, sources)):
        advice = report(
            call, "Only `bytes` can be decoded now. Remove this if it is given a `str`."
        )
        is_streamed = isinstance(data, Call) and data.method in ("read", "readline", "recv")
        is_suspect = is_surely_python2(call) and not is_streamed
        return advice if shift or is_suspect else cannot_tell(data)
    return fix(call, "`unicode` is gone.", *_renamed(call), safe=True) if shift else None


def _renamed(call: Call) -> list[Edit]:
    return [] if call.receiver else [call.function.replace("str")]


def _type_test(call: Call, data: Node) -> Node | None:
    """The class that it is tested for on the way here; the whole test if that has to fail."""
    for test, holds in call.conditions:
        for check in test.walk():
            args = (
                check.children("args") if callee(check) in ("isinstance", "type", "hasattr") else []
            )
            if args and args[0].is_spelt_like(data):
                return args[-1] if holds and check == test else test
        if any(part.qualname == "builtins.bytes" for part in test.walk()):
            return test  # it is made of another item, or of the whole
    return None
