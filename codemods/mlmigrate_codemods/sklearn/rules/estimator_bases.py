import ast

from mlmigrate.api import Edit, Match, Node, fix, report, rule
from mlmigrate_codemods.sklearn.common.estimators import BASE, MIXINS, is_home_made


@rule(
    "sklearn/estimator-bases",
    on=ast.ClassDef,
    changed="1.6",
    errors=["AttributeError: ... object has no attribute '__sklearn_tags__'"],
    symptoms=["ValueError: ... should either be a classifier to be used with response_method="],
)
def estimator_bases(cls: Node) -> Match | None:
    """Make `BaseEstimator` the last base of an estimator, since its tags are inherited now.

    A class without it has no tags, and fails in a search or a pipeline. One that has it before
    `ClassifierMixin` is no longer taken for a classifier, so its folds are not stratified.

         from sklearn.base import BaseEstimator, ClassifierMixin
        -class Majority(BaseEstimator, ClassifierMixin):
        +class Majority(ClassifierMixin, BaseEstimator):
             pass
    """
    if not cls.imports("sklearn") or not is_home_made(cls) or cls.members("__sklearn_tags__"):
        return None
    bases = cls.children("bases")
    if BASE not in cls.library_bases:
        if not _starts_an_estimator(cls):
            return None
        message = "An estimator needs the tags that it inherits from `BaseEstimator` now."
        if _does_without_sklearn(cls):
            return report(cls, message, "this file can be imported without scikit-learn")
        return fix(cls, message, _append_base(cls), safe=False)
    mixin = next((base for base in reversed(bases) if base.qualname in MIXINS.values()), None)
    if mixin is None or not cls.project.ranges["sklearn"].starts_before("1.6"):
        return None
    message = f"`{mixin.text}` counts only if it stands before `BaseEstimator` now."
    names = [base.qualname for base in bases]
    if BASE in names:
        passed = bases[names.index(BASE) : bases.index(mixin) + 1]
        return fix(cls, message, *_rotate(passed), safe=len(passed) == 2) if passed else None
    earlier = [name for base in bases[: bases.index(mixin)] for name in base.library_bases]
    if BASE not in earlier or not set(names).isdisjoint(earlier):
        return None
    return fix(cls, message, _append_base(cls), safe=False)


def _starts_an_estimator(cls: Node) -> bool:
    """Tell whether it names a mixin, or is the first of its line to follow the protocol by hand."""
    bases = cls.children("bases")
    if any((base.qualname or "").startswith("sklearn.base.") for base in bases):
        return bool(cls.members("fit"))
    return _follows_protocol(cls) and not any(map(_follows_protocol, bases))


def _does_without_sklearn(cls: Node) -> bool:
    """Tell whether its file only tries to import it, and defines the class either way."""
    if not isinstance(cls.parent.ast, ast.Module):
        return False
    aliases = (node for node in cls.parent.walk() if isinstance(node.ast, ast.alias))
    blocks = [
        a.statement.parent.ast for a in aliases if (a.import_path or "").startswith("sklearn")
    ]
    return bool(blocks) and all(map(_survives_failed_import, blocks))


def _survives_failed_import(block: ast.AST) -> bool:
    if not isinstance(block, ast.Try):
        return False
    handled = (node for handler in block.handlers for node in ast.walk(handler))
    return not any(isinstance(n, ast.Import | ast.ImportFrom | ast.Raise) for n in handled)


def _follows_protocol(cls: Node) -> bool:
    return all(cls.members(name) for name in ("fit", "get_params", "set_params"))


def _append_base(cls: Node) -> Edit:
    bases = cls.children("bases")
    if not bases:
        return cls.add_class_keyword(None, BASE)
    renaming = bases[-1].rename(BASE)  # it imports the name as the last base is imported
    if bases[-1].qualname == "builtins.object":
        return renaming
    return cls.add_class_keyword(None, "{base}", base=renaming.code)


def _rotate(bases: list[Node]) -> list[Edit]:
    """The first goes to the end."""
    moved = [ast.unparse(base.ast) for base in (*bases[1:], bases[0])]
    return [old.replace("{base}", base=new) for old, new in zip(bases, moved, strict=True)]
