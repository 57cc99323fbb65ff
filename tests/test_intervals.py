"""The old end of an interval is analysed only where it differs, which may not change a result."""

import ast
from dataclasses import replace
from pathlib import Path

import pytest
from packaging.version import Version

from cases import PRELUDE, all_cases, lay_out
from mlmigrate.api import Range, report
from mlmigrate.packs.installed import installed_packs
from mlmigrate.pipeline.planner import plan_for
from mlmigrate.project import analysing
from mlmigrate.project.reading import Resources
from mlmigrate.project.requests import Request
from mlmigrate.source.discovery import select_files
from mlmigrate_codemods.torch.model.facts import Tensor

VERSIONED = ("torch/arange", "torch/integer-division", "torch/keepdim", "torch/byte-mask")
CASES = [case for case in all_cases() if case.name.startswith(VERSIONED)][::2]


def findings(earliest, source):
    span = Range(Version(source), Version("2.13"), ("a test",), Version(earliest))
    planned = plan_for(select_files([Path()], []), Request({"torch": span}), Resources())
    assert not planned.errors
    return planned.findings


@pytest.fixture
def solves(monkeypatch):
    calls, solve = [], analysing.solve
    monkeypatch.setattr(analysing, "solve", lambda *args: calls.append(args) or solve(*args))
    return calls


@pytest.fixture
def only_rules(own_packs):
    """Give the torch pack these matchers, which see every name, in place of its rules."""

    def install(*matchers, **shortcuts):
        pack = installed_packs()["torch"]
        model = replace(pack.rules[0], on=(ast.Name,), changed="", silent=False)
        model = replace(model, **{"only_if": None, "only_at": None} | shortcuts)
        rules = [replace(model, id=f"torch/r{n}", match=m) for n, m in enumerate(matchers)]
        own_packs.loaded["torch"] = replace(pack, rules=rules)

    return install


@pytest.mark.parametrize("interval", [("0.1", "0.3"), ("0.4", "1.8")])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_it_finds_what_a_whole_second_analysis_does(case, interval, project, monkeypatch):
    lay_out(project, case.before)
    quick = findings(*interval)
    monkeypatch.setattr(analysing, "revision", lambda solver, models: None)

    assert quick == findings(*interval)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("x = torch.zeros(3) + 1\n", 1),
        ("x = (torch.arange(3) + 1).long()\n", 1),
        ("x = torch.arange(3)\nfor _ in range(2):\n    x = x + 1\n", 2),
        ("x, _ = torch.arange(3).view(1, 3).max(1)\n", 2),
    ],
)
def test_only_a_far_reaching_difference_is_solved_again(source, expected, project, solves):
    lay_out(project, {"a.py": PRELUDE + source})

    findings("0.3", "1.8")

    assert len(solves) == expected


def test_each_rule_that_reads_a_differing_value_runs_again(project, only_rules, solves):
    def is_float(node):
        dtypes = [fact.dtype for fact in node.value.of(Tensor)]
        return report(node, "Float.") if dtypes == ["float"] else None

    only_rules(is_float, is_float)
    lay_out(project, {"a.py": "import torch\nx = torch.arange(3) + 1\n"})

    assert [finding.rule for finding in findings("0.3", "1.8")] == ["torch/r0", "torch/r1"]
    assert len(solves) == 1


def test_an_answer_that_rules_share_is_still_versioned(project, only_rules):
    def memo(project):
        return {}

    def is_old(node):
        known = node.project.shared(memo)
        if not known:
            known["is_old"] = node.project.ranges["torch"].source < Version("0.4")
        return report(node, "Old.") if known["is_old"] else None

    only_rules(is_old)
    lay_out(project, {"a.py": "import torch\nx = 1\ny = 2\n"})

    assert [finding.line for finding in findings("0.3", "1.8")] == [2, 3]


def test_a_file_is_not_skipped_for_what_holds_only_at_the_new_end(project, only_rules):
    def is_old(node):
        return node.project.ranges["torch"].starts_before("0.4")

    only_rules(lambda node: report(node, "Old.") if is_old(node) else None, only_if=is_old)
    lay_out(project, {"a.py": "import torch\nx = 1\n"})

    assert [finding.line for finding in findings("0.3", "1.8")] == [2]


def test_a_node_is_not_skipped_for_what_holds_only_at_the_new_end(project, only_rules):
    def old_names(module):
        is_old = module.project.ranges["torch"].starts_before("0.4")
        return module.all_in_file(ast.Name, ast.Constant) if is_old else []

    only_rules(lambda node: report(node, "Old."), only_at=old_names)
    lay_out(project, {"a.py": "import torch\nx = 1\n"})

    assert [(finding.line, finding.column) for finding in findings("0.3", "1.8")] == [(2, 1)]


def test_a_narrowing_that_fails_costs_no_finding(project, only_rules):
    only_rules(lambda node: report(node, "A name."), only_at=lambda module: 1 / 0)
    lay_out(project, {"a.py": "import torch\nx = 1\n"})

    assert [finding.line for finding in findings("0.3", "0.3")] == [2]


def test_a_matcher_is_not_asked_again_where_nothing_differs(project, only_rules):
    asked = []

    def note_name(node):
        asked.append((node.name, node.value))

    only_rules(note_name)
    lay_out(project, {"a.py": "import torch\nsame = 1\ndiffers = torch.arange(3)\n"})

    findings("0.3", "1.8")

    assert sorted(name for name, _ in asked) == ["differs", "differs", "same", "torch"]
