"""Find the requirements in each kind of file. None is run, and a malformed one says nothing."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from mlmigrate.source.declaration_files import Format, format_of
from mlmigrate.source.text import Span
from mlmigrate.versions.declared.conda_files import in_conda_file
from mlmigrate.versions.declared.pip_files import in_requirements_file, in_setup_cfg
from mlmigrate.versions.declared.requirements import Requirement, requirement_at, table_entry
from mlmigrate.versions.declared.setup_py import in_setup_py
from mlmigrate.versions.declared.toml_files import in_toml

_Found = Iterator[Requirement | None]


class Trust(IntEnum):
    """The most trusted first. Only the first kind is edited, so it is the one that stays true."""

    PIN = 0
    LOCK = 1
    IMAGE = 2
    BUILT = 3
    PROSE = 4


class Kind(NamedTuple):
    trust: Trust
    scan: Callable[[str], _Found]

    def requirements(self, text: str) -> list[Requirement]:
        return sorted(set(filter(None, self.scan(text))), key=lambda found: found.whole)


def _lock(text: str) -> _Found:
    toml = r'(?m)^name = "([\w.-]+)"\s*(?:^(?!name|version|\[).*\n)*^version = "([^"]+)"'
    for entry in (
        *re.finditer(toml, text),
        *re.finditer(r'"([\w.-]+)": \{[^{}]*"version": "==([^"]+)"', text),
    ):
        yield table_entry(text, Span(*entry.span(1)), Span(*entry.span(2)))


def _metadata(text: str) -> _Found:
    """This is the metadata of an unpacked release."""
    for field in re.finditer(r"(?m)^Requires-(Python): *(.*)", text):
        yield table_entry(text, Span(*field.span(1)), Span(*field.span(2)))
    for field in re.finditer(r"(?m)^Requires-Dist: *(?!.*extra ==)(?=\w)", text):
        yield requirement_at(text, field.end(), len(text))


def _install_commands(text: str) -> _Found:
    command = r"(?:pip[\d.]*|conda|mamba)[ \t]+(?:-\w+[ \t]+)*(?:install|create)\b"
    for found in re.finditer(command + r"((?:\\\r?\n|[^\n;&|#`])*)", text):
        words = re.compile(r"""(?<!\s-[cfinr])\s+['"]?(?=[A-Za-z])""")
        for word in words.finditer(text, *found.span(1)):
            listed = requirement_at(text, word.end(), found.end(1))
            if listed and listed.name:
                yield listed


def _dockerfile(text: str) -> _Found:
    yield from _install_commands(text)
    for image in re.finditer(
        r"(?mi)^FROM +(?:pytorch/|tensorflow/)?(\w+):(\d+\.\d+(?:\.\d+)?)", text
    ):
        yield table_entry(text, Span(*image.span(1)), Span(*image.span(2)))


CELL = Kind(Trust.PIN, _install_commands)
LINES = Kind(Trust.PIN, in_requirements_file)
CONDA = Kind(Trust.PIN, in_conda_file)
_KINDS = {
    Format.PIP: LINES,
    Format.SETUP_PY: Kind(Trust.PIN, in_setup_py),
    Format.SETUP_CFG: Kind(Trust.PIN, in_setup_cfg),
    Format.TOML: Kind(Trust.PIN, in_toml),
    Format.CONDA: CONDA,
    Format.LOCK: Kind(Trust.LOCK, _lock),
    Format.DOCKERFILE: Kind(Trust.IMAGE, _dockerfile),
    Format.METADATA: Kind(Trust.BUILT, _metadata),
    Format.README: Kind(Trust.PROSE, _install_commands),
}


def kind_of(file: Path) -> Kind | None:
    found = format_of(file)
    return _KINDS[found] if found else None
