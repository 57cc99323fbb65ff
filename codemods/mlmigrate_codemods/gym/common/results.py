"""Take five values from `step` and two from `reset`."""

import ast

from packaging.version import Version

from mlmigrate.api import (
    Attribute,
    Call,
    Code,
    Edit,
    Function,
    Name,
    Node,
    Subscript,
    is_discarded,
    is_string,
    words,
)
from mlmigrate_codemods.gym.common.environments import kinds_of
from mlmigrate_codemods.gym.common.program import Program, hook_name, targets_of
from mlmigrate_codemods.gym.model import VECTOR

_TRUNCATED_KEY = "TimeLimit.truncated"
_OVER_ALL = words("builtins.zip builtins.enumerate builtins.sum builtins.any builtins.all")
_WITH_DONE = '''\
def {name}(result):
    """Turn the five values of a step into observation, reward, done and info."""
    observation, reward, terminated, truncated, info = result
    if truncated is True:
        info["TimeLimit.truncated"] = not terminated
    return observation, reward, terminated | truncated, info'''
_INFO_LIST = '''\
def {name}(infos, count):
    """Give each environment of a vector its own info, as gym did."""
    def pick(table, index):
        keys = [key for key in table if '_' + key in table and table['_' + key][index]]
        return dict((key, pick(table[key], index) if isinstance(table[key], dict)
                     else table[key][index]) for key in keys)

    rows = [pick(infos, index) for index in range(count)]
    return [dict(row.get('final_info', ()), terminal_observation=row['final_obs'])
            if 'final_obs' in row else row for row in rows]'''


def port_results(program: Program) -> None:
    reads_key = bool(program.strings(_TRUNCATED_KEY))
    for call in program.calls("step"):
        if not is_discarded(call) and not is_handed_on(call, "step", program):
            program.edit(call, *_step(call, reads_key))
    for call in program.calls("reset"):
        program.edit(call, *_reset(call, program))
    report_unclear(program)


def is_handed_on(call: Call, method: str, program: Program) -> bool:
    """Tell whether the same method of one of the project's environments returns the result."""
    function = call.scope
    return (
        isinstance(call.parent.ast, ast.Return)
        and isinstance(function, Function)
        and function.parent in program.classes
        and hook_name(function.parent, function.name) == method
    )


def endings(node: Node) -> dict[str, str]:
    """Return the two variables that take the place of `done`, as a template's holes."""
    return {name: node.unused_name(name) for name in ("terminated", "truncated")}


def _step(call: Call, reads_key: bool) -> list[Edit]:
    targets = targets_of(call)
    starred = [isinstance(target.ast, ast.Starred) for target in targets]
    if len(targets) == 4 and not any(starred):
        return _unpack(call, targets, reads_key)
    if _takes_start_only(call, targets):
        return []
    return [call.replace("{f}({call})", f=call.helper("with_done", _WITH_DONE), call=call)]


def _takes_start_only(call: Call, targets: list[Node]) -> bool:
    """Tell whether only the observation and the reward are taken, which have not moved."""
    if isinstance(call.parent, Subscript):
        return call.parent.index.text in ("0", "1", ":1", ":2", "0:2")
    return 0 < len(targets) <= 3 and targets[-1].text == "*_"


def _unpack(call: Call, targets: list[Node], reads_key: bool) -> list[Edit]:
    observation, reward, done, info = targets
    kept = {"observation": observation, "reward": reward, "info": info}
    keeps_key = reads_key and not _is_ignored(info)
    lists_infos = _is_list_of_infos(call, info)
    if _is_ignored(done) and not (keeps_key or lists_infos):
        return [done.parent.replace("{observation}, {reward}, {x}, {x}, {info}", x="_", **kept)]
    names = endings(call)
    five = "{observation}, {reward}, {terminated}, {truncated}, {info}"
    is_vector = (call.receiver and VECTOR in kinds_of(call.receiver)) or _is_sequence(done)
    lines = "{done} = {terminated} " + ("|" if is_vector else "or") + " {truncated}"
    if keeps_key and not is_vector:
        lines += f"\nif {{truncated}}:\n    {{info}}[{_TRUNCATED_KEY!r}] = not {{terminated}}"
    holes: dict[str, Node | Code | str] = {"done": done, "info": info, **names}
    if lists_infos:
        holes["as_list"] = call.helper("info_list", _INFO_LIST)
        lines += "\n{info} = {as_list}({info}, len({terminated}))"
    return [done.parent.replace(five, **kept, **names), call.insert_after(lines, **holes)]


def _is_list_of_infos(call: Call, info: Node) -> bool:
    """Until 0.24 a vector gave one info for each environment, and since then one dict of arrays."""
    is_vector = call.receiver is not None and VECTOR in kinds_of(call.receiver)
    keys = [use.parent.index for use in info.uses() if isinstance(use.parent, Subscript)]
    is_old = call.project.ranges["gym"].earliest < Version("0.24")
    return is_vector and is_old and _is_sequence(info) and not any(map(is_string, keys))


def _is_sequence(done: Node) -> bool:
    """Tell whether the code takes it for one flag for each of several environments."""
    for use in done.uses():
        taker = use.parent
        is_indexed = isinstance(taker, Subscript) and taker.receiver == use
        is_looped_over = use.ast is getattr(taker.ast, "iter", None)
        if (
            is_indexed
            or is_looped_over
            or (isinstance(taker, Call) and taker.qualname in _OVER_ALL)
        ):
            return True
    return False


def _is_ignored(target: Node) -> bool:
    return isinstance(target, Name) and target.name == "_"


def _reset(call: Call, program: Program) -> list[Edit]:
    edits = []
    if wants_info := call.keywords.get("return_info"):
        if not isinstance(wants_info.literal, bool):
            program.reports[call] = "`return_info` is gone, as `reset` always gives the info too."
            return []
        edits.append(wants_info.delete())
        if wants_info.literal:
            return edits
    if is_discarded(call) or is_handed_on(call, "reset", program):
        return edits
    return [*edits, call.replace("{call}[0]", call=call)]


def report_unclear(program: Program) -> None:
    """Report what may be an environment's result, but is not edited."""
    for method in ("step", "reset"):
        ported = set(program.calls(method))
        for node in program.mentioning(method):
            if not isinstance(node, Attribute) or node.name != method or node.parent in ported:
                continue
            is_called = isinstance(node.parent, Call) and node.parent.function == node
            if (is_called and is_discarded(node.parent)) or program.has_other_protocol(
                node.receiver
            ):
                continue
            if kinds_of(node.receiver) or program.seems_environment(node.receiver):
                program.reports[node] = (
                    f"If `{node.receiver.text}` is one of gymnasium's environments, `step` gives "
                    "five values now and `reset` two. Adapt the code that takes them."
                )
