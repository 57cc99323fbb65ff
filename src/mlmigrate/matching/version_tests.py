"""Find tests for one release of a library, whose outcome the migration turns around."""

import ast
from collections.abc import Iterator, Sequence

from mlmigrate.matching.version_checks import VersionChecks
from mlmigrate.nodes.node import Node
from mlmigrate.nodes.project import File
from mlmigrate.packs.rules import Match, Pack, report
from mlmigrate.ranges import Range

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def flipped_tests(tests: Sequence[Node], pack: Pack, versions: Range) -> Iterator[Match]:
    if pack.is_language:
        return
    before = VersionChecks(pack, Range(versions.source, versions.source))
    after = VersionChecks(pack, versions)
    for test in tests:
        if before.verdict_on(test) is True and after.verdict_on(test) is False:
            yield report(
                test,
                f"This test held on {pack.name} {versions.source} and fails on {versions.target}. "
                "Check that what runs instead is right for the newer release.",
            )


def tests_for_sameness(file: File) -> list[Node]:
    """A test with `<` or `>` is left alone, since it was written with later releases in mind."""
    tests = []
    for statement in file.syntax.parents if "__version__" in file.syntax.text else ():
        if isinstance(statement, ast.If | ast.IfExp | ast.Assert):
            parts = list(ast.walk(statement.test))
            is_about_version = "version" in ast.unparse(statement.test).lower()
            if is_about_version and not any(isinstance(part, _ORDERINGS) for part in parts):
                tests.append(file.node(statement.test))
    return tests
