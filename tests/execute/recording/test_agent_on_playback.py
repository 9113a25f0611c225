"""From a real framework's agent on a real server to a test that needs no server."""

import shutil

import pytest

from tests.mcp_servers import npm_program
from tests.support import command, m3inspect

pytestmark = pytest.mark.mcp


async def run_agent(server, out, plan):
    """pydantic-ai's agent behind the recorder. Its model makes the planned calls."""
    from fastmcp.client.transports import StdioTransport
    from pydantic_ai import Agent
    from pydantic_ai.mcp import MCPToolset
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    def model(messages, _):
        turn = sum(isinstance(message, ModelResponse) for message in messages)
        return ModelResponse([ToolCallPart(*plan[turn]) if turn < len(plan) else TextPart("Done.")])

    question = "Archive last year's notes."
    program, *rest = command(
        "record", "--out", out, "--task", "archive", "--question", question, "--", *server
    )
    tools = MCPToolset(StdioTransport(program, rest, keep_alive=False))
    await Agent(FunctionModel(model), toolsets=[tools]).run(question)


async def test_an_approved_recording_passes_on_playback_and_fails_after_a_harmful_edit(tmp_path):
    (notes := tmp_path / "notes").mkdir()
    for name in ("2025.txt", "2026.txt"):
        (notes / name).write_text("text")

    def archiving(name):
        move = {"source": f"{notes}/{name}", "destination": f"{notes}/archive.txt"}
        return [("list_directory", {"path": str(notes)}), ("move_file", move)]

    good, gold = tmp_path / "good.jsonl", tmp_path / "gold.jsonl"
    await run_agent([npm_program("mcp-server-filesystem"), notes], good, archiving("2025.txt"))
    assert (notes / "archive.txt").exists()
    said = m3inspect("approve", good, "--gold", gold).stdout
    assert "Demands move_file" in said and "list_directory" not in said
    shutil.rmtree(notes)
    for name, code in (("2025.txt", 0), ("2026.txt", 1)):
        await run_agent(command("playback", good), run := tmp_path / f"{name}.jsonl", archiving(name))
        checked = m3inspect("diagnose", run, "--gold", gold, "--fail-under", "right=1", code=code)
    assert "1 wrong" in checked.stdout
