"""pyproject.toml declares exactly what the package imports, each with a floor and a cap."""

import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import ROOT, call, pair, record

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
DEPENDENCIES = PYPROJECT["tool"]["hatch"]["metadata"]["hooks"]["custom"]["dependencies"]
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
# The standard library has `compression` from Python 3.14 on, and the backport is installed only before.
KNOWN = {"backports": ["backports.zstd"], "compression": [], "inspector": []}


def imported_modules():
    for path in (ROOT / "inspector").rglob("*.py"):
        yield from re.findall(r"^ *(?:import|from(?= \S+ import )) (\w[\w.]*)", path.read_text(), re.M)


def test_what_is_imported_is_declared_and_what_is_declared_is_imported():
    providers = packages_distributions() | KNOWN
    modules = {name.partition(".")[0] for name in imported_modules()} - sys.stdlib_module_names
    imported = {canonicalize_name(name) for module in modules for name in providers[module]}
    # Only pytest itself loads the plugin that imports it.
    declared = [*DEPENDENCIES, *EXTRAS["encoders"], "pytest"]
    assert imported == {canonicalize_name(Requirement(text).name) for text in declared}


def test_every_dependency_has_a_floor_and_a_cap():
    texts = [*DEPENDENCIES, *(text for extra in EXTRAS.values() for text in extra)]
    ranges = {text: {one.operator for one in Requirement(text).specifier} for text in texts}
    assert [text for text, signs in ranges.items() if not signs >= {">=", "<"}] == ["m3inspect[encoders]"]


@pytest.mark.parametrize(
    ("system", "machine", "python", "tag", "absent"),
    [
        ("linux", "x86_64", "3.11", "manylinux2014_x86_64", ""),
        ("linux", "aarch64", "3.14", "manylinux2014_aarch64", ""),
        ("darwin", "arm64", "3.14", "macosx_14_0_arm64", ""),
        ("darwin", "x86_64", "3.13", "macosx_14_0_x86_64", ""),
        ("win32", "AMD64", "3.14", "win_amd64", ""),
        ("linux", "x86_64", "3.15", "manylinux2014_x86_64", "onnxruntime"),
        ("darwin", "x86_64", "3.14", "macosx_14_0_x86_64", "onnxruntime"),
        ("win32", "ARM64", "3.13", "win_arm64", "binary"),
        ("linux", "x86_64", "3.12", "musllinux_1_2_x86_64", "onnxruntime zxing-cpp"),
    ],
)
def test_an_install_asks_only_for_what_has_a_wheel(monkeypatch, system, machine, python, tag, absent):
    monkeypatch.setattr("packaging.tags.platform_tags", lambda: [tag])
    place = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    built = map(Requirement, WheelBuilder(str(ROOT)).metadata.core.dependencies)
    asked = {
        name
        for one in built
        if not one.marker or one.marker.evaluate(place)
        for name in (one.name, *one.extras)
    }
    assert {"onnxruntime", "zxing-cpp", "binary", "psycopg", "textual"} - asked == set(absent.split())


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("diagnose run.jsonl", 0, "1 wrong"),
        ("compare run.jsonl --encoder lexical", 0, "lexical"),
        ("score run.jsonl", 3, "pip install onnxruntime"),
        ("toolbox barcodes", 2, "pip install zxing-cpp"),
        ("replay task --yes", 2, "pip install 'psycopg[binary]'"),
    ],
)
def test_without_those_packages_a_command_works_or_says_what_to_install(tmp_path, arguments, code, words):
    pair(tmp_path, record(call(city="Oslo")), record(call(city="Bern")))
    (task := tmp_path / "task").mkdir()
    for name, text in {
        "description.md": "Do it.",
        "verify.py": "",
        "meta.json": '{"mcp": ["postgres"]}',
    }.items():
        (task / name).write_text(text)
    absent = ["onnxruntime", "psycopg", "zxingcpp", "sentence_transformers"]
    script = f"import sys; sys.modules |= dict.fromkeys({absent});from inspector.cli.main import main; main()"
    env = os.environ | {"M3INSPECT_CACHE_DIR": str(tmp_path / "cache")}
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments.split()],
        cwd=tmp_path,
        env=env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == code and words in done.stdout + done.stderr, done.stderr
