"""The endpoint against mock providers: refusals, limits and waits."""

import asyncio
import base64
import io
import json
import time

import pytest
from PIL import Image

from inspector.chat import retries
from inspector.chat.api import function_definition
from inspector.chat.endpoint import Endpoint
from inspector.chat.messages import ChatImage, ChatMessage, RequestError
from inspector.chat.refusals import Refusal
from inspector.core.errors import ServiceError
from inspector.core.settings import ModelSettings
from inspector.core.trajectory import ToolSchema
from tests.chat.providers import NO_WAIT_HEADER, USE_RESPONSES, error, ollama, openai_reasoning_model
from tests.endpoints import CHAT_MODEL, Answer

HELLO = [ChatMessage("user", "Hello")]
QUOTA = "You exceeded your current quota, please check your plan and billing details."


def endpoint(server, warn=None, **values):
    return Endpoint("m", ModelSettings(model="m", base_url=server.url, **values), warn)


async def ask(server, messages=HELLO, warn=None, **values):
    async with endpoint(server, warn, **values) as model:
        return await model.complete(messages)


def gemini_quota(period):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    body = {"code": 429, "message": QUOTA, "details": [{"violations": [violation]}]}
    return error(429, [{"error": body}], headers=NO_WAIT_HEADER)


@pytest.fixture
def quick_waits(monkeypatch):
    monkeypatch.setattr(retries, "WAITS", tuple(wait / 1000 for wait in retries.WAITS))
    monkeypatch.setattr(retries, "_SHORTEST_ANNOUNCED", 0)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (error(400, [{"error": {"message": "API key not valid. Please pass a valid API key."}}]), "the key"),
        (
            error(400, {"code": "invalid-argument", "error": "Incorrect API key provided: xa***jU."}),
            "the key",
        ),
        (error(429, {"error": {"message": QUOTA, "code": "insufficient_quota"}}), "Add credit"),
        (Answer("Your credit balance is too low to access the Anthropic API.", status=400), "Add credit"),
        (Answer("Insufficient Balance", status=402), "Add credit"),
        (error(200, {"error": {"code": 402, "message": "Insufficient credits"}}), "Add credit"),
        (gemini_quota("Day"), "quota is renewed"),
        (Answer("Slow down", status=429, headers=NO_WAIT_HEADER | {"retry-after": 7200}), "120 minutes"),
        (Answer("Unsupported value: 'temperature' does not support 0", status=400), "Check `temperature`"),
    ],
)
async def test_what_no_request_can_get_past_stops_at_the_first(scripted, answer, words):
    server = scripted(lambda request: answer)
    with pytest.raises(ServiceError, match=words) as caught:
        await ask(server)
    assert len(server.requests) == 1 and "xa***" not in str(caught.value)


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (
            error(400, {"error": "This model's maximum prompt length is 131072 but the request contains 5"}),
            "overflow",
        ),
        (Answer("prompt is too long: 213462 tokens > 200000 maximum", status=400), "overflow"),
        (Answer("the request exceeds the available context size", status=400), "overflow"),
        (Answer("m requires moderation. Your input was flagged", status=403), "other"),
        (Answer("Forbidden", status=403), "other"),
        (Answer("No endpoints found that support tool use.", status=404), "no-tools"),
        (error(200, {"choices": [{"error": {"code": 502, "message": "down"}, "message": {}}]}), "other"),
    ],
)
async def test_a_fault_of_one_input_fails_that_request_only(scripted, answer, kind):
    with pytest.raises(RequestError) as caught:
        await ask(scripted(lambda request: answer))
    assert caught.value.kind == kind


async def test_403_for_every_input_stops_the_work(scripted):
    async with endpoint(scripted(lambda request: Answer("Region not supported", status=403))) as model:
        failures = [await asyncio.gather(model.complete(HELLO), return_exceptions=True) for _ in range(8)]
    assert [type(one) for [one] in failures] == [RequestError] * 7 + [ServiceError]


async def test_a_per_minute_limit_is_waited_out_and_announced(scripted, quick_waits):
    assert sum(retries.WAITS) * 1000 > 60
    answers, warnings = iter([gemini_quota("Minute")] * 5 + ["Hi"]), []
    assert (await ask(scripted(lambda request: next(answers)), warn=warnings.append, retries=1)).text == "Hi"
    assert len(warnings) == 5 and "rate limit" in warnings[0]


async def test_a_limit_that_never_lifts_loses_the_request_after_its_retries(scripted, quick_waits):
    server = scripted(lambda request: gemini_quota("Minute"))
    with pytest.raises(RequestError, match="HTTP 429: You exceeded"):
        await ask(server, retries=2)
    assert len(server.requests) == 11


