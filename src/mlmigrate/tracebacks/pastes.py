"""Undo what terminals, editors and browsers do to a pasted error."""

import codecs
import html
import json
import re
from collections.abc import Iterator
from typing import Any

_LONGEST_LINE = 4000
# The escape character itself is often lost or spelt out.
_COLOUR = re.compile(
    r"(?:\x1b|\^\[|\\x1b|\\u001b|\\033|[\ufffd␛←])\[[\d;?]*[A-Za-z]|\[\d+(?:;\d+){0,5}m"
    r"|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
)
_PLAIN = str.maketrans("\xa0\u2018\u2019\u201c\u201d│", " ''\"\" ", "\ufeff")
_QUOTING = re.compile(r"(?:> ?)+")


def decoded(data: bytes) -> str:
    """PowerShell redirects to UTF-16."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)


def plain_lines(text: str) -> Iterator[str]:
    text = text.replace("call last):\\n", "call last):\\n\0")
    if "&quot;" in text or "&gt;" in text:
        text = html.unescape(text)
    for line in re.split(r"\r\n|[\r\n]", without_colour(text).translate(_PLAIN)):
        # A JSON log holds a whole traceback in one string.
        inner = line.replace('\\"', '"').split("\\n") if "\0" in line else [line]
        yield from (part.replace("\0", "")[:_LONGEST_LINE].rstrip() for part in inner)


def without_prefix(line: str, prefix: str) -> str:
    """A log gives the lines of one traceback the same prefix, but for the digits in it."""
    shape = re.sub(r"\d+", r"\\d+", re.escape(prefix.strip()))
    found = re.match(rf"\s*{shape}", line) or _QUOTING.match(line)
    return line[found.end() if found else 0 :].strip()


def stored_outputs(text: str) -> list[str] | None:
    """Return the errors and warnings that a notebook has kept.

    It is None if the text is no notebook.
    """
    try:
        content = json.loads(text, strict=False) if text.lstrip().startswith("{") else {}
    except (ValueError, RecursionError):
        return None
    if not {"cells", "worksheets"} & content.keys():
        return None
    sheets = [content, *_records(content, "worksheets")]
    cells = [cell for sheet in sheets for cell in _records(sheet, "cells")]
    return [_output_text(output) for cell in cells for output in _records(cell, "outputs")]


def _output_text(output: dict[str, Any]) -> str:
    if "ename" in output:
        lines = output.get("traceback") or [f"{output['ename']}: {output.get('evalue', '')}"]
        return "\n".join(map(str, lines)) if isinstance(lines, list) else str(lines)
    text = output.get("text", "") if output.get("output_type") == "stream" else ""
    return "".join(map(str, text)) if isinstance(text, list) else str(text)


def _records(owner: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = owner.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
