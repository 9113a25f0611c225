"""What holds for the logs of every agent framework."""

import json
import random

import pytest

import inspector
from inspector.core.turns import turns_of
from inspector.facts.failures import has_failed
from inspector.formats.converted import whole_record
from inspector.formats.opening import open_run
from tests.conftest import SHARED
from tests.formats.framework_logs import (
    CAFE,
    EXAMPLES,
    FRAMEWORKS,
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    Episode,
    Use,
    mini_swe_agent,
    swe_agent,
)
from tests.formats.logs import URI, save
from tests.formats.test_run import SAVES
from tests.real_parts import tries
from tests.support import m3inspect

LOGS = SHARED / "data" / "logs"
COUNTS = json.loads((LOGS / "counts.json").read_text()) if LOGS.exists() else {"absent": {}}
WITHOUT_TOKENS = ("contents", "gemini_request", "sharegpt", "qwen_chat")
WORDS = ["é", "日本", "a b", '"', "\\", "\n", "{", "[1]", "null", "```", "<b>", "x" * 300, "$", "'", "0"]


def read_back(tmp_path, value):
    """The format and the trajectory, which must be the same after `convert`."""
    run = open_run(save(tmp_path / "log.json", value), strict=True)
    [key] = run.summaries
    assert run.warnings == []
    assert inspector.read(save(tmp_path / "native.json", [whole_record(run, key)])) == [run.trajectory(key)]
    return run.format, run.trajectory(key)


def random_text(rng):
    return f"w{''.join(rng.choices(WORDS, k=rng.randint(0, 4)))}w"


def random_value(rng, depth=0):
    scalars = [None, True, 0, -1.5, "", random_text(rng)]
    keys = rng.sample(["type", "name", "content", "role", "output", "error", "text", "id"], rng.randint(0, 3))
    nested = {key: random_value(rng, depth + 1) for key in keys} if depth < 3 else {}
    return nested if depth == 0 else rng.choice([*scalars, nested, list(nested.values())])


def random_episode(rng):
    steps = [
        [
            Use(
                f"c{step}-{n}",
                rng.choice(["search", "call", "result"]),
                random_value(rng),
                random_text(rng),
                rng.random() < 0.3,
            )
            for n in range(rng.randint(1, 3))
        ]
        for step in range(rng.randint(1, 4))
    ]
    return Episode(random_text(rng), random_text(rng), steps, random_text(rng))


def check_episode(tmp_path, name, episode):
    expected_format, writer = FRAMEWORKS[name]
    format, read = read_back(tmp_path, writer(episode))
    assert (format, read.question, read.final_reply, read.images) == (
        expected_format,
        episode.question,
        episode.reply,
        (URI,),
    )
    calls = [
        [(c.name, c.arguments, c.result.removeprefix("Error: "), has_failed(c)) for c in s.calls]
        for s in read.steps
    ]
    assert calls == [[use[1:] for use in step] for step in episode.steps]
    assert {step.reasoning for step in read.steps} == {episode.thought}
    answers = len(episode.steps) + 1
    assert [turn.role for turn in turns_of(read) if turn.role != "system"] == ["user", *["agent"] * answers]
    tokens = (None, None) if name in WITHOUT_TOKENS else (answers * INPUT_TOKENS, answers * OUTPUT_TOKENS)
    assert (read.input_tokens, read.output_tokens) == tokens


def check_commands(tmp_path, rng):
    commands = [
        (random_text(rng).replace("```", ""), rng.choice([0, 0, 2]), random_text(rng))
        for _ in range(rng.randint(1, 5))
    ]
    _, mini = read_back(tmp_path, mini_swe_agent(commands, fence=rng.choice(["bash", "mswea_bash_command"])))
    assert [(c.arguments["command"], has_failed(c)) for c in mini.calls] == [
        (one, code != 0) for one, code, _ in commands
    ]
    _, full = read_back(tmp_path, swe_agent(pairs := [(command, seen) for command, _, seen in commands]))
    assert [(call.arguments["command"], call.result) for call in full.calls] == pairs


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_any_episode_is_read_as_it_was_logged_and_survives_conversion(tmp_path, name):
    for episode in [CAFE, *(random_episode(random.Random(seed)) for seed in range(tries(15)))]:
        check_episode(tmp_path, name, episode)


def test_any_commands_of_the_swe_agents_are_read_as_they_were_logged(tmp_path):
    for seed in range(tries(15)):
        check_commands(tmp_path, random.Random(seed))


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_log_reads_the_same_however_it_is_laid_out_and_saved(tmp_path, name):
    value = EXAMPLES[name]
    clean = inspector.read(save(tmp_path / "log.json", value))
    lines = "\n".join(
        json.dumps(v, ensure_ascii=False) for v in (value if isinstance(value, list) else [value])
    )
    for text in (lines, json.dumps(value, indent=2, ensure_ascii=False, sort_keys=True)):
        for saved in SAVES.values():
            assert inspector.read(save(tmp_path / "log.json", saved(text)), strict=True) == clean


@pytest.mark.filterwarnings("ignore::inspector.core.errors.InspectorWarning")
@pytest.mark.parametrize("name", COUNTS)
def test_a_real_log_gives_its_counts_shows_its_transcript_and_survives_conversion(real_logs, tmp_path, name):
    read = inspector.read(LOGS / name, strict=True)
    assert {"trajectories": len(read), "calls": sum(len(one.calls) for one in read)} == COUNTS[name]
    shown = m3inspect("show", LOGS / name, "--task", read[0].id, "--transcript").stdout
    assert all(
        word in shown for word in [read[0].question.split()[0], *(call.name for call in read[0].calls)]
    )
    (tmp_path / "native.jsonl").write_text(m3inspect("convert", LOGS / name).stdout)
    assert inspector.read(tmp_path / "native.jsonl", strict=True) == read
