import json
import random
import signal
import sys
from functools import partial

import pexpect
import pytest

from cases import all_cases, lay_out, read_back
from commands import BIN, RANGE, environment, shell
from mlmigrate import plan
from mlmigrate.cli.main import run
from mlmigrate.plans.previews import result_of
from mlmigrate.review import session
from mlmigrate.review.decisions import Decisions
from mlmigrate.review.keys import Answer
from test_properties import unbound

HEAD = "import torch\nfrom torch.autograd import Variable\n"
LINES = [
    ("x = Variable(torch.ones(2))\n", "x = torch.ones(2)\n"),
    ("print(x.sum().data[0])\n", "print(x.sum().item())\n"),
    ("y = Variable(x + 1)\n", "y = x + 1\n"),
]
OLD = HEAD + "".join(old for old, _ in LINES)
MANUAL = "import torch\ndef f(action):\n    action.reinforce(1)\n"


def text_with(*made):
    head = "import torch\n" if {0, 2} <= set(made) else HEAD
    return head + "".join(pair[number in made] for number, pair in enumerate(LINES))


@pytest.fixture
def review(project, monkeypatch, capfd):
    def call(answers, files=None, editor=None):
        lay_out(project, files or {})
        pending = list(answers)

        def next_answer():
            if not pending:
                raise EOFError
            return {answer.value: answer for answer in Answer}.get(pending.pop(0))

        monkeypatch.setattr(session, "read_answer", next_answer)
        if editor:
            script = project.parent / "editor.py"
            script.write_text(
                f"import sys\nt = open(sys.argv[1]).read()\nopen(sys.argv[1], 'w').write({editor})"
            )
            monkeypatch.setenv("VISUAL", f"{sys.executable} {script}")
        assert run(["--torch", "0.3", "-i", "."]) == 0
        out, err = capfd.readouterr()
        assert out == ""
        return err

    return call


@pytest.mark.parametrize(
    ("answers", "first", "second"),
    [
        ("yyyyyy", (0, 1, 2), (0, 1, 2)),
        ("nnnnnn", (), ()),
        ("ynyd", (0, 2), ()),
        ("nayq", (1, 2), (0,)),
        ("rnn", (0, 2), (0, 2)),
        ("y", (0,), ()),
        ("ykny?xkknq", (), ()),
        ("akdy", (), (0,)),
    ],
)
def test_answers(answers, first, second, project, review):
    review(answers, {"a.py": OLD, "b.py": OLD})

    expected = {"a.py": text_with(*first), "b.py": text_with(*second)}
    assert read_back(project, expected) == expected


def test_it_explains_each_change_and_lists_what_is_left(project, review):
    shown = review("nyn", {"a.py": OLD, "manual.py": MANUAL})

    second = shown.split("2 of 3")[1].split("3 of 3")[0]
    for part in ("a.py:4:7", "torch/scalar-index  safe", "(torch 0.4)", "0-d tensor now"):
        assert part in second
    assert "    4 -print(x.sum().data[0])\n    4 +print(x.sum().item())\n" in second
    assert "manual.py:3:5: torch/reinforce" in shown.rsplit("Make this change", 1)[1]
    assert "Left out by you: 2 changes" in shown
    assert "1 of 2" in review("")


def test_a_change_shows_its_edits_in_every_file(review):
    files = {
        "data.py": HEAD + "def batch():\n    return Variable(torch.ones(2), volatile=True)\n",
        "main.py": "import torch, data\ndef score(net):\n    return net(data.batch())\n",
    }

    first = review("q", files)

    assert "1 of 1" in first and "\nmain.py\n" in first and "+@torch.no_grad()" in first


def test_ignoring_is_remembered(project, review):
    review("yiy", {"a.py": OLD})

    comment = "# migrate: ignore[torch/scalar-index]\n"
    assert (project / "a.py").read_text() == text_with(0, 2).replace("print", comment + "print")
    assert plan(".", RANGE).findings == ()


def test_two_rules_ignored_in_one_statement(project, review):
    review("ii", {"a.py": HEAD + "if True:\n    print(Variable(torch.ones(2)).sum().data[0])\n"})

    assert (project / "a.py").read_text().count("    # migrate: ignore[") == 2
    assert plan(".", RANGE).findings == ()


