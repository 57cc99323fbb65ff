"""Every rule is proved by a case that runs, or is listed here with the reason why it cannot be."""

from collections import defaultdict

import pytest
from packaging.version import Version

from cases import all_cases, crash_cases
from mlmigrate.api import words
from mlmigrate.packs.installed import installed_packs

# test_signatures.py draws the cases of these rules from the generated data.
RULES = {
    rule.id: rule
    for pack in installed_packs().values()
    for rule in pack.rules
    if not rule.id.endswith("/signature")
}
NOT_RUN = {
    "it needs data or weights that are downloaded": words("timm/default-weights"),
    "the result needs a package that tests/libraries.txt lacks": words("torchtext/retired"),
    "only a run finds it, as a test of `migrate run` shows": words(
        "matplotlib/refused-keyword sklearn/column-names"
    ),
    "it needs two GPUs": words("dataparallel/device"),
    "it is a bug on every release, whose effect a case prints": words(
        "torch/require-grad transformers/token-id"
    ),
}
WITHOUT_ORACLE = {
    "the old code needs a GPU": words("torch/apex"),
    "the old code fails on every release that installs": words(
        "torch/index-put transformers/batch-encodings"
    ),
    "no stack has gensim before 3.8, or pyemd": words("gensim/old-default"),
    "no stack has atari-py and its games": words("gym/atari"),
    "no stack has tensorboard_logger": words("torch/tensorboard-logger"),
    "peft 0.2 fits no stack, and would need a torch of its own": words("peft/arguments"),
    "torch-geometric 1 needs extensions that have no wheel on PyPI": words(
        """torch-geometric/arguments torch-geometric/batching-hooks torch-geometric/old-default"""
    ),
}


def is_for_torch_0(rule):
    """PyPI has no torch that runs from before 1.0."""
    return rule.id.startswith("torch/") and rule.changed and Version(rule.changed) <= Version("1.0")


def gap_in(cases):
    """What a rule's cases leave unproved: `run`, `oracle` or nothing."""
    edited = [case for case in cases if case.is_fixed]
    if not edited:
        shown = (case for case in cases if case.reported)
        return "" if any({"fails", "differs", "devices"} & {*c.settings} for c in shown) else "run"
    cured = [case for case in edited if case.is_run and not {"fails", "differs"} & {*case.settings}]
    if not cured:
        return "run"
    return "" if any({"oracle", "devices"} & {*case.settings} for case in cured) else "oracle"


@pytest.fixture(scope="module")
def gaps():
    cases = defaultdict(list)
    for case in (*all_cases(), *crash_cases()):
        cases[case.rule].append(case)
    return {name: gap_in(cases[name]) for name in RULES}


def test_each_rule_has_a_case_that_runs(gaps):
    """A fix is run, and a report's case shows that the code fails or differs."""
    assert {name for name, gap in gaps.items() if gap == "run"} == set().union(*NOT_RUN.values())


def test_each_fix_is_compared_with_an_old_release(gaps):
    lacking = {name for name, gap in gaps.items() if gap == "oracle"}
    lacking -= {name for name in lacking if is_for_torch_0(RULES[name])}

    assert lacking == set().union(*WITHOUT_ORACLE.values())
