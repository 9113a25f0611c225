"""The formats. A new one is a module in `readers/` and a row here."""

from typing import NamedTuple


class Format(NamedTuple):
    """A format's module in `readers/`, and what must be known of the format before that is loaded."""

    module: str
    long_lists: tuple[str, ...] = ()
    """Keys of the root object whose items can be read apart, so that the file may be of any size."""
    has_companions: bool = False
    """The module has `is_companion(path, folder)`: whether a file of a folder is only read with another."""
    is_gold: bool = False
    """Its files hold what is expected of an agent, and never an attempt."""


NATIVE = "m3bench"
PLAIN_CHAT = "openai-chat"
TEST_CASES = "test-cases"
QUESTION_SET = "vlmevalkit"

# The first to recognise a file reads it, so a format stands before those that it builds on.
FOREIGN = {
    "mcpmark": Format("benchmarks.mcpmark", has_companions=True),
    "tau-bench": Format("benchmarks.tau_bench"),
    "tau2": Format("benchmarks.tau2", ("simulations",), has_companions=True),
    "bfcl": Format("benchmarks.bfcl"),
    "vilomem": Format("benchmarks.vilomem"),
    "harbor": Format("benchmarks.harbor", has_companions=True),
    "atif": Format("benchmarks.atif"),
    "inspect": Format("benchmarks.inspect_ai", ("samples",)),
    "langfuse": Format("traces.langfuse"),
    "langsmith": Format("traces.langsmith"),
    "otel": Format("traces.otel", ("resourceSpans", "batches", "spans")),
    "adk": Format("google.adk"),
    "adk-eval-set": Format("google.adk_eval_set", has_companions=True, is_gold=True),
    "gemini-cli": Format("google.gemini_cli", has_companions=True),
    "codex": Format("openai.codex"),
    "swe-agent": Format("benchmarks.swe_agent", has_companions=True),
    "mini-swe-agent": Format("benchmarks.mini_swe_agent"),
    "webvoyager": Format("benchmarks.webvoyager"),
    "osworld": Format("benchmarks.osworld"),
    "browser-use": Format("frameworks.browser_use"),
    "pydantic-ai": Format("frameworks.pydantic_ai"),
    "langchain": Format("frameworks.langchain"),
    "vercel": Format("frameworks.vercel"),
    "gemini": Format("google.gemini"),
    "sharegpt": Format("frameworks.sharegpt"),
    "openai-responses": Format("openai.responses"),
    "anthropic": Format("anthropic.messages", has_companions=True),
    PLAIN_CHAT: Format("openai.chat"),
    TEST_CASES: Format("cases.cases", is_gold=True),
    QUESTION_SET: Format("cases.question_sets", is_gold=True),
}
NAMES = (NATIVE, *FOREIGN)
