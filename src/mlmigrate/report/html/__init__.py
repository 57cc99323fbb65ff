"""One self-contained page: the summary, each change side by side, and what is left to do."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby, zip_longest
from string import Template
from typing import Any

from mlmigrate.errors import FileError
from mlmigrate.impacts import IMPACTS
from mlmigrate.plans.findings import Finding
from mlmigrate.plans.plan import Plan
from mlmigrate.plans.previews import Page, each_alone
from mlmigrate.plans.writing import WriteResult
from mlmigrate.report.hunks import Line, hunks
from mlmigrate.report.items import HEADINGS, Item, by_impact, items_of, rule_totals
from mlmigrate.report.questions import Question, left_to_do, questions_of
from mlmigrate.report.source_lines import SourceLines
from mlmigrate.report.unchecked import not_checked
from mlmigrate.report.wording import (
    count,
    describe_left,
    describe_outcome,
    describe_rule,
    migration_title,
)
from mlmigrate.source.escaping import printable, prose_and_code

_MOST_SHOWN = 3  # of the places of one cause; a click shows the rest


def html_report(plan: Plan, result: WriteResult | None) -> str:
    manual = [finding for finding in plan.findings if finding.confidence == "manual"]
    shown, sources = [*plan.fixes, *manual], SourceLines(plan)
    problems = plan.errors + (result.errors if result else ()) + plan.skipped
    left = f" Left to do by hand: {describe_left(manual)}." if manual else ""
    script = asset("page.js")
    return Template(asset("page.html")).substitute(
        style=asset("page.css"),
        script=script,
        script_hash=script_hash(script),
        title=html_text(migration_title(plan)),
        outcome=f"{describe_outcome(plan, result)}.{left}",
        impacts=_boxes(IMPACTS, Counter(finding.impact for finding in shown)),
        levels=_boxes(("safe", "likely", "manual"), Counter(f.confidence for f in shown)),
        rules="".join(_rule_options(shown)),
        table="".join(_rule_rows(plan.fixes)),
        problems=_problems(problems, plan.warnings),
        unchecked="".join(f"<li>{html_prose(limit)}" for limit in not_checked(plan)),
        questions="".join(_question(question, sources) for question in questions_of(plan)),
        todo="".join(_left(left_to_do(plan), sources)),
        changes="".join(_files(each_alone(plan))),
    )


def script_hash(script: str) -> str:
    """A page's policy lets only the script with this digest run."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def html_text(text: str) -> str:
    return escape(printable(text))


def html_prose(message: str) -> str:
    parts = prose_and_code(message)
    return "".join(f"<code>{escape(p)}</code>" if is_code else escape(p) for p, is_code in parts)


def _rule_options(findings: Sequence[Finding]) -> Iterator[str]:
    for rule, total in sorted(Counter(finding.rule for finding in findings).items()):
        yield f'<option value="{html_text(rule)}">{html_text(rule)} ({total})</option>'


def _boxes(names: Iterable[str], totals: Mapping[Any, int]) -> str:
    return "".join(
        f'<label><input type="checkbox" name="{name}" checked> '
        f"{_badge(name)} {totals[name]}</label>"
        for name in names
    )


def _badge(word: str) -> str:
    return f'<span class="badge {word}">{word}</span>'


def _rule_rows(fixes: Sequence[Finding]) -> Iterator[str]:
    for impact, rule, total in rule_totals(fixes):
        name = f'<button data-pick="{html_text(rule)}">{html_text(rule)}</button>'
        row = f"<td>{total}<td>{_badge(impact)}<td>{name}<td>{html_prose(describe_rule(rule))}"
        yield f"<tr>{row}"


def _problems(errors: Sequence[FileError], warnings: Sequence[str]) -> str:
    items = [f"<code>{html_text(error.path)}</code> {html_text(error.message)}" for error in errors]
    listed = "".join(f"<li>{item}" for item in (*items, *map(html_text, warnings)))
    heading = "<h2>Errors and warnings</h2>"
    return listed and f'<section class="problems">{heading}<ul>{listed}</ul></section>'


