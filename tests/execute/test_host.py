import asyncio
import json
import sys

import psutil
import pytest

from inspector.core.errors import ServiceError
from inspector.core.settings import Timeouts
from inspector.core.text.embedded_images import embedded_images
from inspector.core.trajectory import Call
from inspector.execute.host import Host
from inspector.execute.servers.entry import Server
from tests.mcp_servers import is_running, npm_program, trouble


def call(tool, /, **arguments):
    return Call(name=tool, arguments=arguments)


async def test_server_filesystem_over_stdio_works_in_the_tasks_folder(tmp_path):
    (tmp_path / "media").mkdir()
    server = Server("fs", npm_program("mcp-server-filesystem"), ("${WORK_DIR}",))
    async with Host([server]) as host, host.task_tools(tmp_path) as task_tools:
        wrote = await task_tools.call(call("fs/write_file", path="./media/a.txt", content="héllo"))
        read, refused = await task_tools.step(
            [call("fs/read_text_file", path="media/a.txt"), call("fs/read_text_file")]
        )
        risky = [
            await task_tools.may_write_outside_folder(f"fs/{tool}")
            for tool in ("read_text_file", "write_file")
        ]
    assert (tmp_path / "media/a.txt").read_text() == read.result == "héllo"
    assert wrote.result == "Successfully wrote to ./media/a.txt"
    assert refused.is_error and refused.result.startswith("[Tool error]") and not refused.fault
    assert risky == [False, True]


async def test_server_everything_over_http_gives_text_images_and_structures(tmp_path, everything_url):
    calls = [
        call("e/get-sum", a=2, b=3),
        call("e/get-tiny-image"),
        call("e/get-structured-content", location="Chicago"),
    ]
    async with Host([Server("e", url=everything_url)]) as host, host.task_tools(tmp_path) as task_tools:
        total, image, structured = await task_tools.step(calls)
    assert total.result == "The sum of 2 and 3 is 5."
    assert json.loads(image.result).keys() == {"text_parts", "json_parts", "images"}
    assert len(list(embedded_images(image.result))) == 1
    assert "temperature" in json.loads(structured.result)


async def test_a_server_starts_when_first_used_and_serves_every_task(tmp_path):
    before = psutil.Process().children()
    async with Host([trouble(), Server("unused", "no-such-program")]) as host:
        async with host.task_tools(tmp_path) as task_tools:
            assert psutil.Process().children() == before
            first, structured = await task_tools.step([call("trouble/pid"), call("trouble/structured")])
        async with host.task_tools(tmp_path) as task_tools:
            assert (await task_tools.call(call("trouble/pid"))).text == first.text
            assert (await task_tools.call(call("trouble/nope"))).result == "Unknown tool: trouble/nope"
        names = "pid sleep meet die env structured touch".split()
        assert [tool.name for tool in host.listed] == [f"trouble/{name}" for name in names]
    assert json.loads(structured.result) == {"degrees": 21}
    assert not is_running(int(first.text))


async def test_ten_calls_of_a_step_are_in_flight_at_once(tmp_path):
    async with Host([trouble()]) as host, host.task_tools(tmp_path) as task_tools:
        outcomes = await task_tools.step([call("trouble/meet", calls=10)] * 10)
    assert [outcome.is_error for outcome in outcomes] == [False] * 10


async def test_a_timeout_keeps_the_server_and_a_death_restarts_it(tmp_path):
    async with Host([trouble()], Timeouts(call=2)) as host, host.task_tools(tmp_path) as task_tools:
        calls = call("trouble/pid"), call("trouble/sleep", seconds=600), call("trouble/pid")
        first, slow, same, died, second = [
            await task_tools.call(c) for c in (*calls, call("trouble/die"), calls[0])
        ]
    assert (slow.result, slow.fault, same.text) == ("[Tool error] timed out after 2 s", "", first.text)
    assert "server trouble died" in died.fault and "out of cheese" in died.fault
    assert not second.is_error and second.text != first.text


async def test_a_server_that_does_not_start_is_named_with_the_cause(dead_url):
    causes = {
        "no such file": Server("s", "no-such-program"),
        "bad flag": Server("s", sys.executable, ("-c", "raise SystemExit('bad flag')")),
        dead_url: Server("s", url=dead_url),
    }
    for cause, server in causes.items():
        async with Host([server]) as host:
            with pytest.raises(ServiceError, match=f"server s did not start.*{cause}"):
                await host.tools()


@pytest.mark.mcp
async def test_a_server_that_never_answers_is_given_up_and_stopped():
    before = psutil.Process().children()
    async with Host([Server("s", "sleep", ("600",))], Timeouts(start=0.3)) as host:
        with pytest.raises(ServiceError, match=r"no answer within 0\.3 s"):
            await host.tools()
    assert psutil.Process().children() == before


async def test_a_server_gets_only_its_own_environment_and_its_keys_stay_out_of_results(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "tok-0123456789")
    server = trouble(env={"SERVICE": "${MY_TOKEN}", "DATABASE": "${TRIAL}"})
    async with Host([server]) as host, host.task_tools(tmp_path, env={"TRIAL": "db7"}) as task_tools:
        outcomes = await task_tools.step(
            [call("trouble/env", name=name) for name in ("SERVICE", "DATABASE", "MY_TOKEN")]
        )
    assert [json.loads(outcome.text) for outcome in outcomes] == ["‹key›", "db7", None]


async def test_cancelling_twice_still_stops_a_server_that_ignores_its_closed_input(tmp_path):
    async def work():
        async with Host([trouble(env={"STUBBORN": "1"})]) as host, host.task_tools(tmp_path) as task_tools:
            await task_tools.call(call("trouble/sleep", seconds=600, path=str(tmp_path / "pid")))

    task = asyncio.create_task(work())
    while not (task.done() or ((tmp_path / "pid").exists() and (tmp_path / "pid").read_text())):
        await asyncio.sleep(0.05)
    for _ in range(2):
        task.cancel()
        await asyncio.sleep(0.1)
    await asyncio.wait([task])
    assert task.cancelled() and not is_running(int((tmp_path / "pid").read_text()))
