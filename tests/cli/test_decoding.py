"""A small file that is not Unicode is refused with its line, and never stored with altered text."""

import json
import sys

import pytest

from tests.support import call, m3inspect, pair, record

PATCH = '[\r\n{"op": "replace", "path": "/question", "value": "Café"}]'


@pytest.fixture
def gold(tmp_path):
    return pair(tmp_path, record(call()), record(call())).with_name("gold.jsonl")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_patch_in_any_unicode_encoding_gives_the_same_gold(gold, encoding):
    (patch := gold.with_name("patch.json")).write_bytes(PATCH.encode(encoding))
    m3inspect("edit", gold, "--task", "t", "--patch", patch)
    assert json.loads(gold.read_bytes())["question"] == "Café"


def test_a_cp1252_patch_or_editor_leaves_the_gold_alone(gold, tmp_path):
    before, edit = gold.read_bytes(), ("edit", gold, "--task", "t")
    (patch := tmp_path / "patch.json").write_bytes(PATCH.encode("cp1252"))
    assert "patch.json:2: byte 0xE9 is not valid UTF-8" in m3inspect(*edit, "--patch", patch, code=2).stderr
    assert ":2: byte 0xE9" in m3inspect(*edit, "--patch", "-", input=patch.read_bytes(), code=2).stderr
    (editor := tmp_path / "editor.py").write_text(
        "import sys, pathlib\n"
        "path = pathlib.Path(sys.argv[1])\n"
        "path.write_bytes(path.read_bytes().replace(b'What now', b'Caf\\xe9'))"
    )
    env = {"VISUAL": f"{sys.executable} {editor}", "TMPDIR": str(tmp_path)}
    message = m3inspect(*edit, "--editor", env=env, code=2).stderr
    assert ".json:3: byte 0xE9" in message and "Your text is kept in" in message
    assert gold.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [
        ("m3inspect.toml", "version = 1\n# Café", ["score", "run.jsonl"]),
        ("rubric.txt", "Rate it.\nCafé", ["judge", "run.jsonl"]),
        ("servers.json", '{"servers":\n{"Café": {"command": "true"}}}', ["tools"]),
    ],
)
def test_cp1252_settings_rubrics_and_servers_are_refused_with_their_line(gold, name, text, command):
    gold.with_name("m3inspect.toml").write_text('servers = "servers.json"\n[judge]\nrubric = "rubric.txt"')
    gold.with_name(name).write_bytes(text.encode("cp1252"))
    assert f"{name}:2: byte 0xE9" in m3inspect(*command, cwd=gold.parent, code=2).stderr