def test_an_edit_is_kept_beside_later_changes_with_the_import_that_it_needs(project, review):
    review("yey", {"a.py": OLD}, editor="t.replace('.item())', '.item(), Variable)')")

    assert (project / "a.py").read_text() == HEAD + (
        "x = torch.ones(2)\nprint(x.sum().item(), Variable)\ny = x + 1\n"
    )


def test_an_edit_that_does_not_parse_is_offered_again(project, review):
    toggle = "t.replace('((', '(0 + ') if '((' in t else t.replace('print(', 'print((')"

    shown = review("neen", {"a.py": OLD}, editor=toggle)

    assert "Line 4 does not parse" in shown
    assert (project / "a.py").read_text() == text_with(1).replace("print(", "print(0 + ")


def test_a_change_to_a_line_that_was_edited_is_left_for_later(project, review):
    shown = review("ey", {"a.py": OLD}, editor="t.replace('x + 1', 'x + 2')")

    assert "a.py:5:5: left for another run" in shown
    assert (project / "a.py").read_text() == text_with(0, 1).replace("x + 1", "x + 2")


def test_a_notebook_is_reviewed_and_edited_as_code(project, review):
    def notebook(*sources):
        return json.dumps({"cells": [{"cell_type": "code", "source": s} for s in sources]})

    before = notebook("import torch", "!ls\nprint(torch.ones(2).sum().data[0])")

    shown = review("e", {"a.ipynb": before}, editor="t.replace('2', '3') + '\\n'")

    assert "a.ipynb:cell 2:2:7" in shown and "    1  !ls\n" in shown
    after = notebook("import torch", "!ls\nprint(torch.ones(3).sum().item())")
    assert (project / "a.ipynb").read_text() == after


def test_refusing_a_file_s_syntax_refuses_what_needs_it(project, review):
    old = OLD + "print 'done'\n"

    assert "Left out with it: 3 changes" in review("n", {"a.py": old})
    assert (project / "a.py").read_text() == old
    review("ynnn")
    assert (project / "a.py").read_text() == OLD + "print('done')\n"


CASES = [case for case in all_cases() if case.before != case.after]


@pytest.mark.parametrize("case", random.Random(5).sample(CASES, 80), ids=lambda case: case.name)
def test_yes_to_all_is_write_and_any_answers_leave_valid_code(case, project):
    chance = random.Random(case.name)
    lay_out(project, case.before)
    planned = case.plan(project)
    start = mixed = Decisions.start(planned)
    while (position := mixed.position) is not None:
        change, key = mixed.queue[position], chance.choice("yyni")
        if key == "i" and change.statement is not None:
            mixed = mixed.ignoring(change)
        else:
            mixed = mixed.answer(key == "y", change.__eq__)

    assert start.answer(True, bool).outcome().diff() == planned.diff()
    assert start.answer(False, bool).outcome().diff() == b""
    for name in mixed.outcome().write().written:
        text = (project / name).read_text("utf-8")
        assert text.encode() == result_of(mixed.accepted, mixed.targets[name])
        # A change that was refused leaves a name such as Python 2's `reload` as it was.
        before = unbound(mixed.targets[name].document.text)
        assert "import *" in text or unbound(text) <= unbound(case.after[name]) | before


def test_a_pipe_gives_one_answer_a_line(project):
    lay_out(project, {"a.py": OLD})

    assert shell("migrate --torch 0.3 -i .", input="no\r\n\nY\n").returncode == 0
    assert (project / "a.py").read_text() == text_with(1)


