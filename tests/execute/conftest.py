import json

import pytest
from PIL import Image

from inspector.chat.endpoint import Endpoint
from inspector.core.settings import TOOLBOX, ModelSettings
from inspector.execute.batch import run_tasks
from inspector.execute.host import Host
from inspector.execute.servers.entry import Server
from inspector.execute.tasks import Task
from inspector.images.roots import Roots

TASK = Task("t", "How wide?", images=("images/a.png",), prompt="Use images/crop.")


@pytest.fixture
def run(tmp_path):
    (tmp_path / "images").mkdir()
    Image.new("RGB", (40, 30), "red").save(tmp_path / "images/a.png")

    async def run(server, tasks=(TASK,), plan=None, servers=(), name="m", **values):
        settings, out = (
            ModelSettings(model="m", base_url=server.url, retries=0, **values),
            tmp_path / "run.jsonl",
        )
        toolbox = [Server(name, bundled=True) for name in TOOLBOX]
        async with Endpoint(name, settings) as model, Host([*toolbox, *servers]) as host:
            await run_tasks(tasks, model, host, Roots([tmp_path / "tasks.jsonl"]), out, plan)
        return [json.loads(line) for line in out.read_text().splitlines()]

    return run
