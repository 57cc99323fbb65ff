"""The codec that an `encode` or `decode` call names."""

import codecs

from mlmigrate.api import Call, Match, report

_BINARY = ("base64", "bz2", "hex", "rot13", "string-escape", "string_escape", "zlib")


def text_codec(call: Call, position: int | None = 0) -> str | None:
    """The usual name of the character set, if it is one."""
    given = call.arg(position, "encoding")
    name = given.value.constant if given else "utf-8"
    try:
        return codecs.lookup(name).name if isinstance(name, str) and "a".encode(name) else None
    except (LookupError, UnicodeError):
        return None


def report_binary_codec(call: Call) -> Match | None:
    name = call.args[0].literal if call.args else None
    if name not in _BINARY:
        return None
    return report(call, f"`{name}` is no text encoding. Use the `codecs` module on bytes.")
