"""Choose among the rules by the patterns of `--select`, `--ignore` and ignore comments."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from mlmigrate.errors import UsageError, suggestion
from mlmigrate.frozen import frozen
from mlmigrate.packs.installed import all_rules, rules_by_likelihood


@frozen
class RuleChoice:
    """It answers `id in choice` from the patterns alone, so no pack has to be loaded."""

    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    def __contains__(self, id: object) -> bool:
        is_selected = not self.select or any(names_rule(p, str(id)) for p in self.select)
        return is_selected and not self.ignores(str(id))

    def ignores(self, id: str) -> bool:
        return any(names_rule(pattern, id) for pattern in self.ignore)


def names_rule(pattern: str, id: str) -> bool:
    """A pattern is an id, either half of one, or a glob."""
    return any(fnmatchcase(name, pattern.rstrip("/")) for name in (id, *id.split("/")))


def mistake_in(pattern: str) -> str | None:
    """The complaint about a pattern that names no rule."""
    if any(names_rule(pattern, rule.id) for rule in rules_by_likelihood(pattern)):
        return None
    return f"no rule is called {pattern}{suggestion(pattern, [rule.id for rule in all_rules()])}"


def check_patterns(patterns: Iterable[str]) -> None:
    for pattern in patterns:
        if mistake := mistake_in(pattern):
            raise UsageError(mistake)
