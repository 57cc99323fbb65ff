from mlmigrate.api import (
    Call,
    Edit,
    Match,
    Node,
    Operation,
    Unknown,
    cannot_tell,
    fix,
    report,
    rule,
)
from mlmigrate_codemods.python.common.era import is_python2, is_surely_python2, moot_on_python3
from mlmigrate_codemods.python.common.files import HASHES, is_bytes, is_text
from mlmigrate_codemods.python.common.nodes import callee
from mlmigrate_codemods.python.common.strings import derived, is_decoded, roots

_MESSAGE = "This takes only bytes now."
_TAKE_BYTES = (
    "base64.b64encode",
    "base64.encodebytes",
    "base64.encodestring",
    "base64.standard_b64encode",
    "base64.urlsafe_b64encode",
    "zlib.crc32",
    "zlib.adler32",
    "binascii.crc32",
)


@rule(
    "python/hash-text",
    on=[
        ".update()",
        *(f"{name}()" for name in (*_TAKE_BYTES, *(f"hashlib.{h}" for h in sorted(HASHES)))),
    ],
    changed="3.0",
    errors=[
        "TypeError: Strings must be encoded before hashing",
        "TypeError: Unicode-objects must be encoded before hashing",
    ],
    symptoms=["TypeError: a bytes-like object is required, not 'str'"],
)
@moot_on_python3
def hash_text(call: Call) -> Match | None:
    """Encode the text that is given to a hash, a checksum or `b64encode`.

     import hashlib
    -digest = hashlib.md5('run').hexdigest()
    +digest = hashlib.md5(b'run').hexdigest()
    """
    data, digest = call.arg(0), call.receiver
    if data is None or (digest and Unknown("hashlib") not in digest.value):
        return None
    sources = roots(data)
    if sources and all(map(is_text, sources)):
        was_signed = callee(call).endswith("32") and is_python2(call) and not _is_masked(call)
        doubt = "the checksum was signed, and is never negative now" if was_signed else ""
        edits = _encoded(data), *_decoded(call)
        return fix(call, _MESSAGE, *edits, safe=not was_signed, evidence=doubt)
    if is_python2(call) and callee(data) != ".digest" and not any(map(is_bytes, sources)):
        advice = report(call, f"{_MESSAGE} Add `.encode()` if it is given a `str`.")
        return advice if is_surely_python2(call) else cannot_tell(data)
    return None


def _is_masked(checksum: Node) -> bool:
    return isinstance(checksum.parent, Operation) and checksum.parent.operator == "&"


def _encoded(text: Node) -> Edit:
    if isinstance(text.literal, str) and text.literal.isascii():
        return text.replace("{raw}", raw=repr(text.literal.encode()))
    return text.replace("{text}.encode()", text=text)


def _decoded(call: Call) -> list[Edit]:
    """Base 64 of text was text."""
    is_wanted = callee(call).startswith("base64.") and not any(map(is_decoded, derived(call)))
    return [call.replace("{data}.decode()", data=call)] if is_wanted else []
