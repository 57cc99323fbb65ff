import ast

from mlmigrate.api import Match, Node, report, rule


@rule("timm/version-assertion", on=ast.Assert)
def version_assertion(statement: Node) -> Match | None:
    """Report an assertion of one exact version of timm, which stops the migrated program."""
    test = statement.child("test")
    match test.ast:
        case ast.Compare(_, [ast.Eq()], [ast.Constant(str(version))]):
            target = statement.project.ranges["timm"].target
            is_outdated = version.split(".")[:2] != [str(target.major), str(target.minor)]
            if is_outdated and test.child("left").qualname == "timm.__version__":
                return report(
                    statement, f"This assertion fails on timm {target}. Remove or update it."
                )
    return None
