"""What a person sees: colours and the progress bar."""

from __future__ import annotations

import io
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple, TextIO

from mlmigrate.project.reading import Progress as ProgressCallback
from mlmigrate.source.escaping import printable

if TYPE_CHECKING:  # rich is slow to import, and output to a file needs none of it
    from rich.console import Console
    from rich.text import Text

_QUIET_SECONDS = 0.5


class StyledLine(NamedTuple):
    pieces: list[tuple[str, str]]
    """Each is a text with its style."""

    @property
    def plain(self) -> str:
        return "".join(text for text, _ in self.pieces)

    def __rich__(self) -> Text:
        from rich.text import Text

        return Text.assemble(*self.pieces)


def console_for(stream: TextIO) -> Console:
    from rich.console import Console

    is_plain = bool(os.environ.get("NO_COLOR")) or not stream.isatty()
    return Console(
        file=stream,
        color_system=None if is_plain else "auto",
        soft_wrap=True,
        highlight=False,
        markup=False,
        emoji=False,
    )


def line(*pieces: str | tuple[str, str]) -> StyledLine:
    styled = [(piece, "") if isinstance(piece, str) else piece for piece in pieces]
    return StyledLine([(printable(text), style) for text, style in styled])


def show_lines(lines: Iterable[StyledLine], stream: TextIO) -> None:
    if stream.isatty():
        console = console_for(stream)
        for styled in lines:
            console.print(styled)
    else:
        stream.writelines(f"{styled.plain.expandtabs()}\n" for styled in lines)
        stream.flush()


def show_diff(diff: bytes, stream: TextIO) -> None:
    from rich.text import Text

    console = console_for(stream)
    styles = {"+": "green", "-": "red", "@": "cyan", "\\": "dim"}
    text = Text()
    for raw in io.BytesIO(diff):
        shown = printable(raw.decode(errors="replace").rstrip("\r\n"))
        is_header = shown.startswith(("--- a/", "+++ b/", '--- "a/', '+++ "b/'))
        text.append(shown + "\n", "bold" if is_header else styles.get(shown[:1]))
    console.print(text, end="")


@contextmanager
def progress_bar() -> Iterator[ProgressCallback]:
    """The bar appears only on a terminal, and only once the work has proved long."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich.progress import MofNCompleteColumn, Progress  # it is slow to import

    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    bar = Progress(*columns, console=console_for(sys.stderr), transient=True, redirect_stdout=False)
    task, start = bar.add_task(""), time.monotonic()

    def advance(stage: str, done: int, total: int) -> None:
        bar.update(task, description=stage, completed=done, total=total)
        if time.monotonic() - start > _QUIET_SECONDS:
            bar.start()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
