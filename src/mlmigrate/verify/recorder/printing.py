"""Note what the project's own statements print or log. What libraries print changes with them."""

import argparse
import logging
import sys

_MOST_REPEATS = 500  # of a statement in one step
_LONGEST = 20000  # characters
_HELPERS = ("pprint", "json", "csv")


class Output(object):
    """This stands in for `sys.stdout`."""

    def __init__(self, session, stream):
        self._session = session
        self._stream = stream
        self._place = None
        self._text = ""

    def __getattr__(self, name):
        return getattr(self._stream, name)

    def write(self, text):
        written = self._stream.write(text)
        caller = sys._getframe(1)
        while caller.f_back and caller.f_globals.get("__name__") in _HELPERS:
            caller = caller.f_back
        if self._session.places.is_own(caller):
            place = self._session.places.current()
            if place != self._place:
                self.end_line()
            self._place = place
            self._text += decoded(text)
            if self._text.endswith("\n"):
                self.end_line()
        return written

    def end_line(self):
        text, self._text = self._text, ""
        _observe(self._session, text, self._place)


def watch_logging(session):
    """Only the message counts, since its prefix may hold a line number or a process's id."""
    original = logging.Logger.callHandlers

    def call_handlers(logger, record):
        original(logger, record)
        if session.places.path_of(record.pathname) is not None:
            try:
                text = record.getMessage()
            except (TypeError, ValueError):  # logging has said so, and goes on
                return
            _observe(session, decoded(text), session.places.current())

    logging.Logger.callHandlers = call_handlers


def sort_options():
    """Many scripts print their options, which argparse sorted by name before Python 3.9."""
    argparse.Namespace._get_kwargs = lambda options: sorted(vars(options).items())


def _observe(session, text, place):
    if text and place and session.wants("printed", place, _MOST_REPEATS):
        session.observe("printed", "", [], place, text=text[:_LONGEST])


def decoded(text):
    return text.decode("utf-8", "replace") if isinstance(text, bytes) else text
