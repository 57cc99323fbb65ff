"""Tell Python 2 from Python 3 in code whose syntax fits both."""

import ast
import glob
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from sys import stdlib_module_names

from packaging.version import Version

from mlmigrate.analysis.summary import Import
from mlmigrate.packs.installed import library_names
from mlmigrate.source.document import Document, read_data_file
from mlmigrate.source.git import tracked
from mlmigrate.source.parsing import parse
from mlmigrate.source.roots import project_root
from mlmigrate.versions.clues import Clue

PYTHON_2 = Version("2.7")
_FEWEST_FILES = 2
_SMALL_PROJECT = 3  # files
_ENCODING = re.compile(r"\A(.*\n)?.*coding[:=]")
_TESTED_ON_3 = re.compile(
    r"""(?imx) ^envlist\s*=.*\bpy\{?3
    | ^[^#\n]*python(?:[-_]version)?\s*[:=] [\s\["',-]* (?:2\.\d[\s"',-]+)* 3\.\d"""
)
_HABITS = {
    "asks for python3": re.compile(r"\A#!.*python3"),
    "imports `six`": re.compile(r"(?m)^(from|import) six\b"),
    "falls back on `pickle`": re.compile(r"except\b.*:\s+import _?pickle\b"),
    "tests for Python 3": re.compile(r"sys\.version_info(\[0\]|\.major)? *(<|>=|==) *\(?3\b"),
}


def with_dialect(
    clues: Sequence[Clue], by_file: Sequence[Sequence[Clue]], documents: Iterable[Document]
) -> list[Clue]:
    """Weigh the names that only Python 2 has, such as `xrange`.

    A port to Python 3 may leave one in code that never runs. So they settle Python 2 only if they
    are in several files and nothing speaks for Python 3, and one file of many contradicts nothing.
    """
    signs = [clue for clue in clues if clue.is_leftover]
    if not signs:
        return list(clues)
    files = sum(any(clue.is_leftover for clue in found) for found in by_file)
    if any(clue.low and clue.low > PYTHON_2 for clue in clues):
        is_stray = files < _FEWEST_FILES and len(by_file) > _SMALL_PROJECT
        return [clue for clue in clues if not (is_stray and clue.is_leftover)]
    if files < _FEWEST_FILES or any(map(python_3_habit, documents)):
        return list(clues)
    text = f"{signs[0].text}, and nothing speaks for Python 3"
    return [*clues, Clue(None, PYTHON_2, text, is_hint=True)]


def compiled_by_python_3(documents: Sequence[Document]) -> Iterator[Clue]:
    """A committed `.pyc` shows what its authors ran. Any other may be from today's attempt."""
    cached = [d for d in documents if d.location.with_name("__pycache__").is_dir()]
    for document in (d for d in cached if not d.old_syntax):
        file = document.location
        if tracked(file.parent, f"__pycache__/{glob.escape(file.stem)}.cpython-3*.pyc"):
            yield Clue(Version("3.0"), None, f"{document.path} has a .pyc of Python 3 in git")
            return


def implicit_imports(
    document: Document, imports: Iterable[Import], files: Collection[Path]
) -> Iterator[Clue]:
    """In Python 3, a package's `__init__.py` does not find its modules by their bare names."""
    file = document.location
    if file.name != "__init__.py" or "sys.path" in document.text or "try:" in document.text:
        return
    for name in sorted({found.module.partition(".")[0] for found in imports if not found.level}):
        is_elsewhere = name in stdlib_module_names or name in library_names()
        if file.with_name(f"{name}.py") in files and not is_elsewhere:
            text = f"{document.path} imports {name} as only Python 2 could"
            yield Clue(None, None, text, is_leftover=True)


def tested_on_python_3(folder: Path) -> str:
    """Return the name of a file by which the project's tests run on Python 3."""
    root = project_root(folder)
    files = [root / ".travis.yml", root / "tox.ini", *sorted(root.glob(".github/workflows/*.y*ml"))]
    return next((file.name for file in files if _TESTED_ON_3.search(read_data_file(file))), "")


def python_3_habit(document: Document) -> str:
    """Return what shows that the file was meant to run on Python 3, if not only there."""
    text = document.text
    if document.old_syntax:
        return ""
    if document.notebook and (document.notebook.python or "").startswith("3"):
        return "names a kernel of Python 3"
    if not (text.isascii() or document.notebook or _ENCODING.match(text)):
        return "is not ASCII and names no encoding"
    if "print(" in text and "print_function" not in text:
        for node in ast.walk(parse(text).module):
            match node:
                case ast.Call(ast.Name("print"), [_, _, *_]):  # Python 2 would show a tuple
                    return "calls `print` with several values"
    return next((habit for habit, pattern in _HABITS.items() if pattern.search(text)), "")
