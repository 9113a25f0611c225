"""Calls the command line's `main` in the tests' own process, as if that process had just started."""

import asyncio
import contextvars
import gc
import io
import os
import sys
import tempfile
import warnings
from contextlib import chdir, contextmanager
from functools import cache, lru_cache
from subprocess import CompletedProcess
from unittest import mock

from inspector.cli.main import main

_HIDDEN_BY_PYTHON = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)
# What these remember is slow to work out, and depends on the package's source alone.
_ABOUT_THE_CODE = (
    "inspector.core.frozen_model.",
    "inspector.compare.load_runs._code_stamp",
    "inspector.toolbox.server._described",
)


def call_main(arguments, env, cwd, input, can_ask=False):
    """With `can_ask`, the command takes its input for a person's typing."""
    stdin, stdout, stderr = _stream(input), _stream(), _stream()
    stdin.isatty = stderr.isatty = lambda: can_ask
    _forget_earlier_commands()
    with (
        mock.patch.dict(os.environ, env),
        mock.patch.multiple(sys, argv=["m3inspect", *arguments], stdin=stdin, stdout=stdout, stderr=stderr),
        mock.patch.object(tempfile, "tempdir", None if "TMPDIR" in env else tempfile.tempdir),
        # A collector that is tuned for one short command would stay so for all later tests.
        mock.patch.object(gc, "set_threshold", lambda *_: None),
        chdir(cwd or "."),
        _default_warnings(),
        _no_event_loop(),
    ):
        try:
            contextvars.Context().run(main)
        except SystemExit as end:
            code = end.code or 0
    return CompletedProcess(arguments, code, _written(stdout), _written(stderr))


def _stream(content=b""):
    data = content.encode() if isinstance(content, str) else content
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", write_through=True)


def _written(stream):
    stream.seek(0)
    return stream.read()


def _forget_earlier_commands():
    """Empties what the package's modules remember, so that no command is helped or misled by another."""
    for function in _cached_functions(len(sys.modules)):
        function.cache_clear()
    if credentials := sys.modules.get("inspector.core.text.credentials"):
        credentials._key_variables.clear()


@lru_cache(maxsize=1)
def _cached_functions(_modules_imported):
    # A copy, since a finalizer or a thread may import meanwhile.
    ours = [module for name, module in sys.modules.copy().items() if name.startswith("inspector.")]
    return set().union(*map(_cached_in, ours))


@cache
def _cached_in(module):
    found = (one for one in vars(module).values() if hasattr(type(one), "cache_clear"))
    return {one for one in found if not f"{one.__module__}.{one.__name__}".startswith(_ABOUT_THE_CODE)}


@contextmanager
def _default_warnings():
    """Python's own filters in place of pytest's."""
    with warnings.catch_warnings():
        warnings.resetwarnings()
        for category in _HIDDEN_BY_PYTHON:
            warnings.simplefilter("ignore", category)
        yield


@contextmanager
def _no_event_loop():
    """Hides the loop of an async test, which stands still meanwhile, so that a command can run its own."""
    loop = asyncio._get_running_loop()
    asyncio._set_running_loop(None)
    try:
        yield
    finally:
        asyncio._set_running_loop(loop)
        if loop:
            asyncio.set_event_loop(loop)
