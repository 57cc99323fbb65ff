"""Rows for what changed in the calls of a function, a constructor or a method."""

import ast
from collections.abc import Mapping
from dataclasses import replace

from mlmigrate.frozen import frozen
from mlmigrate.impacts import Impact
from mlmigrate.nodes.kinds import Call
from mlmigrate.packs.binding.arguments import Arguments
from mlmigrate.packs.binding.constants import ANY_VALUE
from mlmigrate.packs.binding.rewriting import holes_in, replace_call
from mlmigrate.packs.binding.signature import UNDECLARED, Parameters, parse_parameters
from mlmigrate.packs.tables.kept import Kept
from mlmigrate.packs.tables.rows import COMMON_KEYS, Library, Terms, read_terms
from mlmigrate.packs.tables.sections import Section
from mlmigrate.ranges import Range

_ACTIONS = (
    "keyword-only",
    "values",
    "combine",
    "rename",
    "drop",
    "old-default",
    "add",
    "successor",
    "becomes",
)
KEYS = (*COMMON_KEYS, "call", "parameters", "guess", "when", "unless", "advice", *_ACTIONS)

_Values = Mapping[str, list[str]]


@frozen
class CallRow:
    terms: Terms
    names: list[str]
    parameters: Parameters
    guesses: bool
    """It also applies to a receiver of unknown class."""
    when: _Values
    unless: _Values
    first_keyword_only: int | None
    values: Mapping[str, Mapping[str, str]]
    combined: Mapping[str, str]
    renamed: Mapping[str, str]
    dropped: _Values
    old_defaults: Mapping[str, str]
    added: Mapping[str, str]
    successor: str
    template: str
    advice: str
    only_reports: bool

    def apply(self, arguments: Arguments, versions: Range) -> None:
        if not self.terms.is_due(versions):
            return
        arguments.bind(self.parameters)
        if not all(arguments.has(name, values) for name, values in self.when.items()):
            return
        if any(arguments.has(name, values) for name, values in self.unless.items()):
            return
        before = arguments.findings
        if self.only_reports:
            arguments.report(self.advice)
        self._change_arguments(arguments, versions.starts_before(self.terms.release))
        self._change_call(arguments)
        if arguments.findings > before:
            if self.terms.note:
                arguments.say(self.terms.note)
            if doubt := self.terms.doubt_for(versions):
                arguments.doubt(doubt)

    @property
    def only_keeps_meaning(self) -> bool:
        """It says whether the row does nothing to code that is as new as its release."""
        others = (self.renamed, self.dropped, self.values, self.combined, self.added)
        is_plain = not (any(others) or self.successor or self.template or self.only_reports)
        return self.terms.is_silent or (is_plain and self.first_keyword_only is None)

    @property
    def retired_keywords(self) -> list[str]:
        """The keywords that the row does away with, if that is all that it does."""
        others = (self.values, self.added, self.old_defaults, self.successor, self.template)
        if any(others) or self.when or self.unless or self.first_keyword_only is not None:
            return []
        return [*self.renamed, *self.dropped]

    def impact_on(self, call: Call, kept: Kept) -> Impact | None:
        """The answer is None where neither the row nor the data says that the call still runs."""
        if self.terms.impact:
            return self.terms.impact
        passed = [name for name in self.retired_keywords if name in call.keywords]
        callees = [call.qualname] if call.qualname in self.names else self.names
        if passed and all(kept.has_keyword(c, name) for c in callees for name in passed):
            return "warning"
        return None

    def _change_arguments(self, arguments: Arguments, is_code_older: bool) -> None:
        if self.first_keyword_only is not None:
            arguments.name_from(self.first_keyword_only, self._shift_message())
        if not is_code_older and (self.dropped or self.renamed or self.combined):
            # In newer code, the position of a parameter that is gone belongs to another.
            arguments.bind(Parameters(defaults=self.parameters.defaults))
        for name, values in self.values.items():
            arguments.respell(name, values, self.renamed.get(name, ""))
        for new, template in self.combined.items():
            arguments.combine(holes_in(template), new, template)
        for old, new in self.renamed.items():
            if old not in self.values:
                arguments.rename(old, new)
        for name, idle in self.dropped.items():
            arguments.drop(name, idle, self.advice)
        arguments.bind(self.parameters)
        old_defaults = self.old_defaults if is_code_older else {}
        if _has_star(arguments) and self._replaces_positional() and (old_defaults or self.added):
            arguments.report("Its parameters have changed. Pass by name what `*` unpacks.")
            return
        for name, code in old_defaults.items():
            arguments.add(name, code)
        for name, code in self.added.items():
            arguments.add(name, code, f"`{name}={code}` has to be written out now.")

    def _replaces_positional(self) -> bool:
        """Whether it drops or respells a parameter that `*` may fill."""
        combined = (name for template in self.combined.values() for name in holes_in(template))
        return not {*self.values, *self.dropped, *combined}.isdisjoint(self.parameters.positional)

    def _shift_message(self) -> str:
        """In a silent row the call still binds, but to other parameters."""
        if not self.terms.is_silent or self.first_keyword_only is None:
            return ""
        name = self.parameters.positional[self.first_keyword_only]
        return f"A new parameter stands before `{name}`."

    def _successor_for(self, call: Call) -> str:
        """A name that stays in its module keeps the call's own way to that module."""
        module, _, last = self.successor.rpartition(".")
        old = call.ast.func.attr if isinstance(call.ast.func, ast.Attribute) else None
        return last if old and f"{module}.{old}" in self.names else self.successor

    def _change_call(self, arguments: Arguments) -> None:
        call = arguments.call
        old = call.qualname or call.method or call.function.text
        if self.successor:
            arguments.say(f"`{old}` is now `{self.successor}`.")
            is_reordered = self.first_keyword_only is not None or self._replaces_positional()
            if is_reordered and _has_star(arguments):
                arguments.report("Rename it, and pass by name what `*` unpacks.")
            elif call.method or call.qualname in self.names:
                arguments.edit(call.function.rename(self._successor_for(call)))
            else:  # a subclass or a `partial` names it elsewhere
                arguments.report("Rename it and change the arguments together.")
        if self.template:
            arguments.say(f"`{old}` {'has changed' if '{call}' in self.template else 'is gone'}.")
            is_direct = call.method != "__init__" and call.qualname != "functools.partial"
            if not (is_direct and replace_call(arguments, self.template, self.parameters)):
                shown = self.template.replace("{", "").replace("}", "")
                arguments.report(self.advice or f"Write `{shown}`.")


