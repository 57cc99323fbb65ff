from mlmigrate.api import Call, Match, fix, rule
from mlmigrate_codemods.python.common.codecs import text_codec
from mlmigrate_codemods.python.common.era import is_python2


@rule(
    "python/json-encoding",
    on=[f"json.{name}()" for name in ("load", "loads", "dump", "dumps")],
    changed="3.9",
    errors=["TypeError: JSONDecoder.__init__() got an unexpected keyword argument 'encoding'"],
)
def json_encoding(call: Call) -> Match | None:
    """Drop the `encoding` of `json`'s functions, which Python 3 first ignored and now refuses.

     import json
    -data = json.loads('[]', encoding='utf-8')
    +data = json.loads('[]')
    """
    encoding = call.arg(None, "encoding")
    if encoding is None:
        return None
    is_usual = text_codec(call, position=None) == "utf-8" or not is_python2(call)
    return fix(call, "`json` takes no `encoding` now.", encoding.delete(), safe=is_usual)
