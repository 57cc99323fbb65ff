"""SARIF 2.1.0, for code-scanning services."""

import json
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from mlmigrate.errors import SourceError
from mlmigrate.impacts import Impact
from mlmigrate.packs.installed import find_rule
from mlmigrate.plans.checking import Target
from mlmigrate.plans.findings import Change, Finding
from mlmigrate.plans.plan import Plan, contents_of
from mlmigrate.plans.previews import line_in_file, result_of
from mlmigrate.plans.writing import WriteResult
from mlmigrate.report.items import gravest_first
from mlmigrate.report.questions import questions_of
from mlmigrate.report.source_lines import SourceLines
from mlmigrate.report.unchecked import not_checked
from mlmigrate.source.comparing import LineMatcher, split_lines
from mlmigrate.source.text import Lines

_Json = dict[str, Any]
_LEVELS: dict[Impact, str] = {
    "crash": "error",
    "numbers": "warning",
    "warning": "note",
    "tidy": "note",
}
_MOST_RESULTS = 5_000  # GitHub keeps no more, and refuses a file with five times as many


def sarif_report(plan: Plan, result: WriteResult | None) -> str:
    errors = plan.errors + (result.errors if result else ())
    fixes = {change.finding: change for change in contents_of(plan).chosen}
    notifications = [
        {"level": level, "message": _message(file.message), "locations": [_location(file.path)]}
        for level, files in (("error", errors), ("warning", plan.skipped))
        for file in files
    ]
    findings, sources = gravest_first(plan.findings)[:_MOST_RESULTS], SourceLines(plan)
    notes = [("note", limit) for limit in not_checked(plan)]
    notes += [("warning", f"{q.text} Answer with `{q.flags}`.") for q in questions_of(plan)]
    if left_out := len(plan.findings) - len(findings):
        notes.append(("warning", f"The {left_out} mildest findings are left out."))
    notifications += [{"level": level, "message": _message(text)} for level, text in notes]
    driver = {
        "name": "migrate",
        "version": version("ml-migrate"),
        "rules": [_rule(id) for id in sorted({finding.rule for finding in findings})],
    }
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {"executionSuccessful": not errors, "toolExecutionNotifications": notifications}
        ],
        "results": [_result(f, fixes.get(f), plan, sources.at(f)) for f in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(id: str) -> _Json:
    rule = find_rule(id)
    if rule is None or not rule.doc:
        return {"id": id}
    manual = {"text": rule.doc, "markdown": rule.doc}
    return {"id": id, "shortDescription": {"text": rule.summary}, "help": manual}


def _result(finding: Finding, change: Change | None, plan: Plan, source: str) -> _Json:
    region = {"startLine": line_in_file(plan, finding)}
    if finding.cell is None:
        region["startColumn"] = finding.column
    result: _Json = {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.impact],
        "message": _message(f"{finding.message} {finding.evidence}".strip()),
        "locations": [_location(finding.path, region=region)],
        "properties": {
            "confidence": finding.confidence,
            "cell": finding.cell,
            "impact": finding.impact,
            "source": source,
        },
    }
    if change and (artifacts := _artifact_changes(change, plan)):
        result["fixes"] = [{"description": _message(finding.message), "artifactChanges": artifacts}]
    return result


def _artifact_changes(change: Change, plan: Plan) -> list[_Json]:
    """Each fix is complete by itself, with the imports and the syntax changes that it needs."""
    try:
        edits = {
            path: list(_replacements(change, contents_of(plan).targets[path]))
            for path in sorted(change.paths)
        }
    except SourceError:
        return []
    return [
        {"artifactLocation": {"uri": _uri(path)}, "replacements": replacements}
        for path, replacements in edits.items()
        if replacements
    ]


def _replacements(change: Change, target: Target) -> Iterator[_Json]:
    document = target.document
    result = result_of([change], replace(target, sharing={}))  # a fix cannot add a file
    old, new = (data.decode(document.encoding) for data in (document.data, result))
    lines, after = Lines(old), split_lines(new)
    for tag, start, end, new_start, new_end in LineMatcher(split_lines(old), after).get_opcodes():
        if tag != "equal":
            first, last = (lines.place(lines.offset(number + 1)) for number in (start, end))
            region = {"startLine": first.line, "startColumn": first.column}
            region |= {"endLine": last.line, "endColumn": last.column}
            inserted = {"text": "".join(after[new_start:new_end])}
            yield {"deletedRegion": region, "insertedContent": inserted}


def _location(path: str, **more: _Json) -> _Json:
    return {"physicalLocation": {"artifactLocation": {"uri": _uri(path)}, **more}}


def _uri(path: str) -> str:
    return quote(path, errors="surrogateescape")


def _message(text: str) -> _Json:
    """In a message, `[text](target)` is a link and braces are doubled."""
    return {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")}
