"""The JSON report. Keys may be added to a schema, but never changed or removed."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from mlmigrate.errors import FileError
from mlmigrate.planning.plans import Plan, WriteResult

SCHEMA = 1


def json_report(plan: Plan, result: WriteResult | None) -> str:
    fixes = set(result.fixed if result else plan.fixes)
    errors: Sequence[FileError] = plan.errors + (result.errors if result else ())
    report = {
        "schema": SCHEMA,
        "versions": {
            name: {"from": str(found.source), "to": str(found.target), "evidence": found.evidence}
            for name, found in plan.versions.items()
        },
        "findings": [asdict(f) | {"fixed": f in fixes} for f in plan.findings],
        "errors": [asdict(error) for error in errors],
        "skipped": [asdict(skipped) for skipped in plan.skipped],
        "warnings": plan.warnings,
    }
    return json.dumps(report, indent=2) + "\n"
