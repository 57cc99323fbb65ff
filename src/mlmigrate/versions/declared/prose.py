"""Versions that a README names in a sentence, as in "tested with PyTorch 0.4.1"."""

import re
from collections.abc import Collection, Iterator

from packaging.specifiers import SpecifierSet

_NUMBER = r"v?(\d+\.\d+)(?:\.[\dx]+)*"
_LINKING = r"(?:\]\([^)]*\)|[\s*`_(\[:=-]|versions?\b|is\b){0,12}"
_AT_LEAST = r"(?P<before>>=?|≥|&gt;=?)?[\s*`]*"
_ONWARD = r"(?P<after>\+|[\s*`)]*(?:or|and) (?:later|newer|higher|above|up|greater))?"
_ALTERNATIVE = rf"(?:\s*(?:/|,|or|and|to|-|&)\s*{_NUMBER})?"


def mentions(text: str, titles: Collection[str]) -> Iterator[tuple[int, str, SpecifierSet]]:
    """Each with its offset, its words, and the versions that it allows."""
    names = "|".join(map(re.escape, titles))
    pattern = rf"(?i)(?<![\w/.-])(?:{names}){_LINKING}{_AT_LEAST}{_NUMBER}{_ALTERNATIVE}{_ONWARD}"
    for found in re.finditer(pattern, text):
        words = " ".join(re.sub(r"\]\([^)]*\)|[*`\[(]", "", found[0]).split())
        for number in filter(None, (found[2], found[3])):
            is_open = found["before"] or found["after"]
            yield found.start(), words, SpecifierSet(f">={number}" if is_open else f"=={number}.*")
