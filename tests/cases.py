"""Read the before-and-after cases in tests/fixtures. docs/writing-a-rule.md has the format."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import mlmigrate
from mlmigrate.packs.installed import installed_packs

FIXTURES = Path(__file__).parent / "fixtures"
# The last line keeps these imports in use, so that cases need not show them going.
PRELUDE = """\
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.autograd import Variable
torch, nn, F, Variable
"""


@dataclass
class Case:
    name: str
    settings: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)

    @property
    def rule(self):
        """The rule that its file is named after."""
        return self.name.partition(": ")[0]

    def side(self, omitted):
        """The files, without the lines that carry one of these marks."""
        texts = {}
        for name, lines in self.files.items():
            text = "".join(line[1:] + "\n" for line in lines if line[:1] not in {*omitted})
            texts[name] = self.prelude + text
        return texts

    @property
    def prelude(self):
        return "" if self.settings.get("prelude") == "none" else PRELUDE

    @property
    def before(self):
        return self.side("+")

    @property
    def after(self):
        return self.side("-?")

    @property
    def reported(self):
        """The (file, line) pairs that are marked with `!` or `?`."""
        first = self.prelude.count("\n") + 1
        return {
            (name, number)
            for name, lines in self.files.items()
            for number, line in enumerate((line for line in lines if line[:1] != "+"), first)
            if line[:1] in ("!", "?")
        }

    @property
    def is_fixed(self):
        """Whether its own rule edits it. Beside a report, edits are taken for those of `also`."""
        marks = {line[:1] for lines in self.files.values() for line in lines}
        has_only_reports = (
            self.reported and "also" in self.settings and "confidence" not in self.settings
        )
        is_edited = bool(marks & {"+", "-", "?"})
        return is_edited and self.settings.get("confidence") != "none" and not has_only_reports

    @property
    def is_run(self):
        return bool({"prints", "differs", "fails"} & self.settings.keys())

    def check_run(self, output):
        """Check what the migrated program printed. A traceback follows if it failed."""
        if "fails" in self.settings:
            assert re.search(rf"^[\w.]*\b{re.escape(self.settings['fails'])}", output, re.M), output
        elif "differs" in self.settings:
            assert output == self.settings["differs"] != self.settings["prints"], output
        else:
            assert output == self.settings["prints"], output

    def plan(self, folder):
        ranges = {name: self.settings[name] for name in installed_packs() if name in self.settings}
        return mlmigrate.plan(
            folder,
            ranges or {"torch": "0.3..2.x"},
            options=self.settings.get("options", "").split(),
        )


def parse_cases(text, prefix):
    cases = []
    for block in ("\n" + text).split("\n=== ")[1:]:
        title, *lines = block.rstrip("\n").split("\n")
        case, current = Case(f"{prefix}: {title}"), "main.py"
        for line in lines:
            if line.startswith("@ "):
                current = line[2:]
            elif line[:1].isalpha():
                key, _, value = line.partition(": ")
                case.settings[key] = (
                    f"{case.settings[key]}\n{value}" if key in case.settings else value
                )
            else:
                case.files.setdefault(current, []).append(line)
        cases.append(case)
    return cases


def all_cases():
    return [
        case
        for file in sorted(FIXTURES.glob("*/*.case"))
        for case in parse_cases(file.read_text("utf-8"), f"{file.parent.name}/{file.stem}")
    ]


def crash_cases():
    """Return the cases that only `migrate run` fixes. Each title starts with its rule."""
    cases = parse_cases((FIXTURES.parent / "crashes.case").read_text("utf-8"), "")
    for case in cases:
        case.name = case.name.removeprefix(": ")
        case.settings["prelude"] = "none"
    return cases


def lay_out(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def read_back(folder, names):
    return {name: (folder / name).read_bytes().decode() for name in names}
