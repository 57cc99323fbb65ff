"""A conda environment's file."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from mlmigrate.source.text import Span
from mlmigrate.versions.declared.requirements import (
    Requirement,
    conda_requirement,
    pip_requirement,
)

if TYPE_CHECKING:
    from yaml import Node


class Layout(NamedTuple):
    """Where lines can be added to the list of dependencies."""

    item: str
    """An entry's line starts with this indentation and dash."""
    last_line: int
    """It is a place in the list's last line."""
    pip_item: str
    pip_at: int | None
    """It is the place of `pip:`, if there is such a section."""


def in_conda_file(text: str) -> Iterator[Requirement | None]:
    for item in _items(_dependencies(text)):
        if _is(item, "scalar"):
            yield conda_requirement(text, _inside(item))
        for line in _items(_value(item, "pip")):
            if _is(line, "scalar"):
                yield pip_requirement(text, _inside(line))


def layout_of(text: str) -> Layout | None:
    """It is None unless the lists have one entry to a line, and none comes from an alias."""
    listed = _dependencies(text)
    if listed is None or not _is_block_list(listed) or "&" in text[: listed.start_mark.index + 1]:
        return None
    item = " " * listed.start_mark.column + "- "
    last = listed.value[-1]
    for entry in listed.value:
        if (section := _value(entry, "pip")) is None:
            continue
        is_empty = _is(section, "scalar") and not section.value
        if getattr(entry, "flow_style", False) or not (is_empty or _is_block_list(section)):
            return None
        indent = len(item) if is_empty else section.start_mark.column
        return Layout(item, last.start_mark.index, " " * indent + "- ", entry.start_mark.index)
    return Layout(item, last.end_mark.index, f"  {item}", None) if _is(last, "scalar") else None


def _dependencies(text: str) -> "Node | None":
    if "dependencies" not in text:
        return None
    import yaml  # few projects need it, and it is slow to import

    try:
        return _value(yaml.compose(text, yaml.SafeLoader), "dependencies")
    except (yaml.YAMLError, RecursionError):
        return None


def _is(node: "Node", kind: str) -> bool:
    return getattr(node, "id", "") == kind


def _is_block_list(node: "Node") -> bool:
    return _is(node, "sequence") and not getattr(node, "flow_style", False)


def _value(mapping: "Node | None", key: str) -> "Node | None":
    pairs = mapping.value if mapping and _is(mapping, "mapping") else ()
    return next((value for name, value in pairs if name.value == key), None)


def _items(node: "Node | None") -> "list[Node]":
    return list(node.value) if node and _is(node, "sequence") else []


def _inside(scalar: "Node") -> Span:
    quote = 1 if getattr(scalar, "style", None) in ("'", '"') else 0
    return Span(scalar.start_mark.index + quote, scalar.end_mark.index - quote)
