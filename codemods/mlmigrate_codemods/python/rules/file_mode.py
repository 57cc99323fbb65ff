from mlmigrate.api import Call, Match, fix, rule
from mlmigrate_codemods.python.common.files import opening


@rule(
    "python/file-mode",
    on=["builtins.open()", "builtins.file()", "gzip.open()"],
    changed="3.0",
    errors=["ValueError: invalid mode: 'rU'"],
    symptoms=[
        "TypeError: write() argument must be str, not bytes",
        "TypeError: a bytes-like object is required, not 'str'",
        "Error: iterator should return strings, not bytes",
        "UnicodeDecodeError: 'utf-8' codec can't decode byte",
    ],
    clue=r"[pP]ickle\.(dump|load)\(",
)
def file_mode(call: Call) -> Match | None:
    """Open a file as binary or as text, according to what is done with it.

    Pickles, checkpoints and packed data need `b`. `csv`, `json.dump`, `print` and lines that are
    handled as strings need text. The mode `U` is gone, and is the default.

         import pickle
        -with open('cache.pkl', 'w') as file:
        +with open('cache.pkl', 'wb') as file:
             pickle.dump([1], file)
    """
    file = opening(call)
    edits = file.mode_edits() if file else []
    if file is None or not edits:
        return None
    if file.is_text != file.was_binary:
        return fix(call, "The mode `U` is gone.", *edits, safe=True)
    use = file.binary_use or file.text_use
    assert use
    message = f"This file has to be opened as {'text' if file.is_text else 'binary'} now."
    is_proved = bool(file.binary_use or file.csv_use)
    return fix(call, message, *edits, safe=is_proved, evidence=f"`{use.text}` at {use.where}")
