"""Add lines to the pip section of a conda environment's file."""

from collections.abc import Mapping

from mlmigrate.source.text import Lines, Replacement, replace_all
from mlmigrate.versions.declared.conda_files import in_conda_file, layout_of


def with_pip_lines(text: str, lines: Mapping[str, str]) -> str:
    """Add the line of each package that the section lacks. It is begun if there is none."""
    layout, listed = layout_of(text), list(filter(None, in_conda_file(text)))
    present = {found.name for found in listed if found.style != "conda"}
    missing = [line for name, line in lines.items() if name not in present]
    if layout is None or not missing:
        return text
    added = [layout.pip_item + line for line in missing]
    if layout.pip_at is None:
        has_pip = any(found.name == "pip" for found in listed)
        added[:0] = [layout.item + entry for entry in (["pip:"] if has_pip else ["pip", "pip:"])]
    end = Lines(text).end_of_line(layout.pip_at or layout.last_line)
    newline = Lines(text).newline_at(end)
    return replace_all(text, [Replacement(end, end, "".join(newline + line for line in added))])
