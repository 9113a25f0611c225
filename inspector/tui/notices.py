"""Short messages in a corner of the screen: what was done, what was refused, and what broke."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from textual.actions import SkipAction
from textual.app import App
from textual.css.query import NoMatches
from textual.dom import DOMNode
from textual.message import Message

from inspector.core.errors import InspectorError
from inspector.core.text.safe_text import one_line, sentence


class BugCaught(Message):
    """Tells the app of an unexpected exception that was stopped before it could end the app."""

    def __init__(self, error: Exception) -> None:
        super().__init__()
        self.error = error


def say(app: App[Any], words: str) -> None:
    app.clear_notifications()
    app.notify(one_line(words, 600), markup=False, timeout=3)


@contextmanager
def errors_shown(node: DOMNode) -> Iterator[None]:
    """Shows an error of the node's work in place of raising it. An unexpected one is logged too."""
    app = node.app
    try:
        yield
    except InspectorError as error:
        app.clear_notifications()
        app.notify(sentence(str(error)), severity="error", markup=False, timeout=8)
    except SkipAction:
        raise
    except Exception as error:
        # A screen that closes loses its widgets before its jobs and messages have ended.
        if not (isinstance(error, NoMatches) and _is_closing(node)):
            app.post_message(BugCaught(error))


def _is_closing(node: DOMNode) -> bool:
    stack = node.app.screen_stack
    is_open = node is node.app or any(one in stack for one in node.ancestors_with_self)
    return not (is_open and node.app.is_running)
