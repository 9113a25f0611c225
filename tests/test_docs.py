"""The docs' commands run, their settings load, and their links and options exist."""

import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from inspector.cli.main import commands
from inspector.core.settings import Settings, load_settings
from scripts.reference import pages
from tests.endpoints import model_table
from tests.formats import logs
from tests.in_process import call_main
from tests.mcp_servers import npm_program
from tests.question_set import write_discs
from tests.support import ROOT, m3inspect, program
from tests.terminal import Terminal

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WALK = ROOT / "docs" / "workflows" / "real-run.md"
# scripts/test.sh has done these or is one of them, and test_install.py runs the last.
SET_UP = ("npm install ", "pip install ", "sh scripts/test.sh", "python3 -m venv ")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def lines(page):
    return [line for block in blocks(page, "sh") for line in re.findall(r"^[^#\n].*", block, re.M)]


def each(condition):
    chosen = [page for page in PAGES if condition(page)]
    return pytest.mark.parametrize("page", chosen, ids=[page.stem for page in chosen])


def typed(line, folder, env, seconds=300):
    """Agrees to every question, and leaves the app once it shows a task."""
    shell = [program("bash"), "-o", "pipefail", "-c", line]
    with Terminal(shell, env, folder, answers={b"[y/N]": "y\n"}) as terminal:
        if terminal.shows_before_the_end("? help", seconds):
            terminal.send("q")
        assert terminal.wait() == 0 and b"Traceback" not in terminal.written, f"{line}\n{terminal.text}"


def run_line(line, folder, env):
    """In this process, unless the line needs a shell or opens the app. It agrees to every question."""
    name, *words = shlex.split(line, comments=True)
    is_plain = name == "m3inspect" and not re.search(r"[|<>$&;`]", line)
    if is_plain and words[0] in set(commands.list_commands(None)) - {"open", "demo"}:
        arguments = [one for word in words for one in expanded(word, folder)]
        done = call_main(arguments, env, folder, "y\n" * 20, can_ask=True)
        assert done.returncode == 0 and "Traceback" not in done.stderr, f"{line}\n{done.stderr}"
    else:
        typed(line, folder, env)


def expanded(word, folder):
    return [str(path.relative_to(folder)) for path in sorted(folder.glob(word))] if "*" in word else [word]


def answer(request):
    if '"solved"' in request.text:
        return json.dumps({"solved": True, "reason": "It is.", "drop": [], "merge": []})
    return r"\boxed{1}" if "boxed" in request.text else "Done."


@pytest.fixture
def clone(tmp_path, scripted):
    """The samples, a model `local`, and the foreign logs that the docs name."""
    for name in ("tasks", "sample_runs"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "m3inspect.tools.json", tmp_path)
    model = model_table("local", scripted(answer).url)
    (tmp_path / "m3inspect.toml").write_text(f'toolbox = true\n[judge]\nmodels = ["local"]\n{model}')
    for name in ("gpt-5__filesystem", "other__filesystem"):
        logs.mcpmark(tmp_path / "results" / name)
    for name in ("new.eval", "old.eval"):
        (tmp_path / name).write_bytes(logs.zipped(logs.inspect_log()))
    (tmp_path / "trace.json.gz").write_bytes(gzip.compress(json.dumps(logs.chat()).encode()))
    write_discs(tmp_path / "questions.tsv")
    (tmp_path / "logs").mkdir()
    logs.save(tmp_path / "logs" / "one.json", logs.chat())
    return tmp_path


def test_the_walk_through_a_real_run_prints_what_it_shows(shared_data, tmp_path):
    packed = shared_data / "runs" / "tau-bench" / "gpt-4o-airline.json.gz"
    (tmp_path / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    env = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    printed = ""
    for line in lines(WALK):
        if line.split()[1] == packed.stem:
            typed(line, tmp_path, env)
        else:
            printed += m3inspect(*shlex.split(line)[1:], cwd=tmp_path).stdout
    for shown in "".join(blocks(WALK, "text")).splitlines():
        assert " ".join(shown.split()) in " ".join(printed.split())


@each(lambda page: page != WALK and any(not line.startswith(SET_UP) for line in lines(page)))
def test_the_commands_run(page, clone):
    programs = [Path(sys.executable).parent, Path(npm_program("mcp-server-filesystem")).parent]
    env = {"PATH": os.pathsep.join([*map(str, programs), os.environ["PATH"]])}
    if any("--clear" in line for line in lines(page)):
        env["M3INSPECT_CACHE_DIR"] = str(clone / "cache")
    for line in lines(page):
        if not line.startswith(SET_UP):
            run_line(line, clone, env)


@each(lambda page: blocks(page, "python"))
def test_the_python_runs(page):
    for block in blocks(page, "python"):
        subprocess.run([sys.executable, "-c", block], cwd=ROOT, check=True)


@each(lambda page: blocks(page, "toml"))
def test_the_settings_load(page, tmp_path):
    for block in blocks(page, "toml"):
        (file := tmp_path / "m3inspect.toml").write_text(block)
        assert load_settings(file, file) != Settings(path=file, consented=True)


def test_the_generated_pages_are_up_to_date():
    for path, text in pages().items():
        assert path.read_text() == text, "run `python -m scripts.reference`"


@each(lambda page: True)
def test_links_and_options_exist(page):
    text = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
    option = r"(?<![\w-])--[a-z][\w-]*"
    of_other_programs = ["--snapshot-update", "--m3-approve", "--m3-replace", "--output-format"]
    known = {*re.findall(option, (ROOT / "docs" / "commands.md").read_text()), "--help", *of_other_programs}
    assert set(re.findall(option, text)) <= known
