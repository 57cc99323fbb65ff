import ast
import re
import traceback

import pytest
from packaging.version import Version

from cases import FIXTURES, all_cases, crash_cases, lay_out, parse_cases, read_back
from devices import pretend_devices
from expected import check_findings
from mlmigrate.packs.installed import all_rules, installed_packs, pack_of

CASES = all_cases()


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case.name)


def migrate(case, folder):
    lay_out(folder, case.before)
    plan = case.plan(folder)
    assert plan.errors == plan.write().errors == ()
    return plan


def output_of(run):
    try:
        return run()
    except Exception:
        return traceback.format_exc()


@each(CASES)
def test_case(case, project):
    plan = migrate(case, project)

    for name, text in read_back(project, case.files).items():
        assert text.split("\n") == case.after[name].split("\n")
        compile(text, name, "exec")
    assert {(f.path, f.line) for f in plan.findings if f.confidence == "manual"} == case.reported
    check_findings(case, plan.findings)
    assert case.plan(project).fixes == ()


@each([case for case in CASES if case.is_run and not {"runs-on", "devices"} & {*case.settings}])
def test_migrated_case_runs_on_torch(case, project, run_on_torch):
    migrate(case, project)

    case.check_run(output_of(run_on_torch))


@each([case for case in CASES if "devices" in case.settings])
def test_several_devices_give_what_one_did(case, project, run_on_torch, monkeypatch):
    """The original is right on one device and wrong on several; migrated, it is right on both.

    What is only reported stays wrong.
    """

    def printed(count):
        with monkeypatch.context() as patch:
            pretend_devices(patch, count)
            try:
                return run_on_torch()
            except Exception as error:
                return repr(error)

    counts = [int(count) for count in case.settings["devices"].split()]
    lay_out(project, case.before)
    assert printed(1) == case.settings["prints"]
    assert all(printed(count) != case.settings["prints"] for count in counts)

    if not migrate(case, project).fixes:
        return

    assert {printed(count) for count in (1, *counts)} == {case.settings["prints"]}


def range_for_example(rule):
    """From the release before the change."""
    pack = pack_of(rule)
    if pack is None:
        return "torch: 1.4"
    if not rule.changed:
        return f"{pack.name}: {pack.releases[len(pack.releases) // 2]}"
    older = [release for release in pack.releases if Version(release) < Version(rule.changed)]
    return f"{pack.name}: {'0.3' if older[-1] == '0.4' else older[-1]}"


@pytest.mark.parametrize("rule", [r for r in all_rules() if "\n    " in r.doc], ids=lambda r: r.id)
def test_example_in_the_manual_is_true(rule, project):
    lines = [line[4:] for line in rule.doc.split("\n") if line.startswith("    ")]
    settings = f"{range_for_example(rule)}\noptions: {rule.option or ''}\n"
    (case,) = parse_cases("=== example\n" + settings + "\n".join(lines), rule.id)

    plan = migrate(case, project)

    assert rule.id in {fix.rule for fix in plan.fixes}
    # As sorted lines, because a helper goes into the prelude, which examples do not show.
    result, expected = read_back(project, case.files)["main.py"], case.after["main.py"]
    assert sorted(filter(None, result.split("\n"))) == sorted(filter(None, expected.split("\n")))


def test_every_rule_has_cases():
    ids = {rule.id for pack in installed_packs().values() for rule in pack.rules}
    ids = {id for id in ids if not id.endswith("/signature")}  # test_signatures.py draws theirs
    ids -= {case.rule for case in crash_cases()}

    assert {id for id in ids if not (FIXTURES / f"{id}.case").exists()} == set()


REPORTED = """\
=== a case
numpy: 1.15
prelude: none
{}
 import numpy as np
!rate = np.irr
-best = np.Inf
+best = np.inf
"""


@pytest.mark.parametrize(
    "settings",
    [
        "",
        "reports: numpy-financial",
        "reports: numpy/removed: another message",
        "reports: numpy/removed: numpy-financial\nconfidence: likely",
        "reports: numpy/removed: numpy-financial\nalso: numpy/aliases",
    ],
)
def test_a_case_that_misstates_a_finding_fails_with_the_lines_to_add(settings, project):
    (case,) = parse_cases(REPORTED.format(settings), "numpy/moved")

    with pytest.raises(AssertionError, match=r"needs:\n *reports: numpy/removed: `numpy\.irr`"):
        check_findings(case, migrate(case, project).findings)


def test_no_fix_turns_a_keyword_into_a_bare_flag():
    def bare_flags(files):
        trees = (ast.parse(text) for text in files.values())
        calls = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call))
        return sum(ast.unparse(argument) in ("True", "False") for c in calls for argument in c.args)

    def drops_a_flag(case):
        lines = (line for lines in case.files.values() for line in lines)
        return any(line[:1] == "-" and re.search("=(True|False)", line) for line in lines)

    cases = [case for case in CASES if drops_a_flag(case) and "python" not in case.settings]
    cases = [case for case in cases if "async" not in str(case.files)]

    assert len(cases) > 100
    assert [c.name for c in cases if bare_flags(c.after) > bare_flags(c.before)] == []
