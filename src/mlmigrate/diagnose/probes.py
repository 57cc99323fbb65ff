"""With no code at hand, a line that would raise the error stands in for it."""

import keyword
import re
from collections.abc import Iterator

from mlmigrate.diagnose.failures import Failure, Missing
from mlmigrate.diagnose.sites import Site
from mlmigrate.planning.packs import all_rules, installed_packs
from mlmigrate.planning.requests import Request, parse_ranges
from mlmigrate.source.discovery import select_text

_GENERATED = re.compile(r"\.(?:_\w+|api|v\d)(?=\.|$)")


def probe(failure: Failure) -> Site | None:
    last = failure.frames[-1].source if failure.frames else ""
    lines = list(_lines(failure.missing, last)) if failure.missing else []
    if failure.kind == "SyntaxError" and last:
        lines = [last + " pass" * last.endswith(":")]
        lines = ["try: pass", *lines] if last.startswith("except") else lines
    if not lines:
        return None
    oldest = parse_ranges({name: pack.releases[0] for name, pack in installed_packs().items()})
    return Site(select_text("\n".join(lines).encode(errors="replace"), None), Request(oldest))


def _lines(missing: Missing, source: str) -> Iterator[str]:
    form, name, owner = missing
    if any(map(keyword.iskeyword, f"{owner}.{name}".split("."))):
        return
    imported = re.match(r"(?:from|import) ([\w.]+)", source)
    if form == "module":
        # Python 2 names only the last part, and Python 3 stops at the first that it lacks.
        is_whole = imported and name in imported[1] and not re.search(r"[(\\]", source)
        yield source if is_whole else f"import {name}"
        yield from (f"{word}.x" for word in [name] if not source.startswith("from") or not is_whole)
        yield from re.findall(r"\w+", source.partition(" import ")[2]) if is_whole else ()
    elif form == "member" and (owner := owner or (imported[1] if imported else "")):
        # A library may report the private home of a public module.
        for module in dict.fromkeys([owner, _GENERATED.sub("", owner)]):
            yield f"import {module}\n{module}.{name}(x)"
    elif form == "variable":
        yield source + " pass" * source.endswith(":") if name in source else f"{name}(x)"
    elif form == "keyword":
        triggers = {t for rule in all_rules() for t in rule.on if isinstance(t, str)}
        for call in sorted(t for t in triggers if t.endswith(f".{owner}()") and t[0] != "."):
            yield f"import {call.partition('.')[0]}\n{call[:-1]}x, {name}=y)"
