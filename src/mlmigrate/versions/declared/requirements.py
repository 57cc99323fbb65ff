"""One requirement, as pip, conda, Poetry or a wheel's address spells it."""

import re
from dataclasses import dataclass
from typing import Literal

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from mlmigrate.source.text import Span

_LONGEST_VERSION = 40

Style = Literal["pip", "conda", "url", "table"]

_CLAUSE = r"(?:[=!<>~]=?=?|\^)[ \t]*v?\d[\w.*+!]*"
_REQUIREMENT = re.compile(
    rf"(?P<name>[A-Za-z][\w.-]*)(?:\[[\w, -]*\])?(?P<gap>[ \t]*\(?)"
    rf"(?P<spec>{_CLAUSE}(?:[ \t]*,[ \t]*{_CLAUSE})*)?(?P<build>=[\w.*]+)?"
)
_WHEEL = re.compile(r"(?:\S+ *@ *)?https?://\S*/(?P<name>\w+)-(?P<number>\d[\d.]*\d)\S*\.whl\S*")


@dataclass(frozen=True)
class Requirement:
    name: str
    """In lower case, with hyphens."""
    versions: SpecifierSet
    style: Style
    whole: Span
    name_at: Span
    spec_at: Span
    """Empty where no version is given."""


def requirement_at(text: str, start: int, end: int) -> Requirement | None:
    """The one that starts here and ends by `end`."""
    if wheel := _WHEEL.match(text, start, end):
        whole = Span(*wheel.span())
        return _made(wheel["name"], f"=={wheel['number']}", "url", whole, whole, whole)
    found = _REQUIREMENT.match(text, start, end)
    if found is None or text[found.end() : min(found.end() + 1, end)] in tuple(":/+@"):
        return None
    spec = found["spec"] or ""
    stop = found.end() if spec else found.start("gap")
    spec_at = Span(found.start("spec") if spec else stop, stop)
    style: Style = "conda" if re.match(r"=[^=]", spec) else "pip"
    return _made(found["name"], spec, style, Span(start, stop), Span(*found.span("name")), spec_at)


def table_entry(text: str, name_at: Span, spec_at: Span) -> Requirement | None:
    """`torch = "^1.4"`, or a field of a lock file."""
    spec = text[spec_at.start : spec_at.end].strip()
    spec = "" if spec == "*" else "==" * spec[:1].isdigit() + spec
    whole = Span(name_at.start, spec_at.end)
    return _made(text[name_at.start : name_at.end], spec, "table", whole, name_at, spec_at)


def _made(name: str, spec: str, style: Style, *spans: Span) -> Requirement | None:
    try:
        versions = SpecifierSet(",".join(map(_as_pip, filter(None, spec.split(",")))))
    except InvalidSpecifier:
        return None
    return Requirement(canonicalize_name(name), versions, style, *spans)


def _as_pip(clause: str) -> str:
    found = re.fullmatch(r"\s*(\D*?)\s*v?(\d+(?:\.\d+)*)(\.[*x])?.*", clause)
    if found is None or len(found[2]) > _LONGEST_VERSION:
        raise InvalidSpecifier(clause)
    operator, number, wildcard = found.groups()
    parts = number.split(".")
    if operator == "^":
        fixed = parts[: 1 + (parts[0] == "0")]
        return f">={number},=={'.'.join(fixed)}.*"
    if operator == "~":
        return f">={number},=={'.'.join(parts[:2])}.*"
    is_prefix = operator == "=" or (wildcard and operator in ("==", "!="))
    return f"{'==' if operator in ('=', '===') else operator}{number}{'.*' * bool(is_prefix)}"
