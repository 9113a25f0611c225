"""One episode, as each format would record it: two parallel calls of which one fails, then a third."""

import base64
import io
import json

from backports.zstd import zipfile
from PIL import Image

QUESTION, THOUGHT, REPLY = "Where is this café?", "Look it up.", "In Zürich."
CALLS = [("a", "search", {"q": "café"}), ("b", "search", {"q": "bar"}), ("c", "map", {"zoom": 3})]
RESULTS = {"a": "Bahnhofstrasse", "b": "Error: no bar", "c": "47.4, 8.5"}
STEPS = [CALLS[:2], CALLS[2:]]


def _png():
    data = io.BytesIO()
    Image.new("RGB", (8, 6), "red").save(data, "PNG")
    return base64.b64encode(data.getvalue()).decode()


PNG = _png()
URI = f"data:image/png;base64,{PNG}"


def chat_calls(calls):
    return [{"id": id, "function": {"name": name, "arguments": json.dumps(args)}} for id, name, args in calls]


def chat():
    asked = [{"type": "text", "text": QUESTION}, {"type": "image_url", "image_url": {"url": URI}}]
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": asked}]
    for step in STEPS:
        messages.append({"role": "assistant", "content": THOUGHT, "tool_calls": chat_calls(step)})
        messages += [{"role": "tool", "tool_call_id": id, "content": RESULTS[id]} for id, *_ in step[::-1]]
    return [*messages, {"role": "assistant", "content": REPLY, "tool_calls": None}]


def responses():
    asked = [{"type": "input_text", "text": QUESTION}, {"type": "input_image", "image_url": URI}]
    items = [{"role": "user", "content": asked}]
    for step in STEPS:
        items.append({"type": "reasoning", "summary": [{"type": "summary_text", "text": THOUGHT}]})
        items += [
            {
                "type": "function_call",
                "id": "same",
                "call_id": id,
                "name": name,
                "arguments": json.dumps(args),
            }
            for id, name, args in step
        ]
        items += [
            {"type": "function_call_output", "call_id": id, "output": RESULTS[id]} for id, *_ in step[::-1]
        ]
    return [
        *items,
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": REPLY}]},
    ]


def anthropic():
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG}}
    messages = [{"role": "user", "content": [image, {"type": "text", "text": QUESTION}]}]
    for step in STEPS:
        uses = [{"type": "tool_use", "id": id, "name": name, "input": args} for id, name, args in step]
        results = [
            {"type": "tool_result", "tool_use_id": id, "content": [{"type": "text", "text": RESULTS[id]}]}
            for id, *_ in step[::-1]
        ]
        messages.append({"role": "assistant", "content": [{"type": "thinking", "thinking": THOUGHT}, *uses]})
        messages.append({"role": "user", "content": results})
    return [*messages, {"role": "assistant", "content": REPLY}]


def event(role, content, id=None, **fields):
    usage = {"id": id, "usage": {"input_tokens": 4, "cache_read_input_tokens": 6, "output_tokens": 1}}
    message = {"role": role, "content": content} | (usage if id else {})
    return {"type": role, "sessionId": "s", "message": message} | fields


def events():
    lines = [{"type": "file-history-snapshot"}]
    for n, message in enumerate(anthropic()):
        role, content = message["role"], message["content"]
        parts = [[block] for block in content] if n and isinstance(content, list) else [content]
        lines += [event(role, part, f"m{n}" if role == "assistant" else None) for part in parts]
    return lines


def tau(trial=0, reward=1.0):
    actions = [{"name": "map", "kwargs": {"zoom": 3}}, {"name": "book", "kwargs": {}}]
    info = {"task": {"instruction": "Find the café.", "actions": actions}}
    traj = [*chat(), {"role": "user", "content": "Thanks."}]
    return {"task_id": 7, "trial": trial, "reward": reward, "info": info, "traj": traj}


def atif():
    image = {"type": "image", "source": {"media_type": "image/png", "path": "images/a.png"}}
    steps = [{"source": "user", "message": [{"type": "text", "text": QUESTION}, image]}]
    for step in STEPS:
        calls = [{"tool_call_id": id, "function_name": name, "arguments": args} for id, name, args in step]
        results = [
            {"content": RESULTS[id]} | ({"source_call_id": id} if id == "a" else {}) for id, *_ in step[::-1]
        ]
        fields = {"reasoning_content": THOUGHT, "tool_calls": calls, "observation": {"results": results}}
        steps.append({"source": "agent", "message": ""} | fields)
    return {
        "schema_version": "ATIF-v1.6",
        "session_id": "placeholder",
        "steps": [*steps, {"source": "agent", "message": REPLY}],
        "final_metrics": {"total_prompt_tokens": 30, "total_completion_tokens": 3},
    }


def inspect_log(grade="C"):
    asked = [{"type": "text", "text": "attachment://q"}, {"type": "image", "image": "attachment://i"}]
    messages = [{"role": "user", "content": asked}]
    for step in STEPS:
        calls = [{"id": id, "function": name, "arguments": args} for id, name, args in step]
        thought = [{"type": "reasoning", "reasoning": THOUGHT}]
        messages.append({"role": "assistant", "content": thought, "tool_calls": calls})
        for id, *_ in step:
            told = (
                {"content": "", "error": {"message": RESULTS[id]}} if id == "b" else {"content": RESULTS[id]}
            )
            messages.append({"role": "tool", "tool_call_id": id} | told)
    sample = {
        "id": 7,
        "epoch": 2,
        "input": QUESTION,
        "messages": [*messages, {"role": "assistant", "content": REPLY}],
        "scores": {"match": {"value": grade}},
        "model_usage": {"m": {"input_tokens": 30, "output_tokens": 3}},
        "attachments": {"q": QUESTION, "i": URI},
    }
    return {"version": 2, "eval": {"task": "cafes"}, "samples": [sample]}


