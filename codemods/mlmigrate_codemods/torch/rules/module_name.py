import ast

from mlmigrate.api import Call, Container, Edit, Match, Node, Primitive, fix, report, rule


@rule(
    "torch/module-name",
    on=[".add_module()", ".register_parameter()", ".register_buffer()", "torch.nn.Sequential()"],
    changed="0.4",
    errors=["""KeyError: 'module name can\\'t contain "."""],
)
def module_name(call: Call) -> Match | None:
    """Write an underscore for a dot in the name of a child module, parameter or buffer.

    The keys of old checkpoints keep their dots, so loading one fails until they are renamed. With
    `strict=False` it would skip them in silence, so in such a project the name is only reported.

         net = nn.Sequential()
        -net.add_module('norm.1', nn.ReLU())
        +net.add_module('norm_1', nn.ReLU())
    """
    first = call.arg(0, "name")
    if first is None or not call.imports("torch"):
        return None
    names = [first]
    if call.qualname:  # Sequential(OrderedDict([(name, layer), ...]))
        pairs = [
            n.children("elts") for n in first.definition.walk() if isinstance(n.ast, ast.Tuple)
        ]
        names = [pair[0] for pair in pairs if len(pair) == 2] if first.value.only(Container) else []
    dotted = list(filter(_has_dot, names))
    if not dotted:
        return None
    message = "A name cannot hold a dot now. The keys in old checkpoints need the same change."
    if any(load.passes(1, "strict") for load in call.project.calls("load_state_dict")):
        return report(dotted[0], message)
    return fix(dotted[0], message, *map(_without_dots, dotted), safe=False)


def _without_dots(name: Node) -> Edit:
    if isinstance(name.literal, str):
        return name.replace(repr(name.literal.replace(".", "_")))
    return name.replace("{x}.replace('.', '_')", x=name)


def _has_dot(name: Node) -> bool:
    if name.has_failed_with("t contain") and name.literal is ...:
        return True
    parts = [name] if name.value.constant is not ... else name.definition.walk()
    texts = [str(f.value) for part in parts for f in part.value.of(Primitive) if f.type is str]
    return any("." in text for text in texts) and "replace" not in name.definition.text
