"""Everything that a pack may use. docs/writing-a-rule.md is the guide."""

from mlmigrate.analysis.model import Facts, Invocation, Model
from mlmigrate.analysis.observed import Seen
from mlmigrate.analysis.values import (
    UNKNOWN,
    Array,
    Container,
    Fact,
    Imported,
    Instance,
    LibraryObject,
    Object,
    Primitive,
    Slice,
    Unknown,
    Value,
)
from mlmigrate.nodes.kinds import Attribute, Call, Function, Name, Operation, Subscript
from mlmigrate.nodes.node import Node
from mlmigrate.nodes.project import Project
from mlmigrate.nodes.questions import (
    arrays_of,
    attribute_on,
    call_of,
    end_of,
    has_crashed,
    is_discarded,
    is_in_annotation,
    is_opaque,
    is_project_member,
    is_string,
    item_assignments,
    members_used,
    method_called_on,
    provenance,
    reading_order,
    start_of,
)
from mlmigrate.packs.assignments import with_assignments
from mlmigrate.packs.binding.arguments import Arguments
from mlmigrate.packs.history import History, Release
from mlmigrate.packs.moves import Moves
from mlmigrate.packs.removals import Removals
from mlmigrate.packs.returns import Returns
from mlmigrate.packs.rules import Match, Pack, Rule, cannot_tell, fix, report, rule, rules_in
from mlmigrate.packs.tables.table import Table
from mlmigrate.packs.words import words
from mlmigrate.ranges import Range
from mlmigrate.rewrite.edits import Code, Edit
from mlmigrate.rewrite.templates import Unwritable

__all__ = [
    "UNKNOWN",
    "Arguments",
    "Array",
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
    "LibraryObject",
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
    "Returns",
    "Rule",
    "Seen",
    "Slice",
    "Subscript",
    "Table",
    "Unknown",
    "Unwritable",
    "Value",
    "arrays_of",
    "attribute_on",
    "call_of",
    "cannot_tell",
    "end_of",
    "fix",
    "has_crashed",
    "is_discarded",
    "is_in_annotation",
    "is_opaque",
    "is_project_member",
    "is_string",
    "item_assignments",
    "members_used",
    "method_called_on",
    "provenance",
    "reading_order",
    "report",
    "rule",
    "rules_in",
    "start_of",
    "with_assignments",
    "words",
]
