"""What dates Python code."""

from mlmigrate.api import History, Release

_DATES = {
    "2.7": "2010-07-03",
    "3.4": "2014-03-16",
    "3.5": "2015-09-13",
    "3.6": "2016-12-23",
    "3.7": "2018-06-27",
    "3.8": "2019-10-14",
    "3.9": "2020-10-05",
    "3.10": "2021-10-04",
    "3.11": "2022-10-24",
    "3.12": "2023-10-02",
    "3.13": "2024-10-07",
}
_SINCE = {
    "3.0": "<super()> <annotation> <nonlocal> urllib.request* builtins.open(encoding=)",
    "3.2": "os.makedirs(exist_ok=) functools.lru_cache concurrent.futures*",
    "3.3": "<yield?from> builtins.FileNotFoundError time.perf_counter builtins.print(flush=)",
    "3.5": "<@> <async?def> subprocess.run math.inf",
    "3.6": "<f-string> <variable?annotation> random.choices",
    "3.7": "dataclasses* __future__.annotations contextlib.nullcontext",
    "3.8": "<:=> functools.cached_property typing.Literal typing.Protocol math.prod",
    "3.9": "functools.cache .removeprefix() .removesuffix()",
    "3.10": "<match> itertools.pairwise builtins.zip(strict=)",
    "3.11": "tomllib* typing.Self",
}
# As the syntax stage calls them.
_PYTHON_2 = "<print?statements> <exec?statements> <*with?a?comma> <backquotes> <tuple?parameters>"
# Only well-known ones: a package that is named after an import may be anyone's.
_SAME_NAME = (
    "gensim gym h5py imageio joblib matplotlib networkx nltk psutil requests seaborn six tqdm"
)
_PROVIDERS = {
    **{name: name for name in _SAME_NAME.split()},
    "absl": "absl-py",
    "cv2": "opencv-python",
    "skimage": "scikit-image",
    "tensorboardX": "tensorboardx",
}

HISTORY = History(
    packages={"python": None},
    unlisted={name: Release(f"python=={name}", date) for name, date in _DATES.items()},
    idioms={
        **{glob: f"{first}.." for first, globs in _SINCE.items() for glob in globs.split()},
        **dict.fromkeys(_PYTHON_2.split(), "..2.7"),
    },
    providers=_PROVIDERS,
)