def zipped(log, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        archive.writestr(zipfile.ZipInfo("header.json"), json.dumps({"eval": log["eval"]}), method)
        for n, sample in enumerate(log["samples"]):
            archive.writestr(zipfile.ZipInfo(f"samples/{n}.json"), json.dumps(sample), method)
    return data.getvalue()


def span(n, attributes, parent=None, end=None):
    times = {"start_time": 10 * n, "end_time": end or 10 * n + 5}
    return {"trace_id": "t", "span_id": f"s{n}", "parent_span_id": parent, "attributes": attributes} | times


def genai():
    asked = [
        {"type": "text", "content": QUESTION},
        {"type": "blob", "modality": "image", "mime_type": "image/png", "content": PNG},
    ]
    answers = [
        [{"type": "reasoning", "content": THOUGHT}]
        + [{"type": "tool_call", "id": id, "name": name, "arguments": args} for id, name, args in step]
        for step in STEPS
    ]
    usage = {
        "gen_ai.operation.name": "chat",
        "gen_ai.usage.input_tokens": 10,
        "gen_ai.usage.output_tokens": 1,
    }
    spans = []
    for parts, step in zip([*answers, [{"type": "text", "content": REPLY}]], [*STEPS, []], strict=True):
        said = {
            "gen_ai.input.messages": json.dumps([{"role": "user", "parts": asked}]),
            "gen_ai.output.messages": json.dumps([{"role": "assistant", "parts": parts}]),
        }
        spans += [span(len(spans), usage), span(len(spans) + 1, usage | said, f"s{len(spans)}")]
        for id, name, _ in step[::-1]:
            tool = {
                "gen_ai.tool.name": name,
                "gen_ai.tool.call.id": id,
                "gen_ai.tool.call.result": RESULTS[id],
            }
            spans.append(span(len(spans), {"gen_ai.operation.name": "execute_tool"} | tool))
    typed = [
        {
            "traceId": "t",
            "spanId": one["span_id"],
            "parentSpanId": one["parent_span_id"],
            "startTimeUnixNano": str(one["start_time"]),
            "attributes": [
                {"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
                for key, value in one["attributes"].items()
            ],
        }
        for one in spans[::-1]
    ]
    return {"resourceSpans": [{"scopeSpans": [{"spans": typed}]}]}


def openinference():
    part, said = "llm.input_messages.0.message.contents", "llm.output_messages.0.message"
    model = {
        "openinference.span.kind": "LLM",
        "llm.input_messages.0.message.role": "user",
        f"{part}.0.message_content.type": "text",
        f"{part}.0.message_content.text": QUESTION,
        f"{part}.1.message_content.type": "image",
        f"{part}.1.message_content.image.image.url": URI,
        "llm.token_count.prompt": 10,
        "llm.token_count.completion": 1,
    }
    spans = []
    for step in STEPS:
        asked = {f"{said}.content": THOUGHT}
        for n, (id, name, args) in enumerate(step):
            call = {"id": id, "function.name": name, "function.arguments": json.dumps(args)}
            asked |= {f"{said}.tool_calls.{n}.tool_call.{key}": value for key, value in call.items()}
        spans.append(span(len(spans), model | asked))
        for id, name, args in step[::-1]:
            tool = {"tool.name": name, "input.value": json.dumps(args), "output.value": RESULTS[id]}
            spans.append(span(len(spans), {"openinference.span.kind": "TOOL"} | tool))
    return [*spans, span(len(spans), model | {f"{said}.content": REPLY})]


def mcpmark(folder, trial=1, success=True, error=None):
    """Writes one task's folder, and gives its messages."""
    items = responses()
    for item in items:
        if "output" in item:
            result = {
                "content": [{"type": "text", "text": item["output"]}],
                "isError": item["call_id"] == "b",
            }
            item["output"] = json.dumps({"type": "text", "text": json.dumps(result)})
    meta = {
        "task_name": "maps__cafe",
        "execution_result": {"success": success, "error_message": error},
        "token_usage": {"input_tokens": 30, "output_tokens": 3},
    }
    task = folder / f"run-{trial}" / "maps__cafe"
    save(task.parent / "summary.json", {"total_tasks": 1})
    save(task / "meta.json", meta)
    return save(task / "messages.json", items)


def save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(value if isinstance(value, bytes) else json.dumps(value).encode())
    return path


TOKENS = {"usage": {"prompt_tokens": 30, "completion_tokens": 3}}
LOGS = {
    "chat": ("openai-chat", chat()),
    "chat with its answer": (
        "openai-chat",
        {"messages": chat()[:-1], "choices": [{"message": chat()[-1]}]} | TOKENS,
    ),
    "responses": ("openai-responses", responses()),
    "input and output": (
        "openai-responses",
        {"input": responses()[:-1], "output": responses()[-1:]} | TOKENS,
    ),
    "anthropic": ("anthropic", {"system": "Be brief.", "messages": anthropic()}),
    "events": ("anthropic", events()),
    "tau": ("tau-bench", [tau()]),
    "atif": ("atif", atif()),
    "inspect": ("inspect", inspect_log()),
    "genai": ("otel", genai()),
    "openinference": ("otel", openinference()),
}
