import ast

from mlmigrate.api import Call, Match, Node, fix, rule
from mlmigrate_codemods.python.common.nodes import callee


@rule(
    "python/dataclass-default",
    on=ast.AnnAssign,
    changed="3.11",
    symptoms=["ValueError: mutable default ... for field ... is not allowed"],
    clue=r"<class '\w+\.",
)
def dataclass_default(field: Node) -> Match | None:
    """Make an unhashable default of a dataclass, such as another dataclass, with a factory.

    Each instance then gets its own, whereas all of them shared one.

         import dataclasses
         @dataclasses.dataclass
         class Optimizer:
             rate: float = 0.1
         @dataclasses.dataclass
         class Config:
        -    optimizer: Optimizer = Optimizer()
        +    optimizer: Optimizer = dataclasses.field(default_factory=Optimizer)
    """
    if (
        not _decorator(field.parent)
        or field.ast.value is None
        or "ClassVar" in field.child("annotation").text
    ):
        return None
    given = field.child("value")
    wrapper = given if isinstance(given, Call) and callee(given) == "dataclasses.field" else None
    default = wrapper.arg(None, "default") if wrapper else given
    if default is None or not any(map(_is_unhashable, default.origins())):
        return None
    if isinstance(default, Call) and not (default.args or default.ast.keywords):
        factory = default.code("{cls}", cls=default.function)
    else:
        factory = default.code("lambda: {default}", default=default)
    if wrapper:
        edits = [wrapper.set_keyword(default, "default_factory"), default.replace("{f}", f=factory)]
    else:
        edits = [default.replace("dataclasses.field(default_factory={f})", f=factory)]
    return fix(default, "A dataclass refuses an unhashable default now.", *edits, safe=False)


def _decorator(cls: Node) -> Node | None:
    return next(
        (d for d in cls.children("decorator_list") if d.qualname == "dataclasses.dataclass"), None
    )


def _is_unhashable(maker: Node) -> bool:
    if callee(maker) in (
        "numpy.array",
        "numpy.zeros",
        "numpy.ones",
        "numpy.eye",
        "argparse.Namespace",
    ):
        return True
    if not isinstance(maker, Call) or maker.members("__hash__"):
        return False
    decorators = list(filter(None, map(_decorator, maker.function.origins())))
    options = {
        k: v.literal for d in decorators if isinstance(d, Call) for k, v in d.keywords.items()
    }
    is_hashed = options.get("frozen") or options.get("unsafe_hash") or options.get("eq") is False
    return bool(decorators or maker.members("__eq__")) and not is_hashed
