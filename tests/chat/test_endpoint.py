import asyncio
from types import SimpleNamespace

import pytest

from inspector.chat import retries
from inspector.chat.endpoint import Endpoint
from inspector.chat.messages import ChatImage, ChatMessage, RequestError
from inspector.core.errors import InputError, ServiceError
from inspector.core.settings import ModelSettings
from tests.endpoints import Answer

HELLO = [ChatMessage("user", "Hello")]
KEY = "sk-test-0123456789"


def endpoint(url, **values):
    return Endpoint("m", ModelSettings(model="tiny", base_url=url, **values))


async def ask(url, messages=HELLO, **values):
    async with endpoint(url, **values) as model:
        return await model.complete(messages)


async def test_nothing_ambient_is_sent_and_a_named_key_is(scripted, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: ambient\nUser-Agent: ambient"
    )
    monkeypatch.setenv("MY_KEY", KEY)
    server = scripted(lambda request: "Hi")
    reply = await ask(server.url)
    await ask(server.url, api_key_env="MY_KEY")
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("Hi", 100, 10)
    assert "ambient" not in str(server.requests)
    assert [request.headers.get("authorization") for request in server.requests] == [None, f"Bearer {KEY}"]


async def test_images_go_only_to_a_model_that_sees(scripted):
    server, messages = (
        scripted(lambda request: "Hi"),
        [ChatMessage("user", "Look \ud83d", (ChatImage(b"abc"),))],
    )
    await ask(server.url, messages)
    await ask(server.url, messages, vision=False)
    assert [request.images for request in server.requests] == [["data:image/png;base64,YWJj"], []]


@pytest.mark.parametrize(
    ("answer", "kind", "requests"),
    [
        (Answer("This model's maximum context length is 8192 tokens.", status=400), "overflow", 1),
        (Answer("Slow down", status=429), "other", 3),
        (Answer(f"Oops {KEY}", status=500), "other", 3),
        (Answer(raw=f"<html>{KEY}</html>"), "other", 1),
        (Answer(raw='{"choices": []}'), "other", 1),
    ],
)
async def test_a_failed_request_is_told_by_kind_after_its_retries(
    scripted, monkeypatch, answer, kind, requests
):
    monkeypatch.setenv("MY_KEY", KEY)
    server = scripted(lambda request: answer)
    with pytest.raises(RequestError) as caught:
        await ask(server.url, api_key_env="MY_KEY")
    assert (caught.value.kind, len(server.requests)) == (kind, requests)
    assert KEY not in str(caught.value)


async def test_a_slow_answer_times_out(scripted):
    with pytest.raises(RequestError, match=r"no answer within 0\.2 s"):
        await ask(scripted(lambda request: Answer(delay=600)).url, timeout=0.2, retries=0)


async def test_a_retry_gets_past_a_passing_fault(scripted):
    answers = iter([Answer(status=429), Answer(status=503), "Hi"])
    assert (await ask(scripted(lambda request: next(answers)).url)).text == "Hi"


async def test_a_wrong_key_or_dead_endpoint_is_named_without_the_key(scripted, dead_url, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    for url in (scripted(lambda request: Answer(f"Incorrect key {KEY}", status=401)).url, dead_url):
        with pytest.raises(ServiceError) as caught:
            await ask(url, api_key_env="MY_KEY", retries=0)
        assert url in str(caught.value) and KEY not in str(caught.value)


def test_an_unset_key_is_refused_before_any_request(dead_url):
    with pytest.raises(InputError, match="NO_SUCH_KEY, which is not set"):
        endpoint(dead_url, api_key_env="NO_SUCH_KEY")


async def test_the_token_limit_takes_the_name_that_the_endpoint_asks_for(scripted):
    refusal = Answer("Use 'max_completion_tokens' instead.", status=400)
    server = scripted(lambda request: refusal if "max_tokens" in request.body else "Hi")
    assert (await ask(server.url, max_tokens=7)).text == "Hi"
    assert server.requests[-1].body["max_completion_tokens"] == 7


async def test_concurrency_bounds_the_requests_in_flight(scripted):
    server = scripted(lambda request: Answer(delay=0.05))
    async with endpoint(server.url, concurrency=2) as model:
        await asyncio.gather(*(model.complete(HELLO) for _ in range(8)))
    assert len(server.requests) == 8 and server.most_in_flight <= 2


@pytest.mark.parametrize(("asked", "waits"), [(30, [30, 30]), (3600, [])])
async def test_a_busy_endpoint_is_given_the_time_that_it_asks_for(scripted, monkeypatch, asked, waits):
    async def sleep(seconds):
        waited.append(seconds)

    waited = []
    monkeypatch.setattr(retries, "asyncio", SimpleNamespace(sleep=sleep))
    busy = Answer("Busy", status=503, headers={"retry-after-ms": None, "retry-after": asked})
    with pytest.raises(RequestError, match="HTTP 503"):
        await ask(scripted(lambda request: busy).url)
    assert waited == waits


async def test_a_request_goes_through_the_proxy_of_the_environment_to_the_whole_path(
    scripted, dead_url, monkeypatch
):
    proxy = scripted(lambda request: "Hi")
    for name in ("no_proxy", "NO_PROXY", "all_proxy", "ALL_PROXY", "HTTP_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
    like_azure = dead_url.replace("/v1", "/openai/v1/")
    assert (await ask(like_azure)).text == "Hi"
    assert [request.path for request in proxy.requests] == [f"{like_azure}chat/completions"]


def test_a_proxy_variable_that_is_no_address_is_named(dead_url, monkeypatch):
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.setenv("http_proxy", "gopher://127.0.0.1")
    with pytest.raises(InputError, match="variables for proxies"):
        endpoint(dead_url)
