"""A wheel and a git install each carry all that `demo` needs. Both reuse the installed dependencies."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, program
from tests.terminal import Terminal


def run(*arguments, **options):
    subprocess.run([*map(str, arguments)], check=True, capture_output=True, **options)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_install_opens_the_demo_from_another_folder(tmp_path, way):
    git, source, site = program("git"), tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".venv", ".git", ".*_cache", "__pycache__"))
    pip, alone = (sys.executable, "-m", "pip"), ("--no-deps", "--no-build-isolation")
    if way == "wheel":
        run(*pip, "wheel", *alone, "-w", tmp_path, source)
        [package] = tmp_path.glob("*.whl")
    else:
        for arguments in ("init", "add .", "-c user.name=t -c user.email=t@example.org commit -m all"):
            run(git, *arguments.split(), cwd=source)
        package = f"git+{source.as_uri()}"
    run(*pip, "install", *alone, "--target", site, package)
    shutil.rmtree(source)

    env = {"PYTHONPATH": str(site)}
    where = [sys.executable, "-c", "import inspector; print(inspector.__file__)"]
    assert subprocess.check_output(where, cwd=tmp_path, env=os.environ | env, text=True).startswith(str(site))
    with Terminal([site / "bin" / "m3inspect", "demo"], cwd=tmp_path, env=env) as terminal:
        terminal.wait_for("boxes overlap 0%")
        terminal.send("q")
        assert terminal.wait() == 0
