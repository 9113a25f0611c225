"""What a user installs works: the README's first line, in a new venv, with nothing cached of ours.

The tests' own venv says nothing about that, because its extras hold other packages back.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.released.scripted import copy_stored, scripted_model
from tests.support import ROOT, STARTUP, program
from tests.terminal import Terminal

# The demo shows this only once the encoder has run.
SCORED = "recall ."
ARGUMENTS = {
    "open": "sloppy.jsonl",
    "demo": "",
    "score": "sloppy.jsonl --output-dir out/scores",
    "show": "sloppy.jsonl --task shelf-prices --results",
    "diagnose": "sloppy.jsonl",
    "mismatches": "sloppy.jsonl",
    "compare": "sloppy.jsonl careful.jsonl --html out/report.html",
    "convert": "sloppy.jsonl",
    "approve": "careful.jsonl --gold out/approved.jsonl",
    "record": "--out out/recorded.jsonl -- PROGRAM toolbox math",
    "playback": "runs/agent.jsonl",
    "lint": "gold.jsonl --run sloppy.jsonl careful.jsonl",
    "edit": "gold.jsonl --task shelf-prices --patch patch.json --dry-run",
    "review": "gold.jsonl --export out/verified.jsonl",
    "judge": "careful.jsonl --yes",
    "curate": "careful.jsonl --out out/candidates.jsonl --model curator --yes",
    "run": "questions.jsonl --model agent --out out/run.jsonl --yes",
    "replay": "runs/agent.jsonl --gold questions.jsonl --yes",
    "attribute": "sloppy.jsonl --yes",
    "learn": "sloppy.jsonl --memory out/memory --yes",
    "lessons": "--for gold.jsonl --task shelf-prices --min-similarity 0 --map out/map.png",
    "ablate": "gold.jsonl --model agent --out out/ablation --yes",
    "tools": "--yes",
    "toolbox": "barcodes",
    "doctor": "sloppy.jsonl --yes",
    "cache": "",
    "completion": "bash",
}
# The stored gold has an edit that was not carried through to its later calls.
EXIT_CODES = {"lint": 1}


@dataclass(frozen=True)
class Install:
    """A clone in which the README's first line was run."""

    clone: Path
    env: dict

    def run(self, name, *arguments, cwd=None, code=0):
        env = {key: value for key, value in (os.environ | self.env).items() if value is not None}
        command = [self.clone / ".venv" / "bin" / name, *arguments]
        done = subprocess.run(
            command, cwd=cwd or self.clone.parent, env=env, input="", capture_output=True, encoding="utf-8"
        )
        assert done.returncode == code, f"{name} {arguments}\n{done.stderr}{done.stdout}"
        return done.stdout


def see_the_demo(terminal, seconds):
    assert terminal.shows_before_the_end(SCORED, seconds) and "lexical" not in terminal.text, terminal.text
    terminal.send("q")
    assert terminal.wait() == 0


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    ignored = shutil.ignore_patterns(".venv", ".git", ".*_cache", "__pycache__")
    clone = shutil.copytree(ROOT, folder / "clone", ignore=ignored)
    env = {
        "M3INSPECT_CACHE_DIR": str(folder / "cache"),
        "M3INSPECT_STATE_DIR": str(folder / "state"),
        "PYTHONPATH": STARTUP,
        "VIRTUAL_ENV": None,
        # Python compiles the few modules that are imported; pip would compile every library whole.
        "PIP_COMPILE": "false",
        "SCRIPTED_KEY": "none",
    }
    line = re.search(r"^```sh\n(.*)", (ROOT / "README.md").read_text(encoding="utf-8"), re.M)[1]
    with Terminal([program("bash"), "-c", line], env, clone) as terminal:
        see_the_demo(terminal, 900)
    return Install(clone, env)


def test_the_readmes_first_line_opens_the_demo_without_pytorch_or_the_checkout(install):
    script = "import importlib.util as u, inspector; print(inspector.__file__, u.find_spec('torch'))"
    place, torch = install.run("python", "-c", script).rsplit(maxsplit=1)
    assert Path(place).is_relative_to(install.clone / ".venv") and torch == "None"
    install.run("pip", "check")


def test_it_scores_the_real_gold_as_the_authors_do_and_shows_the_scores(install, m3bench):
    expected = json.loads((m3bench / "expected" / "noisy.json").read_text())["aggregate"]
    run = m3bench / "noisy.jsonl"
    # This test is the first to embed the set, and the later ones find it in the tests' cache.
    install = Install(install.clone, install.env | {"M3INSPECT_CACHE_DIR": os.environ["M3INSPECT_CACHE_DIR"]})
    scores = json.loads(install.run("m3inspect", "score", run, "--json"))["aggregate"]
    assert {key: scores[key] for key in expected} == pytest.approx(expected, abs=1e-4)
    recall = f"{expected['recall']:.3f}".lstrip("0")
    assert recall in install.run("m3inspect", run)
    with Terminal([install.clone / ".venv/bin/m3inspect", run], install.env, size=(200, 50)) as terminal:
        terminal.wait_for(recall)
        terminal.send("q")
        assert terminal.wait() == 0


def test_every_command_runs_once(install, scripted, tmp_path):
    listing = install.run("m3inspect", "--help").partition("Options:")[2]
    commands = re.findall(r"^  (\w+)", listing, re.M)
    assert "score" in commands and [name for name in commands if name not in ARGUMENTS] == []
    folder = copy_stored("stored", tmp_path / "project", scripted(scripted_model).url)
    for name in commands:
        typed = ARGUMENTS[name].replace("PROGRAM", shlex.quote(str(install.clone / ".venv/bin/m3inspect")))
        install.run("m3inspect", name, *shlex.split(typed), cwd=folder, code=EXIT_CODES.get(name, 0))


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_wheel_and_the_git_url_open_the_demo_from_another_folder(install, tmp_path, way):
    ignored = shutil.ignore_patterns(".venv")
    source, site = shutil.copytree(install.clone, tmp_path / "source", ignore=ignored), tmp_path / "site"
    if way == "wheel":
        install.run("pip", "wheel", "--no-deps", "-w", tmp_path, source)
        [package] = tmp_path.glob("*.whl")
    else:
        for arguments in ("init", "add .", "-c user.name=t -c user.email=t@example.org commit -m all"):
            subprocess.run([program("git"), *arguments.split()], cwd=source, check=True, capture_output=True)
        package = f"git+{source.as_uri()}"
    install.run("pip", "install", "--no-deps", "--target", site, package)
    shutil.rmtree(source)

    other = Install(install.clone, install.env | {"PYTHONPATH": f"{site}:{STARTUP}"})
    assert other.run("python", "-c", "import inspector; print(inspector.__file__)").startswith(str(site))
    with Terminal([site / "bin" / "m3inspect", "demo"], other.env, tmp_path) as terminal:
        see_the_demo(terminal, 120)
