"""The names that the standard library has lost, and what to do about the common ones."""

from pathlib import Path

from mlmigrate.api import Removals

_ADVICE = {
    "distutils": "Use `setuptools`, `packaging.version` or `shutil`.",
    "UserDict": "Use `collections.UserDict`. For `DictMixin`, extend `collections.abc.Mapping`.",
    "imp": "Use `importlib`.",
    "inspect.getargspec": "Use `inspect.getfullargspec` or `inspect.signature`.",
    "pkg_resources": "Use `importlib.resources`, `importlib.metadata` or `packaging`.",
}

# pkg_resources came with setuptools, which new environments have lacked since 3.12.
REMOVED = Removals(
    "python", Path(__file__).with_suffix(".tsv"), _ADVICE, older={"pkg_resources": ("3.11", "3.12")}
)
