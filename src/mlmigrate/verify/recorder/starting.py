"""Run a script, or `-m MODULE`, under the recorder. The first argument is the settings' file."""

import importlib
import json
import os
import runpy
import sys
import traceback

from . import chance, printing, variables
from .session import Session


def main():
    with open(sys.argv[1]) as stream:
        settings = json.load(stream)
    session = Session(settings)
    watchers = []
    for name in settings["packs"]:
        watchers += importlib.import_module(
            __name__.rpartition(".")[0] + "." + name
        ).WATCHERS.items()
    _watch_imports(session, watchers)
    chance.watch(session)
    output = sys.stdout = printing.Output(session, sys.stdout)
    printing.watch_logging(session)
    printing.sort_options()
    variables.watch(session)
    try:
        _run(sys.argv[2:])
    except Exception:
        kind, error, trace = sys.exc_info()
        text = printing.decoded(traceback.format_exception_only(kind, error)[-1])
        session.crash(session.places.of_traceback(trace), text.partition("\n")[0])
        raise
    finally:
        sys.settrace(None)
        output.end_line()


def _watch_imports(session, watchers):
    """A library is whole by the time that an import in the project returns."""
    builtins = sys.modules["builtins" if sys.version_info[0] > 2 else "__builtin__"]
    plain_import = builtins.__import__

    def watching_import(*args, **options):
        module = plain_import(*args, **options)
        if watchers and session.places.is_own(sys._getframe(1)):
            for name, watch in list(watchers):
                if name in sys.modules:
                    watchers.remove((name, watch))
                    watch(session)
        return module

    builtins.__import__ = watching_import


def _run(words):
    if words[0] == "-m":
        sys.argv = words[1:]
        sys.path.insert(0, os.getcwd())
        runpy.run_module(words[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = words
        script = os.path.abspath(words[0])
        sys.path.insert(0, os.path.dirname(script))
        runpy.run_path(script, run_name="__main__")