@pytest.mark.parametrize(("last", "status"), [("q", 0), ("\x04", 0), ("\x03", 130)])
def test_a_terminal_gives_single_keys_and_what_was_accepted_is_written(last, status, project):
    lay_out(project, {"a.py": OLD.replace("print(", "print('\x1b[2J', ")})
    arguments = ["--torch", "0.3", "-i", "."]
    # A test run in the background would hand down its deafness to Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    child = pexpect.spawn(
        str(BIN / "migrate"), arguments, env=environment(), encoding="utf-8", preexec_fn=listen
    )

    child.expect("1 of 3.*Make this change")
    child.send("\x1b[Any")  # an arrow key, and two answers typed ahead
    child.expect("3 of 3.*Make this change")
    shown = child.before
    child.send(last)
    child.expect(pexpect.EOF)

    assert child.wait() == status
    assert "\x1b[7;32mitem()" in shown and "\x1b[2J" not in shown
    assert (project / "a.py").read_text() == text_with(1).replace("print(", "print('\x1b[2J', ")


LEFT = MANUAL + "    action.reinforce(2)\n    action.reinforce(3)\n"


def test_it_walks_the_manual_findings_with_the_ignore_key(project, review):
    shown = review("ikniq", {"a.py": LEFT})

    ignored = "    # migrate: ignore[torch/reinforce]\n    action.reinforce(2)\n"
    assert (project / "a.py").read_text() == LEFT.replace("    action.reinforce(2)\n", ignored)
    assert "3 of 3 left for you" in shown and "    6 >    action.reinforce(3)" in shown
    assert "Left for you: 2 manual findings" in shown


def test_a_manual_finding_is_edited_after_the_changes(project, review):
    code = OLD + LEFT.removeprefix("import torch\n")

    shown = review("aer", {"a.py": code}, editor="t.replace('reinforce(1)', 'backward()')")

    done = LEFT.removeprefix("import torch\n").replace("reinforce(1)", "backward()")
    assert (project / "a.py").read_text() == text_with(0, 1, 2) + done
    assert "2 of 3 left for you" in shown and "3 of 3 left for you" not in shown


@pytest.mark.parametrize(
    ("answer", "division"), [("2.7", "//"), ("3.6", "/"), ("", "/"), ("y", "/")]
)
def test_an_open_version_is_asked_first(answer, division, project):
    code = "words = ['a', 'b', 'c']\nhalf = len(words) / 2\nthird = len(words) / 3\n"
    lay_out(project, {"b.py": "steps = xrange(3)\n", "a.py": code})

    ran = shell("migrate -i .", input=f"{answer}\na\n")

    assert ran.stderr.startswith("Which python was the code written for?")
    assert (project / "a.py").read_text() == code.replace("/", division)
    assert ("Question: " in ran.stderr) == (answer in ("", "y"))


def test_a_terminal_asks_the_question_and_has_the_editor_and_ignore_keys(project):
    code = "import torch\nup = torch.nn.Upsample(scale_factor=2, mode='bilinear')\n"
    manual = "def f():\n    torch.pstrf(1)\n    torch.pstrf(2)\n"
    lay_out(project, {"a.py": code + code.replace("up =", "more =") + manual})
    editor = project.parent / "editor.sh"  # it reads the terminal, as a real one does
    editor.write_text('printf "type: "; read word; sed -i "s/pstrf(1)/$word/" "$1"')
    env = environment(VISUAL=f"sh {editor}")
    child = pexpect.spawn(str(BIN / "migrate"), ["-i", "."], env=env, encoding="utf-8", timeout=60)

    for prompt, keys in [
        ("The torch version", "soon\n"),
        ("not a version.*The torch version", "0.3\n"),
        (r"1 of 2.*\]\?", "y"),
        (r"2 of 2.*\]\?", "i"),
        (r"1 of 2 left for you.*\]\?", "e"),
        ("type: ", "ones(1)\n"),
        (r"2 of 2 left for you.*\]\?", "i"),
    ]:
        child.expect(prompt)
        child.send(keys)
    child.expect(pexpect.EOF)

    assert child.wait() == 0
    assert (project / "a.py").read_text().splitlines()[1:] == [
        "up = torch.nn.Upsample(scale_factor=2, mode='bilinear', align_corners=True)",
        "import torch",
        "# migrate: ignore[torch/align-corners]",
        "more = torch.nn.Upsample(scale_factor=2, mode='bilinear')",
        "def f():",
        "    torch.ones(1)",
        "    # migrate: ignore[torch/removed]",
        "    torch.pstrf(2)",
    ]
