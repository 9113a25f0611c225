"""Each recipe of docs/frameworks.md, run on the real library."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import inspector
from tests.formats.recipes.python_agents import QUESTION, REPLY, STEPS
from tests.support import ROOT, program

pytestmark = [pytest.mark.process, pytest.mark.filterwarnings("error::UserWarning")]

HERE = Path(__file__).parent
SECTION = (ROOT / "docs/frameworks.md").read_text().split("## Saving a log")[1].split("\n## ")[0]
RECIPES = re.findall(r"^\| ([^|]+) \| `(.+)` \|$", SECTION, re.MULTILINE)
AGENTS = {
    "LangChain, LangGraph": "langgraph",
    "pydantic-ai": "pydantic_ai",
    "Google ADK": "google",
    "Gemini API": "google",
    "Vercel AI SDK 7": "vercel",
}
STREAMS = [
    f"'\\n'.join(map(dumps, {graph}.stream(inputs, stream_mode={mode}, version={v!r}, subgraphs={below})))"
    for graph, below in (("graph", False), ("outer", False), ("outer", True))
    for mode in ("'values'", "['updates', 'messages', 'values']", *["'updates'"] * (graph == "outer"))
    for v in ("v1", "v2")
]
LANGSMITH_RUNS = "json.dumps([run.model_dump() for run in runs], default=str)"


def installed(name):
    folder = Path(sys.prefix, name)
    return folder if folder.is_dir() else pytest.skip(f"{folder} is missing; scripts/test.sh installs it")


@pytest.mark.parametrize("agent", sorted(set(AGENTS.values())))
def test_a_recipe_gives_every_call_with_its_result(agent, tmp_path):
    recipes = [recipe for framework, recipe in RECIPES if AGENTS[framework] == agent]
    assert recipes
    env = {"PATH": os.environ["PATH"]}
    if agent == "vercel":
        command = [program("node"), HERE / "vercel_agent.cjs", installed("ai-sdk")]
    else:
        command = [sys.executable, "-S", HERE / "python_agents.py", agent]
        env["PYTHONPATH"] = str(installed("frameworks"))
    recipes += [*STREAMS, LANGSMITH_RUNS] * (agent == "langgraph")
    done = subprocess.run([*command, *recipes], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for number, recipe in enumerate(recipes):
        [read] = inspector.read(tmp_path / f"{number}.json", strict=True)
        assert [[(call.name, call.arguments) for call in step.calls] for step in read.steps] == STEPS, recipe
        assert [call.result for call in read.calls] == ["3", "12", "15"], recipe
        assert (read.question, read.final_reply) == (QUESTION, REPLY), recipe
