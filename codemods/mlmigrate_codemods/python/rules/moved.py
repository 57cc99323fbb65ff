from mlmigrate.api import Match, Moves, Node, fix, rule
from mlmigrate_codemods.python.common.packages import is_hidden_by_sibling


def _from(old: str, new: str, names: str) -> dict[str, str | None]:
    return {f"{old}.{name}": f"{new}.{name}" for name in names.split()}


_MODULES = {
    "BaseHTTPServer": "http.server",
    "ConfigParser": "configparser",
    "HTMLParser": "html.parser",
    "Queue": "queue",
    "SimpleHTTPServer": "http.server",
    "SocketServer": "socketserver",
    "Tkinter": "tkinter",
    "__builtin__": "builtins",
    "cPickle": "pickle",
    "commands": "subprocess",
    "cookielib": "http.cookiejar",
    "copy_reg": "copyreg",
    "htmlentitydefs": "html.entities",
    "httplib": "http.client",
    "thread": "_thread",
    "urlparse": "urllib.parse",
    "xmlrpclib": "xmlrpc.client",
}
_URLS = {
    **_from("urllib", "urllib.request", "urlopen urlretrieve urlcleanup URLopener FancyURLopener"),
    **_from("urllib", "urllib.request", "pathname2url url2pathname getproxies"),
    **_from("urllib", "urllib.parse", "quote quote_plus unquote unquote_plus urlencode"),
    **_from("urllib", "urllib.error", "ContentTooShortError"),
    "urllib2": "urllib.request",
    **_from("urllib2", "urllib.error", "HTTPError URLError"),
    **_from("urllib2", "urllib.parse", "quote unquote"),
    "urllib2.urlparse": "urllib.parse",
    "urllib2.httplib": "http.client",
}
_TYPES = {
    **{
        f"types.{name}Type": name.lower()
        for name in ("Dict", "Float", "Int", "List", "Slice", "Tuple", "Type")
    },
    "types.BooleanType": "bool",
    "types.DictionaryType": "dict",
    "types.LongType": "int",
    "types.StringType": "str",
    "types.UnicodeType": "str",
}
_MOVES = Moves(
    "python",
    {
        "3.0": {
            **_MODULES,
            **_URLS,
            **_TYPES,
            **_from("UserDict", "collections", "UserDict"),
            **_from("UserList", "collections", "UserList"),
            "ConfigParser.SafeConfigParser": "configparser.ConfigParser",
            "itertools.ifilterfalse": "itertools.filterfalse",
            "itertools.izip_longest": "itertools.zip_longest",
            "os.getcwdu": "os.getcwd",
            "sets.ImmutableSet": "frozenset",
            "sets.Set": "set",
            "string.atof": "float",
            "string.atoi": "int",
            "string.atol": "int",
            "string.letters": "string.ascii_letters",
            "string.lowercase": "string.ascii_lowercase",
            "string.uppercase": "string.ascii_uppercase",
            "sys.maxint": "sys.maxsize",
            "types.StringTypes": "(str,)",
        },
        "3.8": {"time.clock": "time.process_time"},
        "3.9": {
            "base64.decodestring": "base64.decodebytes",
            "base64.encodestring": "base64.encodebytes",
            "fractions.gcd": "math.gcd",
        },
        "3.12": {
            **_from("distutils.core", "setuptools", "Command Extension setup"),
            **_from("distutils.extension", "setuptools", "Extension"),
            "configparser.SafeConfigParser": "configparser.ConfigParser",
            "distutils.spawn.find_executable": "shutil.which",
            "imp.new_module": "types.ModuleType",
            "imp.reload": "importlib.reload",
            "pkg_resources.DistributionNotFound": "importlib.metadata.PackageNotFoundError",
            "pkg_resources.parse_version": "packaging.version.parse",
        },
        "3.13": {"pipes.quote": "shlex.quote"},
    },
)


@rule(
    "python/moved",
    on=_MOVES.triggers,
    changed="3.0",
    errors=[
        "ModuleNotFoundError: No module named 'cPickle'",
        "AttributeError: module 'urllib' has no attribute 'urlretrieve'",
    ],
)
def moved(node: Node) -> Match | None:
    """Follow the modules and names of the standard library that only moved.

    `time.clock` becomes `process_time`, as on Unix. On Windows it was what `perf_counter` is.
    `math.gcd` is never negative, whereas `fractions.gcd` took the sign of its second argument.

        -import cPickle
        +import pickle
        -data = cPickle.dumps([1])
        +data = pickle.dumps([1])
    """
    path = node.import_path
    match = _MOVES.match(node)
    if not (match and path) or is_hidden_by_sibling(node, path):
        return None
    if path == "time.clock":
        evidence = "it was CPU time on Unix; on Windows, use `time.perf_counter`"
        return fix(node, match.message, *match.edits, safe=False, evidence=evidence)
    return match
