"""One requirement, as pip, conda, Poetry or a wheel's address spells it."""

import re
from dataclasses import replace
from enum import Enum
from typing import Literal
from urllib.parse import unquote

from packaging.specifiers import InvalidSpecifier, Specifier, SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from mlmigrate.frozen import frozen
from mlmigrate.source.text import Span

_LONGEST_VERSION = 40

Style = Literal["pip", "conda", "url", "table"]

# These read what `packaging` does not: conda's lines, commands, bare addresses and old spellings.
_NUMBER = r"v?\d[\w.*+!]*(?:-\w+)?"
_CLAUSE = rf"(?:[=!<>~]=?=?|\^)[ \t]*{_NUMBER}"
_NAME = r"(?P<name>[A-Za-z][\w.-]*)[ \t]*?(?P<extras>\[[\w, -]*\])?"
_PIP = re.compile(
    rf"{_NAME}(?P<gap>[ \t]*\(?)(?P<spec>{_CLAUSE}(?:[ \t]*,[ \t]*{_CLAUSE})*)?(?P<build>=[\w.*]+)?"
)
_CONDA_CLAUSE = rf"(?:[=!<>~]=?)?[ \t]*{_NUMBER}"
_CONDA = re.compile(
    rf"(?:[\w/.-]+::)?(?P<name>\w[\w.-]*)(?P<gap>[ \t]*)"
    rf"(?P<spec>{_CONDA_CLAUSE}(?:[,|]{_CONDA_CLAUSE})*)?(?P<build>[= ][\w.*+]+)?"
)
_ADDRESS = re.compile(
    rf"(?:(?:-e|--editable)[ \t=]+)?(?:{_NAME}[ \t]*@[ \t]*)?"
    r"(?P<address>[a-z][\w+]*://[^\s;'\"]+|git\+\S+)"
)
_WHEEL = re.compile(r".*/(?P<name>\w+)-(?P<number>\d[\d.]*\d)\S*\.whl")
_AFTER_IT = re.compile(r"(?:^|\s)(?:#|--)|\\$")  # pip cuts off a comment, and options
_MARKER = re.compile(r"[ \t)]*;[ \t]*(.*?)(?:[ \t]+(?:#|--).*|[ \t\\]*)$")


class Purpose(Enum):
    RUN = "run"
    OPTIONAL = "optional"
    """An extra, or a tool for development."""
    BUILD = "build"


@frozen
class Requirement:
    name: str
    """It is in lower case, with hyphens. It is empty for an address that does not tell."""
    versions: SpecifierSet
    """They are in plain release numbers, for comparing."""
    style: Style
    whole: Span
    name_at: Span
    spec_at: Span
    """It is empty where no version is given. It includes conda's build string."""
    specifier: str = ""
    """The versions in full, as pip spells them."""
    extras: str = ""
    """It includes its brackets."""
    marker: str = ""
    address: str = ""
    purpose: Purpose = Purpose.RUN
    has_fields: bool = False
    """It is a TOML table, as in `torch = {version = "1.4", optional = true}`."""
    build: str = ""
    """conda's build string, with the sign before it."""
    is_misspelt: bool = False
    """It has a wildcard that only an old pip accepts, as in `>=1.4.*`."""

    @property
    def for_pip(self) -> str:
        """The line of a requirements file."""
        line = f"{self.name}{self.extras}{self.specifier}"
        if self.address:
            line = f"{self.name}{self.extras} @ {self.address}" if self.name else self.address
        if not self.marker:
            return line
        return f"{line} ; {self.marker}" if self.address else f"{line}; {self.marker}"

    @property
    def repository(self) -> str:
        """The last part of its address, which stands in for a name."""
        path = re.split("[#?]", self.address)[0].partition("/archive/")[0].rstrip("/")
        return re.split(r"\.git\b|@", path.rpartition("/")[2])[0]

    @property
    def is_conda_leftover(self) -> bool:
        """`pip freeze` gives a conda package the address of the folder that it was built in."""
        return bool(self.name and re.match(r"file:///.*/work\b", self.address))

    @property
    def is_source(self) -> bool:
        """It is the address of a repository or an archive, and not of a wheel."""
        return bool(self.address) and not self.versions and not self.is_conda_leftover

    def applies_to(self, python: Version) -> bool:
        """Tell whether its marker can hold for that Python, on some operating system."""
        if not self.marker:
            return True
        from packaging import markers  # few projects need it, and it is slow to import

        number = f"{python.major}.{python.minor}"
        given = {"python_version": number, "python_full_version": f"{number}.0", "extra": ""}
        try:
            return any(markers.Marker(self.marker).evaluate(given | system) for system in _SYSTEMS)
        except (
            markers.InvalidMarker,
            markers.UndefinedComparison,
            markers.UndefinedEnvironmentName,
        ):
            return True


_SYSTEMS = [
    {"sys_platform": platform, "platform_system": system, "os_name": os, "platform_machine": cpu}
    for platform, system, os, cpu in (
        ("linux", "Linux", "posix", "x86_64"),
        ("linux", "Linux", "posix", "aarch64"),
        ("darwin", "Darwin", "posix", "x86_64"),
        ("darwin", "Darwin", "posix", "arm64"),
        ("win32", "Windows", "nt", "AMD64"),
    )
]


def requirement_at(text: str, start: int, end: int) -> Requirement | None:
    """The requirement that starts here and ends by `end`, whatever follows it."""
    if address := _ADDRESS.match(text, start, end):
        return _at_address(address)
    found = _PIP.match(text, start, end)
    if found is None or text[found.end() : min(found.end() + 1, end)] in tuple(":/+@"):
        return None
    style: Style = "conda" if re.match(r"=[^=]", found["spec"] or "") else "pip"
    made = _matched(found, style)
    return made and replace(made, extras=found["extras"] or "")


