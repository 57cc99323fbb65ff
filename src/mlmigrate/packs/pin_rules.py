"""The manual pages of the findings about pins."""

from mlmigrate.packs.rules import rule


@rule("pins/raise", on=())
def raise_pin(_: object) -> None:
    """Raise a pin that excludes the target, swap a renamed package, and add what fixes need.

    Covers requirement files, setup.py, setup.cfg, pyproject.toml, Pipfile, conda environments and
    install lines in notebooks. A file moves as a whole: every other pin that cannot stay beside the
    raised ones, or on the target Python, moves too, or goes if nothing uses it. The old pin is the
    evidence for a library's changes, so it moves only together with all of them, and not with
    `--select` or `--ignore`.
    """


@rule("pins/locked", on=())
def locked(_: object) -> None:
    """Report a lock file or Dockerfile that holds a library below the target."""


@rule("pins/unsettled", on=())
def unsettled(_: object) -> None:
    """Report a pin that stays, although it may not install beside those that move.

    migrate may have no data on the package, no release of it may fit or have a wheel, or its
    library may not have been migrated in this run. It may also have wheels only for an earlier
    Python, which the pins are then for. `migrate env` asks the package index, and finds what has to
    give way.
    """


@rule("pins/version-test", on=(), impact="numbers")
def version_test(_: object) -> None:
    """Report a test for one release of a library, which held before and fails on the target.

    After `if lib.__version__.startswith("4"):` the other branch is often for older releases.
    """


RULES = (raise_pin, locked, unsettled, version_test)
