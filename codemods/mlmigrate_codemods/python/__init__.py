"""Python and its standard library."""

from mlmigrate.api import Pack, rules_in
from mlmigrate_codemods.python.history import HISTORY
from mlmigrate_codemods.python.releases import INTRODUCED, RELEASES, version_names
from mlmigrate_codemods.python.removed import REMOVED

# Those that rules take names from or send them to. Their imports go once they are unused.
_MODULES = (
    "ConfigParser HTMLParser Queue StringIO UserDict __builtin__ base64 builtins cPickle cStringIO "
    "cgi collections collections.abc configparser cookielib distutils fractions functools html "
    "html.entities html.parser htmlentitydefs http.client http.cookiejar http.server httplib imp "
    "importlib.machinery importlib.metadata importlib.resources importlib.util inspect io "
    "itertools packaging.version pickle pkg_resources queue sets string sys time types "
    "urllib.error urllib.parse urllib.request urllib2 urlparse xmlrpc.client xmlrpclib "
    "BaseHTTPServer SimpleHTTPServer"
)

pack = Pack(
    name="python",
    releases=RELEASES,
    rules=rules_in(f"{__name__}.rules"),
    introduced=INTRODUCED,
    modules=_MODULES.split(),
    removed=REMOVED,
    version_names=version_names,
    history=HISTORY,
    is_language=True,
)
