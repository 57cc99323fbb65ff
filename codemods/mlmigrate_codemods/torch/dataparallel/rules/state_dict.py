import re
from collections.abc import Iterator

from mlmigrate.api import Call, Fact, Instance, Match, Node, Object, Project, Subscript, fix, rule
from mlmigrate_codemods.torch.dataparallel.wrapping import (
    evidence,
    inner,
    is_unwrapped_somewhere,
    unwrapped,
    wraps_of,
)
from mlmigrate_codemods.torch.model.layers import is_wrapper

_STRIP = r"""def {name}(state):
    '''DataParallel puts this prefix before every key.'''
    return {re.sub(r'^(module\.)+', '', key): value for key, value in state.items()}"""


@rule(
    "dataparallel/state-dict",
    on=".load_state_dict()",
    errors=['RuntimeError: Unexpected key(s) in state_dict: "module....'],
    symptoms=['RuntimeError: Missing key(s) in state_dict: "module....'],
)
def state_dict(call: Call) -> Match | None:
    """Load weights whether or not they were saved from a wrapper, which prefixes every key.

    The edit is at the load, so that files already on disk work too. It is made when the project
    saves the same model on the other side of the wrapping, and handles the prefix nowhere near.
    With `strict=False` the mismatch is silent: nothing loads.

         net = nn.Linear(2, 2)
         torch.save(net.state_dict(), 'net.pt')
         net = nn.DataParallel(net)
        -net.load_state_dict(torch.load('net.pt'))
        +net.module.load_state_dict(torch.load('net.pt'))
    """
    model, state = call.receiver, call.arg(0, "state_dict")
    if model is None or state is None or call.callees or _handles_prefix(call):
        return None
    wraps = [] if is_unwrapped_somewhere(model) else wraps_of(model)
    if any(inner(wrap).members("module") for wrap in wraps) or model.members("module"):
        return None
    savers = [saver for saver in _savers(state, set()) if _classes(saver) & _classes(model)]
    prefixing = [w for s in savers if not is_unwrapped_somewhere(s) for w in wraps_of(s)]
    is_plain_saved = any(is_unwrapped_somewhere(s) or not wraps_of(s) for s in savers)
    edits = []
    if wraps and is_plain_saved:
        edits.append(model.replace("{model}", model=unwrapped(model)))
    if (prefixing and not wraps) or (edits and (prefixing or _may_be_foreign(state))):
        strip = call.helper("without_module_prefix", _STRIP)
        edits.append(state.replace("{strip}({state})", strip=strip, state=state))
    if not edits:
        return None
    message = "A wrapper's keys start with `module.` and the model's own do not."
    why = f"{evidence((prefixing or wraps)[0])}; the weights are saved at {savers[0].where}"
    return fix(call, message, *edits, safe=False, evidence=why)


def _may_be_foreign(state: Node) -> bool:
    """A file that no `torch.save` names may have been downloaded, and may fit the wrapper."""
    saved = [path for save in state.project.calls("torch.save") if (path := save.arg(1, "f"))]
    made = state.origins()
    made += [whole for o in made if isinstance(o, Subscript) for whole in o.receiver.origins()]
    loads = [o for o in made if isinstance(o, Call) and o.qualname == "torch.load"]
    paths = (load.arg(0, "f") for load in loads)
    return any(path is None or not any(map(path.is_spelt_like, saved)) for path in paths)


def _handles_prefix(call: Call) -> bool:
    if any(
        isinstance(node, Call) and node.function.text.endswith(".module.load_state_dict")
        for handler in call.statement.parent.children("handlers")
        for node in handler.walk()
    ):
        return True
    state = call.arg(0, "state_dict")
    converters = state.definition.callees if state and isinstance(state.definition, Call) else ()
    code = [node for function in (call.scope, *converters) for node in function.walk()]
    texts = (node.literal for node in code)
    is_named = any(isinstance(text, str) and re.match(r"\W*module\b", text) for text in texts)
    return is_named or any(node.text.endswith("[7:]") for node in code)


def _savers(state: Node, seen: set[Node]) -> Iterator[Node]:
    """The models whose state dict this may be. A dict may be handed an item of itself."""
    origins = [origin for origin in state.origins() if origin not in seen]
    seen.update(origin for origin in origins if isinstance(origin, Subscript))
    for origin in origins:
        if isinstance(origin, Subscript):
            key = origin.index.value.constant
            savers = _savers(origin.receiver, seen)
            yield from (saver for saver in savers if _key_of(saver) in (key, ...) or key is ...)
        elif isinstance(origin, Call) and origin.method == "state_dict" and origin.receiver:
            yield origin.receiver
        elif origin.qualname == "torch.load":
            yield from state.project.shared(_saved_models)


def _key_of(saver: Node) -> object:
    """The key under which its state dict is saved, if that is written beside it."""
    state = saver.parent.parent
    keys, values = state.parent.children("keys"), state.parent.children("values")
    return (
        keys[values.index(state)].literal if state in values and len(keys) == len(values) else ...
    )


def _saved_models(project: Project) -> list[Node]:
    saved = [obj for call in project.calls("torch.save") if (obj := call.arg(0, "obj"))]
    parts = [part for obj in saved for part in (obj, *obj.item_sources())]
    makers = (origin for part in parts for origin in part.origins() if isinstance(origin, Call))
    return [call.receiver for call in makers if call.method == "state_dict" and call.receiver]


def _classes(model: Node) -> set[Fact]:
    facts = {*model.value, *(fact for wrap in wraps_of(model) for fact in inner(wrap).value)}
    return {f for f in facts if isinstance(f, Instance | Object) and not is_wrapper(f)}
