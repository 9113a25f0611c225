"""Servers files as the editors document them."""

import json

import pytest

from inspector.core.errors import InputError
from inspector.core.settings import load_settings
from inspector.execute.servers.config_file import load_servers
from tests.mcp_servers import settings_with

EDITOR_FILE = """// Shared with the team.
{
  "inputs": [
    {"type": "promptString", "id": "gh-pat", "description": "Your token", "password": true},
    {"type": "pickString", "id": "region", "options": ["eu", "us"], "default": "eu"},
  ],
  "servers": {
    /* A local one. */
    "owner/docs": {
      "type": "stdio",
      "command": "node",
      "args": ["${workspaceFolder}${/}docs.js", "${workspaceFolderBasename}", "${userHome}/a", "~/b"],
      "env": {"MODE": "${env:DOCS_MODE}", "REGION": "${input:region}"},
      "envFile": "${workspaceFolder}/.env",
    },
    "remote": {"type": "sse", "url": "http://127.0.0.1/sse", "headers": {"X-Id": "${input:gh-pat}"}},
    "line": {"command": "sh 'my server.sh' -v", "cwd": "tools"},
  },
}"""


def servers_in(project, name, text, encoding="utf-8", more=""):
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    (project / name).write_text(text, encoding)
    (project / "m3inspect.toml").write_text(f"servers = {json.dumps(str(name))}\n{more}")
    return load_servers(load_settings(project / "m3inspect.toml"))


@pytest.mark.parametrize("shape", ['{"servers": X}', '{"mcpServers": X}', '{"mcp": {"servers": X}}'])
def test_each_shape_is_read_however_it_was_saved(tmp_path, shape):
    entries = {
        "a": {"command": "x", "args": ["-p", 80], "env": None},
        "b": {"command": "y", "disabled": True},
    }
    found = servers_in(tmp_path, "config/s.json", shape.replace("X", json.dumps(entries)), "utf-16")
    assert [(s.name, s.command, s.args, s.cwd) for s in found.usable] == [
        ("a", "x", ("-p", "80"), str(tmp_path / "config"))
    ]
    assert not found.unusable


@pytest.mark.parametrize("editor", [".vscode", ".cursor"])
def test_an_editors_file_opens_as_it_is(tmp_path, monkeypatch, editor):
    for name, value in {"HOME": "/home/u", "DOCS_MODE": "fast", "INPUT_GH_PAT": "hunter22"}.items():
        monkeypatch.setenv(name, value)
    work = tmp_path / "my work"
    docs, remote, line = servers_in(tmp_path, work / editor / "mcp.json", EDITOR_FILE).usable
    assert (docs.name, docs.cwd, docs.env_file) == ("owner-docs", str(work), f"{work}/.env")
    assert docs.args == (f"{work}/docs.js", "my work", "/home/u/a", "/home/u/b")
    assert docs.expanded({}).env == {"MODE": "fast", "REGION": "eu"}
    assert remote.sse and remote.expanded({}).headers == {"X-Id": "hunter22"}
    assert remote.secrets() == ["hunter22"]
    assert (line.command, line.args, line.cwd) == ("sh", ("my server.sh", "-v"), f"{work}/tools")


def test_the_workspace_of_a_file_in_the_home_folder_is_the_settings_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    docs = servers_in(tmp_path, tmp_path / "home/.cursor/mcp.json", EDITOR_FILE).usable[0]
    assert (docs.cwd, docs.args[0]) == (str(tmp_path), f"{tmp_path}/docs.js")


def test_an_input_without_a_value_leaves_out_only_its_server(tmp_path):
    found = servers_in(tmp_path, "mcp.json", EDITOR_FILE)
    assert [server.name for server in found.usable] == ["owner-docs", "line"]
    assert "INPUT_GH_PAT (Your token)" in found.unusable["remote"]
    assert found.missing_inputs == [("INPUT_GH_PAT", "Your token", True)]