def pip_requirement(text: str, span: Span) -> Requirement | None:
    """The requirement, with its marker, if the span holds nothing else but a comment or options."""
    from packaging import requirements  # it is slow to import, and not all projects have any

    line = _AFTER_IT.split(text[span.start : span.end], maxsplit=1)[0]
    try:
        parsed = requirements.Requirement(line)
    except (requirements.InvalidRequirement, RecursionError):
        return _irregular(text, span)
    if parsed.url:
        return _irregular(text, span)
    is_number = parsed.name.replace(".", "").isdigit()
    return None if is_number else _located(parsed.name, line, span.start)


def _located(name: str, line: str, start: int) -> Requirement | None:
    """`packaging` keeps no positions, but in a line that it accepts the parts have one order."""
    head, _, marker = line.partition(";")
    name_at = head.index(name)
    name_end = name_at + len(name)
    extras_end = head.find("]") + 1 or name_end
    spec = head[extras_end:].strip(" \t(),")
    spec_at = head.index(spec, extras_end)
    spans = [(name_at, spec_at + len(spec)), (name_at, name_end), (spec_at, spec_at + len(spec))]
    made = _made(name, spec, "pip", *(Span(start + a, start + b) for a, b in spans))
    return made and replace(made, extras=head[name_end:extras_end].strip(), marker=marker.strip())


def _irregular(text: str, span: Span) -> Requirement | None:
    """Read an address, or a line from before the standard, such as `torch>=1.4.*`."""
    found = requirement_at(text, *span)
    if found is None:
        return None
    if found.style == "pip" and re.search(r"[<>~][^,]*\*", text[slice(*found.spec_at)]):
        found = replace(found, is_misspelt=True)
    rest = text[found.whole.end : span.end]
    if marker := _MARKER.match(rest):
        return replace(found, marker=marker[1])
    return found if re.fullmatch(r"[\s),\\]*(?:(?:#|--).*)?", rest) else None


def conda_requirement(text: str, span: Span) -> Requirement | None:
    found = _CONDA.match(text, *span)
    return _matched(found, "conda") if found else None


def table_entry(text: str, name_at: Span, spec_at: Span) -> Requirement | None:
    """`torch = "^1.4"`, or a field of a lock file."""
    name, spec = text[name_at.start : name_at.end], text[spec_at.start : spec_at.end].strip()
    whole = Span(name_at.start, spec_at.end)
    return _made(name, "" if spec == "*" else spec, "table", whole, name_at, spec_at)


def _at_address(found: re.Match[str]) -> Requirement | None:
    address, whole = found["address"], Span(*found.span())
    wheel = _WHEEL.match(unquote(address))
    egg = re.search(r"[#&]egg=([A-Za-z][\w.-]*)", address)
    name = wheel["name"] if wheel else found["name"] or (egg[1] if egg else "")
    made = _made(name, f"=={wheel['number']}" if wheel else "", "url", whole, whole, whole)
    return made and replace(made, address=address, extras=found["extras"] or "")


def _matched(found: re.Match[str], style: Style) -> Requirement | None:
    spec = found["spec"] or ""
    stop = found.end() if spec else found.start("gap")
    spec_at = Span(found.start("spec") if spec else stop, stop)
    name_at = Span(*found.span("name"))
    if style == "conda" and found["build"]:
        spec = "==" + spec.lstrip("=") if spec[0] == "=" else spec  # a build is of one release
    elif style == "conda" and spec[:1].isdigit():
        spec = "=" + spec
    made = _made(found["name"], spec, style, Span(name_at.start, stop), name_at, spec_at)
    return made and replace(made, build=found["build"] or "")


def _made(
    name: str, spec: str, style: Style, whole: Span, name_at: Span, spec_at: Span
) -> Requirement | None:
    try:
        clauses = _clauses(spec)
        plain = SpecifierSet(",".join(map(_plain, clauses)))
    except InvalidSpecifier:
        return None
    full = ",".join(map(_full, clauses))
    return Requirement(canonicalize_name(name), plain, style, whole, name_at, spec_at, full)


def _clauses(spec: str) -> list[str]:
    """Commas or spaces part them. Of alternatives, such as `1.16|1.17`, the last one counts."""
    first, *others = re.split(r"\|+", spec)
    last = others[-1].strip() if others else first
    if others and first.startswith("=") and last[:1].isdigit():
        last = "=" + last
    last = re.sub(r"\d+!(?=\d)", "", last)  # an epoch
    clauses = re.findall(r"[=!<>~^]*\s*[^\s,=!<>~^]+", last)
    return [re.sub(r"\s", "", clause) for clause in clauses]


def _full(clause: str) -> str:
    exact = "==" + clause if clause[0].isdigit() else clause
    try:
        return str(Specifier(exact))
    except InvalidSpecifier:
        return _plain(clause)


def _plain(clause: str) -> str:
    found = re.fullmatch(r"([=!<>~^]*)v?(\d+(?:\.\d+)*)(\.?\*|\.x)?.*", clause)
    if found is None or len(found[2]) > _LONGEST_VERSION:
        raise InvalidSpecifier(clause)
    operator, number, wildcard = found[1] or "==", found[2], found[3]
    parts = number.split(".")
    if operator == "^":
        fixed = parts[:2] if parts[0] == "0" else parts[:1]
        return f">={number},=={'.'.join(fixed)}.*"
    if operator == "~":
        return f">={number},=={'.'.join(parts[:2])}.*"
    if operator == "=":
        return f"=={number}.*"
    if wildcard and operator in ("==", "~=", "!="):
        return f"{operator.replace('~', '=')}{number}.*"
    return f"=={number}" if operator == "===" else f"{operator}{number}"
