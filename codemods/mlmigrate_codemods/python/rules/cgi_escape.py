from mlmigrate.api import Call, Match, fix, rule


@rule(
    "python/cgi-escape",
    on="cgi.escape()",
    changed="3.8",
    errors=["AttributeError: module 'cgi' has no attribute 'escape'"],
)
def cgi_escape(call: Call) -> Match | None:
    """Use `html.escape`, which also escapes quotes unless it is told not to.

    -import cgi
    +import html
    -cell = cgi.escape('a < b')
    +cell = html.escape('a < b', quote=False)
    """
    edits = [call.function.rename("html.escape")]
    if not call.passes(1, "quote"):
        edits.append(call.add_argument("quote", "False"))
    # With quotes, `'` is now escaped as well as `"`.
    return fix(call, "`cgi.escape` is gone.", *edits, safe=not call.passes(1, "quote"))
