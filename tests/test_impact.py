"""What findings say of their impact, held to the real libraries, and `--minimal`."""

import json
import os
import warnings
from dataclasses import replace
from importlib.metadata import version

import pytest

from cases import all_cases, lay_out
from commands import shell
from mlmigrate import plan
from mlmigrate.impacts import gravest, is_needed
from mlmigrate.packs.installed import all_rules, installed_packs
from mlmigrate.packs.listing import folder_of
from mlmigrate.plans.plan import contents_of, with_contents
from test_rows import objections  # noqa: F401

MAY_ONLY_WARN = {
    rule.id
    for rule in all_rules()
    if rule.gone or not is_needed(rule.impact or "crash") or "Warning" in str(rule.errors)
} | {"numpy/moved", "scipy/moved", "torch/moved"}
CASES = [
    case
    for case in all_cases()
    if "prints" in case.settings and case.rule in MAY_ONLY_WARN
    if not {"runs-on", "devices", "fails", "differs", "python"} & {*case.settings}
]
KEPT = {
    name: path
    for name, listing in installed_packs().listings.items()
    if (path := folder_of(listing.package) / "generated" / "kept.tsv").is_file()
}


def aimed_at_installed_torch(case):
    if not case.rule.startswith("torch/"):
        return case
    source = case.settings.get("torch", "0.3").partition("..")[0]
    target = ".".join(version("torch").split(".")[:2])
    return replace(case, settings=case.settings | {"torch": f"{source}..{target}"})


def outcome_of(case, run):
    with warnings.catch_warnings(record=True) as said:
        try:
            printed = run(warning_action="always")
        except Exception:
            return "crash"
    if printed != case.settings["prints"]:
        return "numbers"
    return "warning" if said else "tidy"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_impact_is_what_the_library_does(case, project, run_on_torch):
    lay_out(project, case.before)
    planned = aimed_at_installed_torch(case).plan(project)
    said = gravest([finding.impact for finding in planned.findings] or ["tidy"])

    if said == "crash":
        assert outcome_of(case, run_on_torch) != "warning"
    if not all(is_needed(fix.impact) for fix in planned.fixes):
        assert with_contents(planned, contents_of(planned).minimal()).write().errors == ()
        assert outcome_of(case, run_on_torch) in ("warning", "tidy")


@pytest.mark.parametrize("name", KEPT)
def test_what_counts_as_kept_is_in_the_library(name, objections):  # noqa: F811
    spellings = KEPT[name].read_text("utf-8").splitlines()[1:]
    parts = {spelt: spelt.removesuffix("=)").partition("(") for spelt in spellings}
    questions = {s: (path, 0 if key else None, [key]) for s, (path, _, key) in parts.items()}

    assert not (wrong := objections(questions)), wrong


@pytest.mark.parametrize(
    ("library", "versions", "code", "impact"),
    [
        ("numpy", "1.15..1.21", "numpy.float(1)", "warning"),
        ("numpy", "1.15", "numpy.float(1)", "crash"),
        ("scipy", "1.0", "scipy.ndimage.filters.gaussian_filter", "warning"),
        ("torch", "0.3", "torch.nn.init.uniform(x)", "warning"),
        ("torch", "0.3", "torch.nn.Hardtanh(min_value=0)", "warning"),
        ("torch", "0.3", "torch.normal(means=x)", "crash"),
        ("torch", "1.0..2.13", "torch.cholesky(x)", "warning"),
        ("torch", "1.0..2.14", "torch.cholesky(x)", "crash"),
        ("torch", "1.0", "torch.ones(2, 2).potrf()", "crash"),
        ("torch", "0.4", "torch.nn.functional.dropout(x)", "numbers"),
        ("torch", "0.3", "torch.autograd.Variable(torch.ones(1))", "tidy"),
        ("lightning", "1.2", "pytorch_lightning.callbacks.EarlyStopping('acc')", "numbers"),
    ],
)
def test_the_impact_is_that_on_the_target(library, versions, code, impact, project):
    lay_out(project, {"a.py": f"import {code.partition('.')[0]}\ny = {code}\n"})

    assert [finding.impact for finding in plan(".", {library: versions}).findings] == [impact]


OWN_TABLE = """\
format-version = 1
name = "acme"
releases = ["1.0", "2.0"]
[[change]]
in = "2.0"
moved = { "acme.old" = "acme.new" }
[[change]]
in = "2.0"
call = "acme.Client"
old-default = { retries = "3" }
[[change]]
in = "2.0"
call = "acme.fetch"
rename = { size = "width" }
impact = "%s"
"""


def test_a_table_need_state_only_what_is_milder_than_a_crash(project):
    code = "import acme\nacme.old()\nacme.Client()\nacme.fetch(size=1)\n"
    lay_out(
        project, {"a.py": code, "acme.toml": OWN_TABLE % "warning", "bad.toml": OWN_TABLE % "x"}
    )

    found = json.loads(shell("migrate --pack acme.toml --format json a.py").stdout)["findings"]
    refused = shell("migrate --pack bad.toml a.py")

    assert [finding["impact"] for finding in found] == ["crash", "numbers", "warning"]
    assert refused.returncode == 2
    assert "bad.toml: change 3: impact must be one of crash, numbers" in refused.stderr


def test_minimal_moves_the_pin_and_leaves_no_record(project):
    kept = "import torch\nx = torch.autograd.Variable(torch.ones(1))\ntorch.nn.init.uniform(x)\n"
    code = kept + "loss = x.sum()\nprint(loss.data[0])\n"
    lay_out(project, {"a.py": code, "requirements.txt": "torch==0.3.1\n"})

    ran = shell("migrate --minimal --write .")

    assert (project / "a.py").read_text() == kept + "loss = x.sum()\nprint(loss.item())\n"
    assert "torch==2." in (project / "requirements.txt").read_text()
    assert sorted(os.listdir(project)) == ["a.py", "requirements.txt"]
    assert "Left out by --minimal: 2 changes." in ran.stderr
    assert shell("migrate --minimal --check .").returncode == 0
