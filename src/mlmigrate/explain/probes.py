"""Migrate a line that would raise the error, to learn which rule knows the name in it."""

import keyword
import re
from collections.abc import Iterator

from mlmigrate.explain.messages import could_name
from mlmigrate.packs.installed import find_rule, installed_packs
from mlmigrate.packs.rules import Rule
from mlmigrate.pipeline.planner import plan_for
from mlmigrate.plans.findings import Finding
from mlmigrate.project.reading import Resources
from mlmigrate.project.requests import Request, parse_ranges
from mlmigrate.source.discovery import select_text
from mlmigrate.tracebacks.failures import Failure, Form, Missing

_GENERATED = re.compile(r"\.(?:_\w+|api|v\d)(?=\.|$)")


def probe(failure: Failure) -> dict[Rule, Finding]:
    source, missing = failure.frames[-1].source if failure.frames else "", failure.missing
    if failure.kind == "SyntaxError":
        text = _statement(source)
        if source.startswith("except"):
            text = f"try: pass\n{text}"
        return {r: f for r, f in _findings(text).items() if r.symptoms and not r.on}
    if missing is None:
        return {}
    text = "\n".join([*_lines(missing, source), *_removed_from_library(failure, missing.name)])
    # What a misspelt name would get as well says nothing about this one.
    anyway = _findings(re.sub(rf"\b{re.escape(missing.name)}\b", "misspelt", text))
    found = _findings(text).items()
    return {r: f for r, f in found if r not in anyway and could_name(r, missing, f)}


def _findings(text: str) -> dict[Rule, Finding]:
    if not text:
        return {}
    oldest = parse_ranges({name: pack.releases[0] for name, pack in installed_packs().items()})
    plan = plan_for(select_text(text.encode(errors="replace"), None), Request(oldest), Resources())
    return {rule: f for f in reversed(plan.findings) if (rule := find_rule(f.rule))}


def _removed_from_library(failure: Failure, name: str) -> Iterator[str]:
    """A library may say that it has removed a name, but not from which of its modules."""
    said = re.search(r"` (?:was|has been) removed \w+ (?:the )?([\w-]+)", failure.headline)
    for pack in installed_packs().values() if said else ():
        if said and pack.removed and said[1].lower() in (pack.name, *pack.history.packages):
            paths = [path for path in pack.removed.names if path.endswith(f".{name}")]
            if paths:
                path = min(paths, key=len)
                yield f"import {path.rpartition('.')[0]}\n{path}(x)"


def _statement(source: str) -> str:
    return f"{source} pass" if source.endswith(":") else source


def _lines(missing: Missing, source: str) -> Iterator[str]:
    form, name, owner = missing
    if any(map(keyword.iskeyword, f"{owner}.{name}".split("."))):
        return
    imported = re.match(r"(?:from|import) ([\w.]+)", source)
    if form is Form.MODULE:
        # Python 2 names only the last part, and Python 3 stops at the first that it lacks.
        is_whole = imported and name in imported[1] and not re.search(r"[(\\]", source)
        yield source if is_whole else f"import {name}"
        if is_whole and source.startswith("from"):
            yield from re.findall(r"\w+", source.partition(" import ")[2])
        else:
            yield f"{name}.x"
    elif form is Form.MEMBER and (owner := owner or (imported[1] if imported else "")):
        # A library may report the private home of a public module.
        for module in dict.fromkeys([owner, _GENERATED.sub("", owner)]):
            yield f"import {module}\n{module}.{name}(x)"
    elif form is Form.VARIABLE:
        yield _statement(source) if name in source else f"{name}(x)"
    elif form is Form.KEYWORD:
        rules = (rule for pack in installed_packs().values() for rule in pack.rules)
        triggers = {t for rule in rules for t in rule.on if isinstance(t, str)}
        for call in sorted(t for t in triggers if t.endswith(f".{owner}()") and t[0] != "."):
            yield f"import {call.partition('.')[0]}\n{call[:-1]}x, {name}=y)"