async def test_requests_keep_waiting_while_others_get_through(scripted):
    def one_at_a_time(request):
        if time.monotonic() < opens[0]:
            return Answer("Slow down", status=429, headers={"retry-after-ms": 60})
        opens[0] = time.monotonic() + 0.05
        return "Hi"

    opens = [0]
    async with endpoint(scripted(one_at_a_time), retries=2, concurrency=8) as model:
        replies = await asyncio.gather(*(model.complete(HELLO) for _ in range(8)))
    assert [reply.text for reply in replies] == ["Hi"] * 8


@pytest.mark.parametrize(
    ("message", "seconds"),
    [("Please retry in 12.5s.", 12.5), ("try again in 1m3s", 63), ("Try again in 20ms", 0.02), ("No", None)],
)
def test_a_wait_is_read_from_the_message(message, seconds):
    assert Refusal(429, message, {}).retry_seconds == seconds


@pytest.mark.parametrize(
    ("values", "limit"),
    [
        ({}, 32_768),
        ({"context_tokens": 200_000}, 32_768),
        ({"context_tokens": 8192}, 7192),
        ({"max_tokens": 5}, 5),
    ],
)
async def test_the_default_reply_limit_is_the_authors_within_the_context(scripted, values, limit):
    server = scripted(lambda request: "Hi")
    await ask(server, [ChatMessage("user", "abc" * 1000)], **values)
    assert server.requests[0].body["max_tokens"] == limit


@pytest.mark.parametrize(
    ("refusal", "cap"),
    [
        ("max_tokens is too large: 32768. This model supports at most 16384 completion tokens", 16_384),
        ("max_tokens: 32768 > 32000, which is the maximum allowed for claude-opus-4-1-20250805", 32_000),
        ("Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", 8192),
    ],
)
async def test_a_models_own_cap_is_learned_once(scripted, refusal, cap):
    server = scripted(lambda r: Answer(refusal, status=400) if r.body["max_tokens"] > cap else "Hi")
    async with endpoint(server) as model:
        for _ in range(2):
            await model.complete(HELLO)
    assert [request.body["max_tokens"] for request in server.requests] == [32_768, cap, cap]


async def test_the_limit_shrinks_to_fit_a_vllm_context_and_only_a_long_prompt_overflows(scripted):
    def vllm(request):
        asked, read = request.body["max_tokens"], len(request.text) // 2
        if asked + read <= 8192:
            return "Hi"
        return Answer(
            f"'max_tokens' or 'max_completion_tokens' is too large: {asked}. This model's maximum context "
            f"length is 8192 tokens and your request has {read} input tokens",
            status=400,
        )

    async with endpoint(scripted(vllm)) as model:
        assert (await model.complete([ChatMessage("user", "ab" * 3000)])).text == "Hi"
        with pytest.raises(RequestError) as caught:
            await model.complete([ChatMessage("user", "ab" * 8000)])
    assert caught.value.kind == "overflow"


async def test_a_limit_above_the_tokens_allowed_a_minute_is_lowered_without_waiting(scripted):
    refusal = Answer("Request too large for m on tokens per min (TPM): Limit 30000", status=429)
    server = scripted(lambda request: refusal if request.body["max_tokens"] > 30_000 else "Hi")
    assert (await ask(server, retries=0)).text == "Hi"


async def test_reasoning_effort_and_extra_body_are_sent_and_never_lowered(scripted):
    server, tool = scripted(openai_reasoning_model), ToolSchema(name="t")
    async with endpoint(
        server, reasoning_effort="high", extra_body={"reasoning": {"summary": "auto"}}
    ) as model:
        await model.complete(HELLO, [tool])
    *refused, accepted = server.requests
    assert [request.body["reasoning_effort"] for request in refused] == ["high", "high"]
    assert (accepted.path, accepted.body["reasoning"]) == (
        "/v1/responses",
        {"effort": "high", "summary": "auto"},
    )


async def test_the_api_setting_is_obeyed(scripted):
    server = scripted(openai_reasoning_model)
    assert (await ask(server, api="responses")).text == "Yellow." and len(server.requests) == 1
    with pytest.raises(ServiceError, match='Set `api = "responses"`'):
        await ask(scripted(lambda request: Answer(USE_RESPONSES, status=400)), api="chat")


async def test_responses_without_reasoning_and_cut_off(scripted):
    def handler(request):
        if "include" in request.body:
            return Answer("Encrypted content is not supported with this model.", status=400)
        return Answer(raw=json.dumps({"output": [], "incomplete_details": {"reason": "max_output_tokens"}}))

    assert (await ask(scripted(handler), api="responses")).cut_off


