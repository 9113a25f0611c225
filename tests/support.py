"""Builds records and runs the command line."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.in_process import call_main

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
STARTUP = str(ROOT / "tests" / "startup")
SLOPPY = DATA / "sample_runs" / "scripted-sloppy.jsonl"
CAREFUL = DATA / "sample_runs" / "scripted-careful.jsonl"
MARKUP = "[/tmp/out] [bold] [@click=app.quit]x"
CONTROLS = "\x1b[31m\x00\x07\u202e\x9b"


def call(name="s/tool", /, result=None, **arguments):
    return {"name": name, "arguments": arguments} | ({} if result is None else {"result": result})


def record(*steps, id="t", **fields):
    """Each step is a call or a list of calls."""
    steps = [{"step": n, "calls": s if isinstance(s, list) else [s]} for n, s in enumerate(steps, 1)]
    return {"id": id, "question": "What now?", "steps": steps, **fields}


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(one) + "\n" for one in records))
    return path


def pair(folder, gold, model):
    """Writes one gold record and one model record, and gives the run."""
    write(folder / "gold.jsonl", gold)
    return write(folder / "run.jsonl", model)


def strict_json(text):
    def refuse(name):
        raise AssertionError(f"{name} is not JSON")

    return json.loads(text, parse_constant=refuse)


def command(*arguments):
    return [sys.executable, "-m", "inspector", *map(str, arguments)]


def m3inspect(*arguments, env=None, cwd=None, input="", code=0):
    """Calls a command in this process, and checks its exit code. `input` is text or bytes."""
    if any(name.startswith("HF_") for name in env or {}):
        # Hugging Face's libraries read their variables only when they are imported.
        return m3process(*arguments, env=env, cwd=cwd, input=input, code=code)
    return _checked(call_main([str(one) for one in arguments], env or {}, cwd, input), code)


def m3process(*arguments, env=None, code=0, **options):
    """Like `m3inspect`, in a new process: for a test that is about the process, its limits or its imports."""
    done = subprocess.run(
        command(*arguments), capture_output=True, encoding="utf-8", env=os.environ | (env or {}), **options
    )
    return _checked(done, code)


def _checked(done, code):
    assert "Traceback" not in done.stderr, done.stderr
    if code != 70 and (log := re.search(r"^error: m3inspect hit a bug.* are in (.+)", done.stderr, re.M)):
        raise AssertionError(Path(log[1]).read_text())
    assert done.returncode == code, done.stderr + done.stdout
    return done


def m3json(*arguments, **options):
    return strict_json(m3inspect(*arguments, "--json", **options).stdout)


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def replacing_editor(folder, old, new):
    """The environment of a person whose editor replaces one text."""
    script = folder / "editor.py"
    script.write_text(
        "import sys, pathlib\n"
        "path = pathlib.Path(sys.argv[1])\n"
        f"path.write_text(path.read_text().replace({old!r}, {new!r}))"
    )
    return {"VISUAL": f"{sys.executable} {script}", "TMPDIR": str(folder)}
