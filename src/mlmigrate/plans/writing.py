"""Write a plan's results to the user's files."""

from dataclasses import dataclass, replace
from pathlib import Path

from mlmigrate.errors import FileError, SourceError
from mlmigrate.plans.contents import Contents
from mlmigrate.plans.findings import Finding
from mlmigrate.plans.undo import Undo, save_undo
from mlmigrate.source.discovery import display_path
from mlmigrate.source.git import git_can_restore
from mlmigrate.source.writing import WriteFailure, check_writable, replace_files


@dataclass(frozen=True)
class WriteResult:
    written: tuple[str, ...]
    fixed: tuple[Finding, ...]
    errors: tuple[FileError, ...]
    undo_patch: Path | None
    """The reverse patch is saved unless git can restore every file."""
    undo_command: str | None


def write(contents: Contents) -> WriteResult:
    errors = []
    for path in sorted(contents.results):
        document = contents.targets[path].document
        try:
            check_writable(document.location, document.data)
        except SourceError as error:
            errors.append(FileError(path, str(error)))
    if errors:
        contents = _without(contents, {error.path for error in errors})
    return _write(contents, errors)


def _without(contents: Contents, refused: set[str]) -> Contents:
    """Leave out every change, and every ignore comment, that touches one of the refused files."""
    targets = {
        path: replace(target, comments=()) if path in refused else target
        for path, target in contents.targets.items()
    }
    possible = [change.finding for change in contents.chosen if not change.paths & refused]
    return replace(contents, targets=targets).only(possible)


def _write(contents: Contents, errors: list[FileError]) -> WriteResult:
    paths = {contents.targets[path].document.location: path for path in sorted(contents.results)}
    files = dict(contents.side_files)
    for location, path in paths.items():
        files[location] = contents.targets[path].document.data, contents.results[path]
    undo = Undo(None, None)
    try:
        if files:
            undo = undo if git_can_restore(files) else save_undo(files)
            replace_files(files)
    except WriteFailure as failure:
        errors.append(
            FileError(display_path(failure.location), f"{failure}; so no file was changed")
        )
    except SourceError as error:
        errors += [FileError(path, f"was not written, as {error}") for path in paths.values()]
    except KeyboardInterrupt:
        errors += [FileError(path, "was not written: interrupted") for path in paths.values()]
    else:
        fixed = tuple(change.finding for change in contents.chosen)
        return WriteResult(tuple(paths.values()), fixed, tuple(errors), *undo)
    if undo.patch:
        undo.patch.unlink()
    return WriteResult((), (), tuple(errors), None, None)
