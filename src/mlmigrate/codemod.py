"""migrate's rules as a LibCST command.

python -m libcst.tool codemod -x mlmigrate.codemod.MigrateCommand --no-format PATH
"""

import argparse
import atexit
import hashlib
import os
import pickle
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import libcst
from libcst.codemod import CodemodCommand, CodemodContext

from mlmigrate.cli.migrate import make_plan, selection_for
from mlmigrate.cli.options import HANDED_ON, Options, options_from, shared_parameters, spelt_flags
from mlmigrate.errors import UsageError
from mlmigrate.extensions.libcst_codemod import is_generated
from mlmigrate.plans.plan import contents_of
from mlmigrate.project.reading import no_progress
from mlmigrate.source.discovery import Selection, select_text
from mlmigrate.source.document import Document

__all__ = ["MigrateCommand"]


class _FileResult(NamedTuple):
    data: bytes | None = None
    """It is None if the file stays as it is."""
    warnings: tuple[str, ...] = ()


class MigrateCommand(CodemodCommand):
    DESCRIPTION = "Move old machine-learning code onto today's libraries."

    @staticmethod
    def add_args(arg_parser: argparse.ArgumentParser) -> None:
        for option in shared_parameters(*HANDED_ON, "to_env"):
            flag, text = option.opts[0], getattr(option, "help", None)
            if getattr(option, "is_flag", False):
                arg_parser.add_argument(flag, dest=option.name, help=text, action="store_true")
            else:
                action = "append" if option.multiple else "store"
                arg_parser.add_argument(
                    flag, dest=option.name, help=text, action=action, metavar=option.metavar
                )
        _after_parsing(arg_parser, _plan_ahead)

    def __init__(self, context: CodemodContext, planned: Path | None = None, **flags: Any) -> None:
        super().__init__(context)
        self._planned = planned
        self._flags = flags

    def transform_module_impl(self, tree: libcst.Module) -> libcst.Module:
        name = Path(self.context.filename) if self.context.filename else None
        if self._planned and name:
            stored = _stored(self._planned, name.resolve())
            result = pickle.loads(stored.read_bytes()) if stored.exists() else _FileResult()
        else:
            selection = select_text(tree.bytes, name)
            options = options_from([*spelt_flags(self._flags), "--no-cache", str(name or ".")])
            result = _results(options, selection).get(selection.targets[0], _FileResult())
        for warning in result.warnings:
            self.warn(warning)
        return tree if result.data is None else libcst.parse_module(result.data)


def _after_parsing(
    parser: argparse.ArgumentParser, then: Callable[[argparse.Namespace], None]
) -> None:
    """LibCST gives a command no hook that sees all the paths, so the parser has to provide one."""
    parse = parser.parse_args

    def parse_args(*arguments: Any, **keywords: Any) -> argparse.Namespace:
        parsed: argparse.Namespace = parse(*arguments, **keywords)
        try:
            then(parsed)
        except UsageError as error:
            parser.error(str(error))
        return parsed

    parser.parse_args = parse_args  # type: ignore[method-assign, assignment]


def _plan_ahead(arguments: argparse.Namespace) -> None:
    """Plan for all the paths at once, and leave each file's result where its worker finds it.

    LibCST writes files one by one. Planned one by one, the later ones would be read after the
    edits to the earlier ones, which erase the evidence for changes that span files.
    """
    paths = getattr(arguments, "path", ["-"])
    if "-" in paths:
        return
    options = options_from([*spelt_flags(vars(arguments)), "--", *paths])
    results = _results(options, selection_for(options), arguments.include_generated)
    arguments.planned = Path(tempfile.mkdtemp(prefix="migrate-"))
    atexit.register(shutil.rmtree, arguments.planned, ignore_errors=True)
    for location, result in results.items():
        _stored(arguments.planned, location).write_bytes(pickle.dumps(result))


def _stored(folder: Path, location: Path) -> Path:
    return folder / hashlib.sha256(os.fsencode(location)).hexdigest()


def _results(
    options: Options, selection: Selection, includes_generated: bool = True
) -> Mapping[Path, _FileResult]:
    """A change that needs a file which LibCST will not write is left out whole."""
    plan = make_plan(options, selection, (), no_progress)
    contents = contents_of(plan).unshared()  # LibCST adds no files
    writable = {
        path
        for path, target in contents.targets.items()
        if _is_within_reach(target.document, includes_generated)
    }
    made = contents.only(change.finding for change in contents.chosen if change.paths <= writable)
    fixes = {change.finding for change in made.chosen}
    warnings = defaultdict(list)
    for finding in plan.findings:
        if finding not in fixes:
            warnings[finding.path].append(f"{finding.where}: {finding.rule} {finding.message}")
    for error in plan.errors:
        warnings[error.path].append(f"{error.path}: {error.message}")
    return {
        Path(path).resolve(): _FileResult(made.results.get(path), tuple(warnings[path]))
        for path in {*made.results, *warnings}
    }


def _is_within_reach(document: Document, includes_generated: bool) -> bool:
    if document.location.suffix != ".py" or document.old_syntax:
        return False
    return includes_generated or not is_generated(document.text)
