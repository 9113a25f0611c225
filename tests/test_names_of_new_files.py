"""No command writes JSON under a name that promises another format."""

import pytest

from tests.endpoints import model_table
from tests.support import call, m3inspect, record, write

COMMANDS = [
    "approve run.jsonl --gold",
    "approve run.jsonl --dry-run --gold",
    "edit gold.jsonl --task t --delete 1 --out",
    "review gold.jsonl --export",
    "curate run.jsonl --out",
    "run gold.jsonl --model local --config settings.toml --out",
    "record --out NAME -- no-such-server",
]


@pytest.mark.parametrize("name", ["new.CSV", "new.jsonl.gz"])
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.mcp
def test_a_name_of_another_format_is_refused_and_nothing_is_written(tmp_path, scripted, command, name):
    for file in ("gold.jsonl", "run.jsonl"):
        write(tmp_path / file, record(call("s/book", flight="A1"), call("s/pay", amount=5)))
    (tmp_path / "settings.toml").write_text(
        "toolbox = true\n" + model_table("local", scripted(lambda _: "Done.").url)
    )
    m3inspect("review", "gold.jsonl", "--task", "t", "--verdict", "verified", cwd=tmp_path)
    words = command.replace("NAME", name).split() if "NAME" in command else [*command.split(), name]
    assert "Name it new.jsonl." in m3inspect(*words, cwd=tmp_path, code=2).stderr
    assert not list(tmp_path.glob("new*"))