@pytest.mark.parametrize(
    ("name", "entry", "cause"),
    [
        ("a", {}, "either `command` or `url`"),
        ("a", "x", "should be an object"),
        ("a", {"command": "x", "args": "-v"}, "`args` should be a list"),
        ("a", {"command": "sh 'open"}, "closing quotation"),
        ("a", {"url": "127.0.0.1:80"}, "should be an address"),
        ("a", {"command": "${command:python.interpreterPath}"}, "only the editor knows"),
        ("a", {"command": "x", "sandboxEnabled": True}, "sandbox"),
        ("g/d", {"command": "x"}, "a name of its own"),
        ("math", {"command": "x"}, "the toolbox has a server of this name"),
    ],
)
def test_an_unusable_entry_is_left_out_with_its_cause(tmp_path, name, entry, cause):
    config = settings_with(tmp_path, {name: entry, "g-d": {"command": "y"}}, toolbox=["math"])
    found = load_servers(load_settings(config))
    assert [server.name for server in found.usable] == ["math", "g-d"] and cause in found.unusable[name]


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{\n"servers": {\n"a" 1}}', "s.json:3: not valid JSON"), ("", "expected"), ("[]", "expected")],
)
def test_a_broken_file_is_refused_by_line(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        servers_in(tmp_path, "s.json", text)


def only_server(folder, entry):
    (folder / "mcp.json").write_text(f'{{"mcpServers": {{"a": {entry}}}}} // not C:\\a\\string"')
    (folder / "m3inspect.toml").write_text('servers = "mcp.json"')
    [server] = load_servers(load_settings(folder / "m3inspect.toml")).usable
    return server


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (r'{"command": "sh C:\\srv\\new.js --to \\\\nas\\a"}', ["sh", r"C:\srv\new.js", "--to", r"\\nas\a"]),
        (r'{"command": "\"C:\\My Tools\\x.exe\" .\\a.js"}', [r"C:\My Tools\x.exe", r".\a.js"]),
        (r'{"command": "C:\\My Tools\\x.exe"}', [r"C:\My Tools\x.exe"]),
        (
            r'{"command": "C:\tools\node.exe", "args": ["..\users\a.js"]}',
            [r"C:\tools\node.exe", r"..\users\a.js"],
        ),
        (r'{"command": "sh my\\ server.sh #1"}', ["sh", "my server.sh", "#1"]),
        (r'{"command": "sh", "args": ["if x:\n\tgo(\"\\d\")"]}', ["sh", 'if x:\n\tgo("\\d")']),
    ],
)
def test_a_windows_path_keeps_its_backslashes_and_other_escapes_still_work(tmp_path, entry, words):
    server = only_server(tmp_path, entry)
    assert [server.command, *server.args] == words


def test_an_escaped_emoji_is_one_character(tmp_path):
    assert only_server(tmp_path, json.dumps({"command": "sh", "env": {"NOTE": "hi 🙂"}})).env == {
        "NOTE": "hi 🙂"
    }


def test_claude_codes_file_gives_the_servers_of_this_project_and_of_all(tmp_path):
    def servers(*names, command):
        return {"mcpServers": {name: {"command": command} for name in names}}

    project = tmp_path / "shop"
    projects = {
        str(project): servers("db", command="own") | {"disabledMcpServers": ["off"]},
        str(tmp_path / "other"): servers("mail", command="other"),
    }
    content = servers("db", "web", "off", command="all") | {"projects": projects}
    (project / "evals").mkdir(parents=True)
    found = servers_in(project / "evals", tmp_path / ".claude.json", json.dumps(content))
    assert [(s.name, s.command, s.cwd) for s in found.usable] == [
        ("db", "own", str(project)),
        ("web", "all", str(project)),
    ]
    only = json.dumps({"projects": projects})
    assert [s.name for s in servers_in(project, tmp_path / ".claude.json", only).usable] == ["db"]
    with pytest.raises(InputError, match=r"for other projects: .*shop, .*other"):
        servers_in(tmp_path, ".claude.json", only)