def _filters(finding: Finding) -> str:
    kinds = f'data-confidence="{finding.confidence}" data-impact="{finding.impact}"'
    return f'data-rule="{html_text(finding.rule)}" {kinds}'


def _evidence(finding: Finding) -> str:
    return finding.evidence and f'<p class="evidence">{html_prose(finding.evidence)}</p>'


def _heading(finding: Finding) -> str:
    return (
        f"{_badge(finding.impact)} {_badge(finding.confidence)} "
        f'<code class="where">{html_text(finding.where)}</code> '
        f'<span class="rule">{html_text(finding.rule)}</span>'
        f"<p>{html_prose(finding.message)}</p>{_evidence(finding)}"
    )


def _question(question: Question, sources: SourceLines) -> str:
    items = "".join(_todo(item, sources, item.first.cause) for item in items_of(question.findings))
    return (
        f'<section class="group question"><h2>{html_text(question.text)}</h2>'
        f"<p>Run migrate again with <code>{html_text(question.flags)}</code>, "
        "or with <code>-i</code>."
        f"<details><summary>{html_text(question.tally)}</summary>"
        f'<ul class="todo">{items}</ul></details></section>'
    )


def _left(findings: Iterable[Finding], sources: SourceLines) -> Iterator[str]:
    for impact, items in by_impact(findings).items():
        yield f'<section class="group"><h2>Left to do: {HEADINGS[impact].lower()}</h2>'
        yield '<ul class="todo">'
        yield from (_todo(item, sources, item.headline) for item in items)
        yield "</ul></section>"


def _todo(item: Item, sources: SourceLines, headline: str) -> str:
    places = [
        f'<div class="finding place" {_filters(finding)}>'
        f'<code class="where">{html_text(finding.where)}</code> '
        f'<code class="source">{html_text(sources.at(finding))}</code>'
        f"<p>{html_prose(item.own_message(finding))}</p>"
        f"{_evidence(finding)}</div>"
        for finding in item.findings
    ]
    if rest := places[_MOST_SHOWN:]:
        more = f"<summary>{count(len(rest), 'more place')}</summary>"
        places[_MOST_SHOWN:] = [f"<details>{more}{''.join(rest)}</details>"]
    return (
        '<li class="group"><input type="checkbox" aria-label="Done"><div>'
        f'<span class="rule">{html_text(item.first.rule)}</span>'
        f"{_badge(item.first.impact)} {html_prose(headline)}{''.join(places)}</div></li>"
    )


def _files(changes: Iterable[tuple[Finding, list[Page]]]) -> Iterator[str]:
    """The files with the gravest changes come first."""
    paths = [(path, list(group)) for path, group in groupby(changes, lambda c: c[0].path)]
    paths.sort(key=lambda pair: min(IMPACTS.index(finding.impact) for finding, _ in pair[1]))
    for path, group in paths:
        yield f'<details class="group" open><summary>{html_text(path)}</summary>'
        for finding, pages in group:
            yield f'<article class="finding" {_filters(finding)}>'
            yield f"<header>{_heading(finding)}</header>"
            for page in pages:
                is_here = (page.path, page.cell) == (path, finding.cell)
                yield "" if is_here else f"<h4>{html_text(page.title)}</h4>"
                yield f'<table class="diff">{"".join(_rows(page))}</table>'
            yield "</article>"
        yield "</details>"


def _rows(page: Page) -> Iterator[str]:
    yield '<colgroup><col class="number"><col><col class="number"><col></colgroup>'
    for hunk in hunks(page.old, page.new, context=2):
        yield "<tbody>"
        for block in hunk:
            for old, new in zip_longest(block.old, block.new):
                kinds = ("old", "new") if block.is_changed else ("same", "same")
                yield f"<tr>{_side(old, kinds[0])}{_side(new, kinds[1])}"


def _side(line: Line | None, kind: str) -> str:
    if line is None:
        return '<th><td class="none">'
    tag = "del" if kind == "old" else "ins"
    words = (f"<{tag}>{escape(w)}</{tag}>" if mark else escape(w) for w, mark in line.words if w)
    return f'<th>{line.number}<td class="{kind}">{"".join(words)}'
