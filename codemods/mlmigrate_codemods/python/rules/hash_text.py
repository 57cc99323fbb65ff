from mlmigrate.api import Call, Match, Unknown, fix, report, rule
from mlmigrate_codemods.python.common.era import is_python2
from mlmigrate_codemods.python.common.files import HASHES, is_bytes, is_text
from mlmigrate_codemods.python.common.strings import roots

_TAKE_BYTES = (
    "base64.b64encode",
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
    errors=["TypeError: Strings must be encoded before hashing"],
)
def hash_text(call: Call) -> Match | None:
    """Encode the text that is given to a hash, a checksum or `b64encode`.

     import hashlib
    -digest = hashlib.md5('run').hexdigest()
    +digest = hashlib.md5(b'run').hexdigest()
    """
    data, digest = call.arg(0), call.receiver
    if data is None or (digest and Unknown("hashlib") not in digest.value):
        return None
    if isinstance(data.literal, str) and data.literal.isascii():
        edit = data.replace("{raw}", raw=repr(data.literal.encode()))
        return fix(call, "This takes only bytes now.", edit, safe=True)
    sources = roots(data)
    if sources and all(map(is_text, sources)):
        edit = data.replace("{text}.encode()", text=data)
        return fix(call, "This takes only bytes now.", edit, safe=True)
    if is_python2(call) and not any(map(is_bytes, sources)):
        return report(call, "This takes only bytes now. Add `.encode()` if it is given a `str`.")
    return None
