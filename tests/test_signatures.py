"""Calls drawn from every pack's generated signatures, judged by Python's own binding."""

import ast
import inspect
import random
from inspect import Parameter
from typing import NamedTuple

import pytest
from packaging.version import Version

from cases import lay_out
from mlmigrate import plan
from mlmigrate.api import Range
from mlmigrate.packs.generated.data import GeneratedData
from mlmigrate.packs.installed import installed_packs
from mlmigrate.packs.listing import folder_of

CALLS_PER_PACK = 16
# On tf_keras, to which many of the calls would send a project, the old signatures still hold.
PRELUDES = {"tensorflow": "import keras.ops"}
DATA = {
    name: data
    for name, listing in installed_packs().listings.items()
    if (data := GeneratedData(folder_of(listing.package) / "generated")).last_words
}


class Draw(NamedTuple):
    code: str
    old: inspect.Signature
    new: inspect.Signature
    path: str
    heir: str
    """For a method, the definition of the subclass that it is called on."""


def as_python(signature):
    def parameter(name, kind):
        return Parameter(name, kind, default=signature.defaults.get(name, Parameter.empty))

    only, names = signature.positional_only, signature.positional
    parameters = [parameter(name, Parameter.POSITIONAL_ONLY) for name in names[:only]]
    parameters += [parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in names[only:]]
    if signature.takes_more_positional:
        parameters.append(Parameter("rest_", Parameter.VAR_POSITIONAL))
    parameters += [parameter(name, Parameter.KEYWORD_ONLY) for name in signature.keyword_only]
    if signature.takes_more_keywords:
        parameters.append(Parameter("options_", Parameter.VAR_KEYWORD))
    return inspect.Signature(parameters)


def arguments_for(signature, today, chance):
    """Each argument is a variable named after its parameter, or else the old default."""
    count = chance.randint(signature.positional_only, min(len(signature.positional), 6))
    words = [f"the_{name}" for name in signature.positional[:count]]
    for name in signature.names[count:]:
        default = signature.defaults.get(name)
        if default is None or chance.random() < (0.05 if name in today.names else 0.5):
            is_literal = default in ("None", "True", "False")
            value = default if is_literal and chance.random() < 0.5 else f"the_{name}"
            words.append(f"{name}={value}")
    return ", ".join(words)


def usual_spelling(path, pack):
    """The name by which the analysis knows it, after the table's aliases."""
    name, model = "", pack.model(Range(Version(pack.releases[0]), Version(pack.releases[-1])))
    for word in path.split("."):
        name = f"{name}.{word}".lstrip(".")
        name = pack.returns.canonical(name) if pack.returns else name
        name = model.canonical(name)
    return name


