"""Everything that a pack may use. docs/writing-a-rule.md is the guide."""

from mlmigrate.analysis.model import Facts, Invocation, Model
from mlmigrate.analysis.values import (
    UNKNOWN,
    Container,
    Fact,
    Imported,
    Instance,
    Object,
    Primitive,
    Slice,
    Unknown,
    Value,
)
from mlmigrate.matching.kinds import Attribute, Call, Function, Name, Operation, Subscript
from mlmigrate.matching.moves import Moves
from mlmigrate.matching.nodes import Node
from mlmigrate.matching.project import Project
from mlmigrate.matching.removals import Removals
from mlmigrate.matching.rules import Match, Pack, Rule, fix, report, rule, rules_in
from mlmigrate.rewrite.edits import Code, Edit
from mlmigrate.versions.history import History, Release
from mlmigrate.versions.ranges import Range

__all__ = [
    "UNKNOWN",
    "Attribute",
    "Call",
    "Code",
    "Container",
    "Edit",
    "Fact",
    "Facts",
    "Function",
    "History",
    "Imported",
    "Instance",
    "Invocation",
    "Match",
    "Model",
    "Moves",
    "Name",
    "Node",
    "Object",
    "Operation",
    "Pack",
    "Primitive",
    "Project",
    "Range",
    "Release",
    "Removals",
    "Rule",
    "Slice",
    "Subscript",
    "Unknown",
    "Value",
    "fix",
    "report",
    "rule",
    "rules_in",
]
