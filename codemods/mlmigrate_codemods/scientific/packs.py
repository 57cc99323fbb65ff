"""A pack from a folder that holds `rules/` and the generated `removed.tsv` and `releases.tsv`."""

import ast
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from mlmigrate.api import (
    Attribute,
    History,
    Match,
    Model,
    Node,
    Pack,
    Removals,
    Rule,
    rule,
    rules_in,
)

_MANUAL = """Report what {title} has lost and no other rule replaces, at its import and at each use.

The names come from a comparison of real releases. An import that nothing uses is removed.
"""


def library_pack(
    name: str,
    *,
    title: str,
    releases: Sequence[str],
    modules: Sequence[str],
    advice: Mapping[str, str],
    introduced: Mapping[str, str] | None = None,
    older: Mapping[str, tuple[str, str]] | None = None,
    model: type[Model] = Model,
    class_of: Callable[[Node], str | None] | None = None,
    packages: Mapping[str, str | None] | None = None,
    idioms: Mapping[str, str] | None = None,
) -> Pack:
    """`modules` starts with the import name. `class_of` tells whose lost members to look up."""
    folder = Path(__file__).parents[1] / name
    removals = Removals(name, folder / "removed.tsv", advice, older)
    last_resort = _removed_rule(name, title, modules[0], removals, class_of)
    return Pack(
        name=name,
        releases=releases,
        rules=[*rules_in(f"mlmigrate_codemods.{name}.rules"), last_resort],
        model=lambda versions: model(),
        introduced=introduced or {},
        modules=modules,
        removed=removals,
        history=History(packages or {name: None}, folder / "releases.tsv", idioms=idioms or {}),
    )


def _removed_rule(
    name: str,
    title: str,
    module: str,
    removals: Removals,
    class_of: Callable[[Node], str | None] | None,
) -> Rule:
    def removed(node: Node) -> Match | None:
        if class_of is None or not isinstance(node, Attribute) or node.qualname:
            is_own = (node.import_path or node.qualname or "").partition(".")[0] == module
            return removals.match(node) if is_own else None
        cls = class_of(node.receiver) if node.name in removals.last_words else None
        return removals.match_member(node, cls) if cls else None

    removed.__doc__ = _MANUAL.format(title=title)
    return rule(
        f"{name}/removed",
        # Not `removals.triggers`, which would read the table whenever migrate starts.
        on=[ast.alias, f"{module}.*", *([ast.Attribute] if class_of else [])],
        last_resort=True,
        symptoms=[
            f"AttributeError: module '{module}' has no attribute ...",
            f"ModuleNotFoundError: No module named '{module}...'",
        ],
    )(removed)