def draws(name, chance):
    """A release of the pack, and calls that were valid in it."""
    data, pack = DATA[name], installed_packs()[name]
    # A file that imports both gym and gymnasium is left as it is.
    paths = sorted(path for path in data.paths() if not path.startswith("gymnasium."))
    chance.shuffle(paths)
    firsts = sorted(Version(next(iter(data.evolution(path).signatures))) for path in paths[:30])
    source = firsts[len(firsts) // 2]
    found = []
    for path in paths:
        evolution, (owner, _, word) = data.evolution(path), path.rpartition(".")
        dated = [(Version(release), s) for release, s in evolution.signatures.items()]
        old = [signature for release, signature in dated if release <= source]
        new = [signature for release, signature in dated if release <= Version(pack.releases[-1])]
        if not old or data.evolution(usual_spelling(path, pack)) != evolution:
            continue
        if any(map(evolution.is_tolerated, old[-1].positional)):  # its decorator decides what binds
            continue
        if new[-1].positional_only > old[-1].positional_only:  # its body may take both usages
            continue
        heir = f"class Heir{len(found)}({owner}): pass" if evolution.takes_self else ""
        callee = f"Heir{len(found)}(*unknown).{word}" if heir else path
        code = f"{callee}({arguments_for(old[-1], new[-1], chance)})"
        found.append(Draw(code, as_python(old[-1]), as_python(new[-1]), path, heir))
        if len(found) == CALLS_PER_PACK:
            break
    return str(source), found


def binding(code, signature):
    """The text of the argument that each parameter gets, or None for a TypeError."""
    call = ast.parse(code, mode="eval").body
    keywords = {keyword.arg: ast.unparse(keyword.value) for keyword in call.keywords}
    try:
        bound = signature.bind(*map(ast.unparse, call.args), **keywords).arguments
    except TypeError:
        return None
    return {name: text for name, text in bound.items() if isinstance(text, str)}


def is_broken(draw):
    """It raises today, or an argument misses a parameter that still exists."""
    before, after = binding(draw.code, draw.old), binding(draw.code, draw.new)
    if after is None:
        return True
    kept = {text: name for name, text in before.items() if name in draw.new.parameters}
    moved = ((kept.get(text, name), name) for name, text in after.items() if "the_" in text)
    # A name that is only respelt, as `log_dir` to `logdir`, is the same parameter.
    return any(old.replace("_", "") != new.replace("_", "") for old, new in moved)


def is_unaffected(draw):
    return binding(draw.code, draw.old) == binding(draw.code, draw.new)


def migrated(name, source, calls, project):
    """For each call, its new text and the confidence of the findings about its arguments."""
    tops = sorted({call.path.partition(".")[0] for call in calls})
    prelude = [f"import {', '.join(tops)}", PRELUDES.get(name, ""), *(call.heir for call in calls)]
    lines = [*prelude, *(call.code for call in calls)]
    lay_out(project, {"a.py": "\n".join(lines) + "\n"})
    planned = plan(".", {name: source}, select=[f"{name}/signature"])
    assert planned.errors == planned.write().errors == ()
    statements = ast.parse((project / "a.py").read_text()).body
    texts = [ast.unparse(statement) for statement in statements[-len(calls) :]]
    findings = [finding for finding in planned.findings if " changed in " in finding.message]
    return [
        (text, {finding.confidence for finding in findings if finding.line == line})
        for line, text in enumerate(texts, len(prelude) + 1)
    ]


@pytest.mark.parametrize("name", DATA)
def test_each_drawn_call_is_fixed_or_reported_or_still_binds(name, project):
    source, calls = draws(name, random.Random(name))

    results = migrated(name, source, calls, project)

    for call, (text, confidences) in zip(calls, results, strict=True):
        if is_unaffected(call):
            assert not confidences, call.code
        if is_broken(call):
            assert confidences, call.code
        if confidences and "manual" not in confidences:
            assert not is_broken(call._replace(code=text, old=call.new)), text
            for parameter, argument in binding(text, call.new).items():
                own = argument.removeprefix("the_")
                assert (
                    own.replace("_", "") == parameter.replace("_", "")
                    or own not in call.new.parameters
                ), text


def test_the_draws_are_many_and_of_every_kind():
    calls = [call for name in DATA for call in draws(name, random.Random(name))[1]]

    assert sum(map(is_broken, calls)) > 150
    assert sum(map(is_unaffected, calls)) > 100
    assert sum("(*unknown)" in call.code for call in calls) > 50


def test_an_old_name_that_lingers_behind_its_successor_is_a_rename(project):
    lay_out(project, {"a.py": "from tensorboardX import SummaryWriter\nSummaryWriter('runs')\n"})

    assert plan(".", {"tensorboardx": "1.2"}).findings == ()


BINARIZES = "sklearn.preprocessing.LabelBinarizer().fit_transform(x)\n"


@pytest.mark.parametrize(
    ("pack", "source", "code"),
    [
        ("sklearn", "0.22", "from sklearn.metrics import log_loss\nlog_loss(truth, scores)\n"),
        ("sklearn", "0.17", f"import sklearn.preprocessing\n{BINARIZES}"),
        ("skimage", "0.17", "from skimage.util import compare_images\ncompare_images(a, b)\n"),
        ("spacy", "2.2", "import spacy\nspacy.blank('en').create_pipe('ner')\n"),
        ("pandas", "0.23", "import pandas as pd\npd.Series([1]).to_csv(path, header=False)\n"),
        ("matplotlib", "1.5", "import matplotlib.pyplot as plt\nplt.bar(places, heights)\n"),
        ("pandas", "0.20", "import pandas as pd\npd.DataFrame().rename({'a': 'b'}, axis=1)\n"),
    ],
)
def test_a_parameter_that_only_has_another_name_is_left(pack, source, code, project):
    lay_out(project, {"a.py": code})

    assert plan(".", {pack: source}).findings == ()
