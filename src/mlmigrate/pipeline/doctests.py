"""Migrate the examples in docstrings, each docstring as a small program."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mlmigrate.analysis.modules import Modules
from mlmigrate.analysis.scopes import statements_in
from mlmigrate.errors import SourceError
from mlmigrate.packs import syntax_rules
from mlmigrate.packs.installed import installed_packs, library_names
from mlmigrate.pipeline.batch_analyser import BatchAnalyser
from mlmigrate.plans.checking import Target, settle
from mlmigrate.plans.findings import Change
from mlmigrate.project.reading import Sources, unconnected
from mlmigrate.project.requests import Request
from mlmigrate.ranges import Range
from mlmigrate.rewrite.edits import NOTHING, PageEdit, Substitution
from mlmigrate.rewrite.imports import Removable
from mlmigrate.source.doctests import Doctest, doctests_in
from mlmigrate.source.document import Document
from mlmigrate.source.syntax import Syntax


def doctest_changes(
    sources: Sources, files: Sequence[Path], versions: Mapping[str, Range], request: Request
) -> Iterator[Change]:
    """Yield the changes of these files' doctests. Those of one docstring are made together."""
    old = [installed_packs()[name] for name, span in versions.items() if span.source < span.target]
    may_be_python2 = any(
        pack.is_language and versions[pack.name].earliest.major < 3 for pack in old
    )
    found = {
        file.with_name(f"{file.stem}-{doctest.line}.py"): (sources.documents[file], doctest)
        for file in (files if old and not request.passes else ())
        for doctest in _doctests(sources.documents[file], may_be_python2)
    }
    examples = unconnected({at: doctest.program for at, (_, doctest) in found.items()})
    names = {name for pack in old for name in pack.import_names}
    due = [
        at
        for at, document in examples.documents.items()
        if document.old_syntax or names & examples.groups[at].libraries
        if not _imports_own_namesake(sources.modules, examples, at)
    ]
    if not due:
        return
    editable = {examples.documents[at].path for at in due}
    changes = BatchAnalyser(examples, request, editable).changes(due, versions)
    for at in due:
        own = [change for change in changes if change.finding.path == examples.documents[at].path]
        yield from _in_docstring(own, examples.documents[at], *found[at])


def _doctests(document: Document, may_be_python2: bool) -> Iterator[Doctest]:
    if document.notebook or ">>> " not in document.text:
        return
    syntax = Syntax(document.text)
    lines = statements_in(syntax.module.body, into_scopes=True)
    texts = (n for n in lines if isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant))
    spans = [syntax.span(text) for text in texts]
    is_old = may_be_python2 or document.old_syntax is not None
    yield from doctests_in(document.text, syntax.module, spans, is_old)


def _imports_own_namesake(modules: Modules, examples: Sources, at: Path) -> bool:
    """On its own, the program would take a project's `datasets` for the library."""
    imports = examples.outlines[at].imports
    named = (source for source in imports if source.module.partition(".")[0] in library_names())
    return any(modules.root(source, at, ()) for source in named)


def _in_docstring(
    changes: list[Change], program: Document, file: Document, doctest: Doctest
) -> Iterator[Change]:
    target = Target(program, Removable(library_names(), frozenset()))
    changes, results = settle(sorted(changes, key=Change.order), {program.path: target})
    made = [change.finding for change in changes if not change.is_manual]
    obstacle, text = "", doctest.text
    try:
        text = doctest.with_program(results[program.path].decode()) if made else text
    except (SourceError, SyntaxError) as error:
        obstacle = str(error)
    edit = PageEdit(file.path, 0, NOTHING, None, Substitution(doctest.text, text))
    is_safe = all(finding.confidence == "safe" for finding in made)
    first = doctest.place_of(len(doctest.imports) + 2, 1)
    for change in changes:
        old = change.finding
        place = doctest.place_of(old.line, old.column)
        is_made = old in made and text != doctest.text
        is_blocking = old.impact == "crash" and old.rule != syntax_rules.invalid.id
        if not (is_made or (place and is_blocking)):  # an example is no place for doubts
            continue
        line, column = place or first or (doctest.line, 1)
        message = f"In a doctest: {old.message}"
        finding = replace(old, path=file.path, line=line, column=column, message=message)
        moved = Change(replace(finding, evidence=""), is_dated=change.is_dated)
        if is_made:
            confident = replace(moved.finding, confidence="safe" if is_safe else "likely")
            yield replace(moved, finding=confident, edits=(edit,))
        else:
            yield moved.left_to_user(obstacle) if old in made else moved
