"""Marks the tests that need a real part, so that `pytest -m "not slow"` runs all the others quickly.

A test gets its marks from the fixtures and drivers that it uses. One that reaches a real part in another way
must carry the mark itself, and fails without it.
"""

import inspect
import re
import sys
from functools import cache, wraps
from importlib import import_module
from multiprocessing.process import BaseProcess
from types import CodeType

import pytest

from inspector.align.encoders import choice
from inspector.align.encoders.lexical import LexicalEncoder
from inspector.align.encoders.minilm import MiniLMEncoder
from inspector.align.encoders.transformer import TransformerEncoder
from inspector.execute.servers.connection import Connection
from inspector.lessons.retrieval.dino import Dino

# Each mark, with what it stands for and the fixtures and drivers that bring it. The slowest parts come first.
PARTS = {
    "install": ("a fresh install", {"install"}),
    "model": ("a local chat model", {"local_models"}),
    "database": ("a PostgreSQL server", {"postgres"}),
    "terminal": ("a pseudo-terminal", {"Terminal", "pexpect"}),
    "encoder": ("a model that embeds texts or images", {"snap_compare", "EMBEDDER"}),
    "browser": ("Chromium", {"page_facts"}),
    "mcp": ("an MCP server", {"npm_program", "trouble", "TROUBLE", "TOOLBOX"}),
    "process": ("Python in a process of its own", {"executable", "offline", "run_arguments"}),
    "data": ("the real runs in ../shared", {"m3bench", "shared_data", "real_logs", "SHARED", "TAU_BENCH"}),
    "search": ("a long random search for crashes", set()),
}
# One worker runs all the tests of such a part, so that it is started once.
# The tests of M³-Bench follow those of the install, which has embedded it by then.
_STARTED_ONCE = ("install", "model", "database")
# `m3inspect` starts a process only for the `offline` fixture, and the editor is a script of three lines.
_QUICK_HELPERS = {"m3inspect", "replacing_editor"}
# What gives away a real part in a test without a mark.
_METHODS = (
    (MiniLMEncoder, "embed", "encoder"),
    (TransformerEncoder, "embed", "encoder"),
    (Dino, "__init__", "encoder"),
    (Connection, "_started", "mcp"),
    (BaseProcess, "start", "process"),
)
_PROGRAMS = {
    "process": r"-m (inspector|scripts)|(import|from) inspector",
    "mcp": r"node_modules|trouble_server",
    "browser": r"^\S*chromium",
}
_reached = set()
_is_quick = False


def tries(count):
    """How many cases a random search tries. Among the quick tests alone, it tries a fifth of them."""
    return -(-count // 5) if _is_quick else count


def pytest_configure(config):
    global _is_quick
    _is_quick = config.option.markexpr == "not slow"
    config.addinivalue_line("markers", "slow: added to each test that has one of the marks below")
    for mark, (meaning, _) in PARTS.items():
        config.addinivalue_line("markers", f"{mark}: {meaning}")
    sys.addaudithook(_note_programs)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Also puts the slow tests first, so that no worker is left alone with one at the end."""
    rank = {}
    for item in items:
        fixtures = [one.func for several in item._fixtureinfo.name2fixturedefs.values() for one in several]
        names = {one.__name__ for one in fixtures}.union(*map(_names_used_by, [item.function, *fixtures]))
        marks = [mark for mark, (_, uses) in PARTS.items() if uses & names or item.get_closest_marker(mark)]
        for mark in marks:
            item.add_marker(mark)
        if marks:
            item.add_marker("slow")
            group = marks[0] if marks[0] in _STARTED_ONCE else "install" * ("m3bench" in names)
            if group and not item.get_closest_marker("xdist_group"):
                item.add_marker(pytest.mark.xdist_group(group))
        rank[item] = list(PARTS).index(marks[0]) if marks else len(PARTS)
    items.sort(key=rank.get)
    if not _is_quick and any(item.get_closest_marker("slow") for item in items):
        # It keeps the standard error that it finds, which during a command is that command's own.
        import_module("mcp.client.stdio")


@cache
def _names_used_by(function):
    """The names in a function, and in the tests' own functions that it calls."""
    found, seen, waiting = set(), set(), [function]
    while waiting:
        one = inspect.unwrap(waiting.pop())
        if inspect.isfunction(one) and one.__module__.startswith("tests.") and one not in seen:
            seen.add(one)
            names = _names_in(one.__code__)
            found |= names
            waiting += [one.__globals__.get(name) for name in names - _QUICK_HELPERS]
    return found


def _names_in(code):
    return set(code.co_names).union(*(_names_in(one) for one in code.co_consts if isinstance(one, CodeType)))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Without a mark, a test and its fixtures get the lexical encoder in place of the default one."""
    _reached.clear()
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("slow"):
            patch.setattr(choice, "MiniLMEncoder", LexicalEncoder)
            for kind, method, mark in _METHODS:
                patch.setattr(kind, method, _noting(mark, getattr(kind, method)))
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    result = yield
    if _reached and not item.get_closest_marker("slow"):
        marks = " and ".join(f"@pytest.mark.{mark}" for mark in sorted(_reached))
        pytest.fail(f"This test uses a real part, so it needs {marks}.", pytrace=False)
    return result


def _noting(mark, method):
    @wraps(method)
    def noted(*arguments, **options):
        _reached.add(mark)
        return method(*arguments, **options)

    return noted


def _note_programs(event, details):
    if event == "os.forkpty":
        _reached.add("terminal")
    elif event == "subprocess.Popen":
        line = " ".join(map(str, details[1]))
        _reached.update(mark for mark, pattern in _PROGRAMS.items() if re.search(pattern, line))