async def test_a_real_server_holds_a_conversation_on_the_responses_api(local_models):
    settings = ModelSettings(
        model=CHAT_MODEL, base_url=local_models, api="responses", max_tokens=12, temperature=0
    )
    async with Endpoint("m", settings) as model:
        first = await model.complete(HELLO)
        second = await model.complete([*HELLO, first.as_message(), ChatMessage("user", "Name a colour.")])
    assert first.text and second.text and second.input_tokens > first.input_tokens + first.output_tokens


def test_schemas_that_providers_refuse_are_repaired_without_touching_values():
    array, untouched = {"type": "array"}, {"default": {"type": "array"}}
    schema = {
        "properties": {"rows": {"type": "array", "items": array}, "type": untouched},
        "anyOf": [{"properties": {"tags": {"anyOf": [{"type": ["array", "null"]}]}}}],
        "$defs": {"default": array},
    }
    assert function_definition(ToolSchema(name="t", input_schema=schema))["parameters"] == {
        "type": "object",
        "properties": {
            "rows": {"type": "array", "items": {"type": "array", "items": {}}},
            "type": {"default": {"type": "array"}},
            "tags": {"anyOf": [{"type": ["array", "null"], "items": {}}]},
        },
        "$defs": {"default": {"type": "array", "items": {}}},
    }


async def test_no_image_is_sent_larger_than_2000_pixels(scripted):
    server = scripted(lambda request: "Hi")
    await ask(server, [ChatMessage("user", "Look", (ChatImage.of(Image.new("RGB", (2048, 1024))),) * 21)])
    sent = (base64.b64decode(uri.partition(",")[2]) for uri in server.requests[0].images)
    assert [Image.open(io.BytesIO(data)).size for data in sent] == [(2000, 1000)] * 21


@pytest.mark.parametrize(
    ("context", "words", "expected"), [(4096, 10, ["a context of 4,096"]), (65_536, 20_000, [])]
)
async def test_ollamas_small_context_is_warned_of_once(scripted, context, words, expected):
    warnings = []
    async with endpoint(scripted(ollama(context)), warnings.append) as model:
        for _ in range(2):
            await model.complete([ChatMessage("user", "word " * words)])
    assert len(warnings) == len(expected) and all(part in warnings[0] for part in expected)


async def test_a_reply_to_a_prompt_that_ollama_shortened_is_not_taken(scripted):
    with pytest.raises(RequestError, match="read only 32,768 tokens") as caught:
        await ask(scripted(ollama(32_768)), [ChatMessage("user", "word " * 90_000)])
    assert caught.value.kind == "truncated"


def response(**fields):
    output = [{"type": "message", "content": [{"type": "output_text", "text": "Half an ans"}]}]
    return Answer(raw=json.dumps({"status": "completed", "error": None, "output": output} | fields))


@pytest.mark.parametrize(
    ("api", "failure"),
    [
        *(
            ("chat", Answer("Half an ans", finish_reason=reason))
            for reason in (
                "error",
                "content_filter",
                "content_filter: SAFETY",
                "insufficient_system_resource",
            )
        ),
        ("responses", response(status="incomplete", incomplete_details={"reason": "content_filter"})),
        ("responses", response(status="failed", error={"code": "server_error", "message": "Oops"})),
        ("responses", response(status="failed")),
        ("responses", response(status="cancelled")),
    ],
)
async def test_a_providers_failure_is_retried_and_is_never_the_reply(scripted, monkeypatch, api, failure):
    monkeypatch.setattr(retries, "_FIRST_BACKOFF", 0.001)
    answers = iter([failure] * 3 + [Answer("Hi") if api == "chat" else response(output=[])])
    server = scripted(lambda request: next(answers))
    with pytest.raises(RequestError):
        await ask(server, api=api, retries=1)
    assert len(server.requests) == 2
    assert "Half" not in (await ask(server, api=api, retries=1)).text


@pytest.mark.parametrize(("limit", "sent"), [(5000, [3000]), (1024, [3000, 1024])])
async def test_a_tools_description_is_cut_only_for_an_endpoint_that_refuses_it(scripted, limit, sent):
    def length(request):
        return len(request.body["tools"][0]["function"]["description"])

    words = "Invalid 'tools[0].function.description': string too long. Expected maximum length 1024."
    server = scripted(lambda request: Answer(words, status=400) if length(request) > limit else "Hi")
    async with endpoint(server) as model:
        await model.complete(HELLO, [ToolSchema(name="t", description="x" * 3000)])
    assert list(map(length, server.requests)) == sent