def _has_star(arguments: Arguments) -> bool:
    return any(isinstance(argument.ast, ast.Starred) for argument in arguments.positional)


def read_call_row(row: Section, library: Library) -> CallRow:
    row.allow(KEYS)
    row.require("call")
    actions = [key for key in _ACTIONS if key in row]
    if not actions and "advice" not in row:
        row.refuse(f"a call needs advice, or one of {', '.join(_ACTIONS)}")
    for name in row.names("call"):
        if "." not in name:
            row.refuse(f"call = {name!r} needs its module, as in {library.name}.{name}")
    parameters = _parameters(row)
    terms = read_terms(row, library, "old-default" if actions == ["old-default"] else "arguments")
    if actions == ["old-default"]:
        terms = replace(terms, impact=terms.impact or "numbers")
    return CallRow(
        terms=terms,
        names=row.names("call"),
        parameters=parameters,
        guesses=row.flag("guess"),
        when=_listed_values(row, "when"),
        unless=_listed_values(row, "unless"),
        first_keyword_only=_first_keyword_only(row, parameters),
        values={name: _respellings(row.section("values"), name) for name in row.section("values")},
        combined=_single_values(row, "combine"),
        renamed=_keywords(row, "rename"),
        dropped=_listed_values(row, "drop"),
        old_defaults=_single_values(row, "old-default"),
        added=_single_values(row, "add"),
        successor=row.code("successor") if "successor" in row else "",
        template=_template(row, parameters),
        advice=row.sentence("advice"),
        only_reports=not actions,
    )


def _parameters(row: Section) -> Parameters:
    try:
        return parse_parameters(row.text("parameters")) if "parameters" in row else UNDECLARED
    except ValueError as error:
        row.refuse(f"parameters: {error}")


def _first_keyword_only(row: Section, parameters: Parameters) -> int | None:
    if "keyword-only" not in row:
        return None
    position = parameters.position(row.text("keyword-only"))
    if position is None:
        row.refuse("keyword-only must name one of the row's positional parameters")
    return position


def _template(row: Section, parameters: Parameters) -> str:
    template = row.code("becomes") if "becomes" in row else ""
    known = {"self", "call", *parameters.positional, *parameters.defaults}
    if strays := set(holes_in(template)) - known:
        row.refuse(f"becomes uses {{{min(strays)}}}, which is not among the row's parameters")
    return template


def _keywords(row: Section, key: str) -> dict[str, str]:
    names = row.mapping(key)
    for name in (*names, *names.values()):
        if not name.isidentifier():
            row.refuse(f"{key}: {name!r} is no parameter's name")
    return names


def _listed_values(row: Section, key: str) -> _Values:
    """A list of names stands for a table in which each may have any value."""
    if not row.is_table(key):
        return {name: [ANY_VALUE] for name in row.names(key)}
    values = row.section(key)
    return {name: values.codes(name) for name in values}


def _single_values(row: Section, key: str) -> dict[str, str]:
    values = row.section(key)
    return {name: values.code(name) for name in values}


def _respellings(values: Section, name: str) -> dict[str, str]:
    codes = values.section(name)
    return {codes.checked_code(old, name): codes.code(old) for old in codes}
