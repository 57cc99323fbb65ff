"""The rows of the bundled tables, held to the libraries as they are today.

Those of tests/libraries.txt need `make test-libraries`. FUZZ_ROUNDS=20 takes every row.
"""

import ast
import json
import os
import random
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from cases import lay_out
from mlmigrate import plan
from mlmigrate.api import Table, words
from mlmigrate.packs.binding.callees import is_class
from mlmigrate.packs.binding.constants import is_class_code
from mlmigrate.packs.binding.signature import parse_parameters
from mlmigrate.packs.installed import installed_packs
from mlmigrate.packs.listing import TABLE, folder_of

CALLS_PER_PACK = 80 * int(os.environ.get("FUZZ_ROUNDS", 1))
AT_HAND = words("numpy pandas pillow python pyyaml scipy sklearn torch")
# Their rows lead to a stack of their own, or to several packages in turn.
ELSEWHERE = words("apex dataparallel tensorflow torchtext transformers")
TABLES = {
    name: path
    for name, listing in installed_packs().listings.items()
    if (path := folder_of(listing.package) / TABLE).is_file() and name not in ELSEWHERE
}
# A model's names for objects that no code builds by calling a class.
ACCESSORS = words("pandas.StringMethods")
# The usual spellings, in the model, of names that lie deeper.
REAL_NAMES = {"torch.nn.DistributedDataParallel": "torch.nn.parallel.DistributedDataParallel"}
# The port renames this import, and a file that imported both would stay as it is.
RENAMED = words("gymnasium")
SAMPLES = {"<int>": "1", "<float>": "0.5", "<str>": "'text'", "<bool>": "True", "*": "given"}


@pytest.fixture
def objections(name):
    """Ask the Python that has the library what is wrong with some names and calls."""
    python = sys.executable if name in AT_HAND else os.environ.get("LIBRARIES_PYTHON")
    if python is None:
        pytest.skip("needs the libraries: run `make test-libraries`")

    def ask(questions):
        command = [python, Path(__file__).with_name("bind_calls.py")]
        text = json.dumps(list(questions.values()))
        answers = json.loads(subprocess.check_output(command, input=text, text=True, timeout=600))
        pairs = zip(questions, answers, strict=True)
        return "\n".join(f"{key}: {answer}" for key, answer in pairs if answer)

    return ask


def values_under(row, key):
    """For each parameter that this key of the row names, a value that it lists."""
    section = row.get(key, {})
    if isinstance(section, str | list):
        return dict.fromkeys(words(section) if isinstance(section, str) else section, "given")
    codes = {}
    for parameter, listed in section.items():
        code = str(next(iter(listed), "given") if isinstance(listed, list | dict) else listed)
        codes[parameter] = "given" if is_class_code(code) else SAMPLES.get(code, code)
    return codes


def changed_parameters(row):
    names = [*words(" ".join(row.get("rename", {}))), *row.get("old-default", {})]
    names += [*row.get("add", {}), *filter(None, [row.get("keyword-only")])]
    return dict.fromkeys(names, "given") | values_under(row, "drop") | values_under(row, "values")


def spellings(row, parameter, value):
    """Argument lists that pass it by keyword, through `**`, by position and through `*`."""
    passed = {parameter: value} | values_under(row, "when")
    if parameter != "_":
        yield [f"{name}={code}" for name, code in passed.items()]
        yield [f"**{{{', '.join(f'{name!r}: {code}' for name, code in passed.items())}}}"]
    order = parse_parameters(row.get("parameters", "")).positional
    if parameter in order:
        leading = order[: order.index(parameter) + 1]
        by_position = [passed.get(name, "given") for name in leading]
        rest = [f"{name}={code}" for name, code in passed.items() if name not in leading]
        yield [*by_position, *rest]
        yield [f"*[{', '.join(by_position)}]", *rest]


def old_calls(table):
    for row in table.get("change", []):
        names = row.get("call", "")
        for name in sorted(words(names if isinstance(names, str) else " ".join(names))):
            owner, _, last = name.rpartition(".")
            if not owner or owner in ACCESSORS or name.partition(".")[0] in RENAMED:
                continue
            function = REAL_NAMES.get(name, name)
            callee = f"{owner}(*unknown).{last}" if is_class(owner, ()) else function
            for parameter, value in changed_parameters(row).items():
                for arguments in spellings(row, parameter, value):
                    yield f"{callee}({', '.join(arguments)})"


def question_about(call, imported):
    """What `bind_calls.py` needs to know of a call."""
    receiver = getattr(call.func, "value", None)
    if isinstance(receiver, ast.Call) and "*unknown" not in ast.unparse(receiver):
        return question_about(receiver, imported)  # the fix goes on with the call's result
    positional, keywords = 0, []
    for argument in call.args:
        positional += len(argument.value.elts) if isinstance(argument, ast.Starred) else 1
    for keyword in call.keywords:
        keywords += [keyword.arg] if keyword.arg else [key.value for key in keyword.value.keys]
    name = ast.unparse(call.func)
    if isinstance(call.func, ast.Attribute) and isinstance(call.func.value, ast.Call):
        name, positional = f"{ast.unparse(call.func.value.func)}.{call.func.attr}", positional + 1
    elif "(*unknown" in name:  # the method has gone to a part of the object
        name, positional, keywords = name.partition("(")[0], None, []
    top, dot, rest = name.partition(".")
    return imported.get(top, top) + dot + rest, positional, keywords


def imported_names(module):
    return {
        alias.asname or alias.name: f"{getattr(statement, 'module', '')}.{alias.name}".lstrip(".")
        for statement in module.body
        if isinstance(statement, ast.Import | ast.ImportFrom)
        for alias in statement.names
    }


@pytest.mark.parametrize("name", TABLES)
def test_each_spelling_of_a_changed_parameter_binds_or_is_reported(name, objections, project):
    """What `*` holds is not followed, so such a call need only be no worse for an edit."""
    calls = sorted(set(old_calls(tomllib.loads(TABLES[name].read_text("utf-8")))))
    calls = random.Random(name).sample(calls, min(len(calls), CALLS_PER_PACK))
    if not calls:
        pytest.skip("no row changes a parameter")
    tops = sorted({call.partition(".")[0] for call in calls})
    lay_out(project, {"a.py": "\n".join([f"import {', '.join(tops)}", *calls, ""])})

    planned = plan(".", {name: installed_packs()[name].releases[0]})

    assert planned.errors == planned.write().errors == ()
    reported = {finding.line for finding in planned.findings if finding.confidence == "manual"}
    module = ast.parse((project / "a.py").read_text())
    questions = {}
    for line, (old, new) in enumerate(zip(calls, module.body[-len(calls) :], strict=True), 2):
        is_left_starred = "(*[" in old and ast.unparse(new).startswith(old.removesuffix(")"))
        if line not in reported and not is_left_starred and isinstance(new.value, ast.Call):
            question = question_about(new.value, imported_names(module))
            questions[f"{old} -> {ast.unparse(new)}"] = question
    assert not (wrong := objections(questions)), wrong


@pytest.mark.parametrize("name", TABLES)
def test_each_name_moves_to_one_that_exists(name, objections):
    moves = Table(TABLES[name]).moves.names
    names = {new for new in moves.values() if new and new not in moves}
    dotted = sorted(new for new in names if all(map(str.isidentifier, new.split("."))))

    assert not (wrong := objections({new: (new, None, []) for new in dotted})), wrong
