from mlmigrate.api import Call, Match, fix, rule

_HELPER = '''\
def {name}(name, path):
    """Run a source file as the module `name`."""
    loader = importlib.machinery.SourceFileLoader(name, path)
    spec = importlib.util.spec_from_file_location(name, path, loader=loader)
    module = sys.modules.setdefault(name, importlib.util.module_from_spec(spec))
    module.__file__ = path
    loader.exec_module(module)
    return module'''


@rule(
    "python/load-source",
    on="imp.load_source()",
    changed="3.12",
    errors=["ModuleNotFoundError: No module named 'imp'"],
)
def load_source(call: Call) -> Match | None:
    """Replace `imp.load_source` by a small helper, which also registers the module as it did."""
    if len(call.args) != 2 or call.keywords or call.unpacks:
        return None
    edit = call.function.replace("{f}", f=call.helper("load_source", _HELPER))
    return fix(call, "`imp` is gone.", edit, safe=True)
