"""Runs one agent on a real framework with a scripted model, and writes what each given expression yields.

Usage: python_agents.py FRAMEWORK EXPRESSION…  The files are 0.json, 1.json… in the current folder.
"""

import asyncio
import json
import sys
from itertools import chain
from pathlib import Path

QUESTION, REPLY = "What do tea and a pot cost?", "Together 15."
STEPS = [[("price", {"item": "tea"}), ("price", {"item": "pot"})], [("add", {"a": 3, "b": 12})]]


def price(item: str) -> str:
    """The price of an item."""
    return {"tea": "3", "pot": "12"}[item]


def add(a: int, b: int) -> str:
    """A sum."""
    return str(a + b)


def langgraph():
    from langchain_core.language_models import BaseChatModel
    from langchain_core.load import dumps
    from langchain_core.messages import AIMessage, messages_to_dict
    from langchain_core.outputs import ChatGeneration, ChatResult
    from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition

    class Model(BaseChatModel):
        _llm_type = "scripted"

        def _generate(self, messages, **_):
            turn = sum(one.type == "ai" for one in messages)
            calls = [{"name": n, "args": a, "id": f"c{turn}{a}"} for n, a in [*STEPS, []][turn]]
            said = AIMessage("" if calls else REPLY, tool_calls=calls)
            return ChatResult(generations=[ChatGeneration(message=said)])

    inner = StateGraph(MessagesState)
    inner.add_node("model", lambda state: {"messages": Model().invoke(state["messages"])})
    inner.add_node("tools", ToolNode([price, add]))
    inner.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    graph, inputs = inner.compile(), {"messages": [("user", QUESTION)]}
    outer = StateGraph(MessagesState).add_node("agent", graph).add_edge(START, "agent").compile()
    collected = RunCollectorCallbackHandler()
    state = graph.invoke(inputs, {"callbacks": [collected]})
    names = {"dumps": dumps, "messages_to_dict": messages_to_dict, "runs": collected.traced_runs}
    return names | {"graph": graph, "outer": outer, "inputs": inputs, "state": state}


def pydantic_ai():
    from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    answers = iter([*([ToolCallPart(*call) for call in step] for step in STEPS), [TextPart(REPLY)]])
    model = FunctionModel(lambda *_: ModelResponse(parts=next(answers)))
    return {"result": Agent(model, tools=[price, add]).run_sync(QUESTION)}


def gemini_contents():
    calls = ([{"functionCall": {"name": name, "args": args}} for name, args in step] for step in STEPS)
    return iter({"role": "model", "parts": parts} for parts in [*calls, [{"text": REPLY}]])


def google():
    import httpx
    from google import genai
    from google.adk.agents import Agent
    from google.adk.models import BaseLlm, LlmResponse
    from google.adk.runners import InMemoryRunner

    for_adk, for_api = gemini_contents(), chain(gemini_contents(), gemini_contents())

    class Model(BaseLlm):
        async def generate_content_async(self, request, stream=False):
            yield LlmResponse(content=next(for_adk))

    async def session():
        runner = InMemoryRunner(Agent(name="shop", model=Model(model="m"), tools=[price, add]), app_name="a")
        await runner.run_debug(QUESTION, user_id="u", session_id="s", quiet=True)
        return await runner.session_service.get_session(app_name="a", user_id="u", session_id="s")

    answer = httpx.MockTransport(
        lambda _: httpx.Response(200, json={"candidates": [{"content": next(for_api)}]})
    )
    options = {"base_url": "http://127.0.0.1", "httpx_client": httpx.Client(transport=answer)}
    with genai.Client(api_key="none", http_options=options) as client:
        chat = client.chats.create(model="m", config={"tools": [price, add]})
        chat.send_message(QUESTION)
        response = client.models.generate_content(
            model="m", contents=QUESTION, config={"tools": [price, add]}
        )
    return {"session": asyncio.run(session()), "chat": chat, "response": response}


if __name__ == "__main__":
    names = {"json": json} | globals()[sys.argv[1]]()
    for number, expression in enumerate(sys.argv[2:]):
        text = eval(expression, names)
        Path(f"{number}.json").write_bytes(text if isinstance(text, bytes) else text.encode())
