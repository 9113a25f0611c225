"""A program that follows the user docs of release 0.2.0 keeps working, but for the breaks in CHANGELOG.md."""

import inspect
import tomllib

import click
import pytest

import inspector
from inspector.cli.main import commands
from inspector.tui.key_index import key_index
from tests.released.scripted import HERE
from tests.support import m3json

_THRESHOLDS = {"--tau-weak", "--tau-strong"}
REMOVED_OPTIONS = {
    **dict.fromkeys(("diagnose", "judge", "curate", "attribute"), _THRESHOLDS | {"--encoder"}),
    **dict.fromkeys(("learn", "doctor"), _THRESHOLDS),
}
# From docs/json.md and docs/executor.md. `a/b` is the key `b` of `a`, or of the items of `a`.
JSON_KEYS = {
    "score sloppy.jsonl": "aggregate per_id per_type reviewed hygiene judged average left_out harness_errors "
    "encoder version",
    "show sloppy.jsonl --task shelf-prices --tau-weak 0.995 --tau-strong 1": "unmatched/side "
    "unmatched/index unmatched/cause unmatched/nearest unmatched/message",
    "show sloppy.jsonl --task shelf-prices": "id pairs/gt_call_index pairs/pred_call_index pairs/similarity "
    "pairs/suspect pairs/differences/path pairs/differences/kind pairs/differences/gold "
    "pairs/differences/model pairs/differences/matters pairs/differences/note "
    "diagnosis judged steps buckets resources metrics",
    "diagnose sloppy.jsonl": "attempts/id attempts/trial attempts/status attempts/passed attempts/doubts "
    "attempts/notes attempts/reference attempts/calls/role attempts/calls/effect "
    "attempts/calls/effect_source attempts/mistakes/kind attempts/mistakes/tool "
    "attempts/mistakes/gold_index attempts/mistakes/model_index "
    "attempts/mistakes/path attempts/mistakes/message attempts/mistakes/follows attempts/mistakes/gold "
    "attempts/mistakes/model attempts/mistakes/origin attempts/mistakes/turn causes/kind causes/tool "
    "causes/path causes/attempts causes/failed causes/passed causes/examples counts/right counts/wrong "
    "counts/unsure agreement",
    "mismatches sloppy.jsonl": "tool path kind count cost tasks examples",
    "compare sloppy.jsonl careful.jsonl": "runs/name runs/right runs/metrics runs/hygiene runs/pass_at "
    "runs/pass_all gate",
    "lint gold.jsonl --waived --rule missing-arguments": "id rule severity message call call_index path fix "
    "waived",
    "edit gold.jsonl --task pill-tray --delete 3 --dry-run --run sloppy.jsonl": "changed saved effect/run "
    "effect/before/rank effect/after/rank",
    "review gold.jsonl": "tasks verified flagged rejected unreviewed stale annotators agreement/alpha "
    "agreement/pairs judges disagreements queue",
    "judge sloppy.jsonl --yes": "aggregate/num_total aggregate/num_scored aggregate/completion_rate "
    "aggregate/information_grounding_rate pre_id/pill-tray/final pre_id/pill-tray/info_grounding "
    "pre_id/pill-tray/judges/name pre_id/pill-tray/judges/score judged_by",
    "curate sloppy.jsonl --out new.jsonl --model curator --yes": "out candidates/id candidates/label "
    "candidates/judge candidates/solved candidates/reason candidates/changes left_out",
    "run questions.jsonl --model agent --out new.jsonl --yes": "out total resumed finished errors cut_off "
    "overflowed lost passed failed input_tokens output_tokens",
    "replay runs/agent.jsonl --gold questions.jsonl --yes": "calls drifted tasks/id tasks/trial "
    "tasks/declined tasks/calls/index tasks/calls/label tasks/calls/tool tasks/calls/status",
    "attribute sloppy.jsonl --yes": "name tasks failed visual logical both visual_share logical_share by "
    "attributions",
    "learn sloppy.jsonl --yes": "memory model tasks failed created merged known withdrawn skipped",
    "lessons": "id stream guideline sources history uses use_count passed failed",
    "cache": "path bytes limit entries",
}
# From docs/python.md: the positional parameters, then the keywords.
_READING = "gold config strict format encoding pair_by"
_SCORING = f"{_READING} encoder tau_weak tau_strong"
FUNCTIONS = {
    "assert_right": (2, "task trial allow_unsure config format encoding pair_by"),
    "diagnose": (1, f"{_READING} task trial fail_under"),
    "score": (1, f"{_SCORING} missing fail_under output_dir force"),
    "show": (2, f"{_SCORING} trial transcript side html force media"),
    "mismatches": (1, f"{_SCORING} cosmetic top"),
    "compare": (2, f"{_SCORING} by fail_on_regression fail_under html markdown junit csv trials_csv force"),
    "read": (1, "strict format encoding"),
}


def key_paths(value, at=""):
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, at)}
    items = value.items() if isinstance(value, dict) else ()
    return {path for key, item in items for path in (at + key, *key_paths(item, f"{at}{key}/"))}


def test_each_command_takes_the_options_that_it_took():
    lacking = {}
    for name, *flags in map(str.split, (HERE / "options.txt").read_text().splitlines()[1:]):
        command = commands.get_command(click.Context(commands), name)
        if gone := set(flags) - {flag for option in command.params for flag in option.opts}:
            lacking[name] = gone
    assert lacking == REMOVED_OPTIONS


@pytest.mark.parametrize("line", JSON_KEYS, ids=lambda line: line.split()[0])
@pytest.mark.mcp
def test_a_command_prints_the_json_keys_that_it_printed(stored, line):
    assert set(JSON_KEYS[line].split()) - key_paths(m3json(*line.split())) == set()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_takes_the_arguments_that_it_took(name):
    positional, keywords = FUNCTIONS[name]
    inspect.signature(getattr(inspector, name)).bind(*range(positional), **dict.fromkeys(keywords.split()))


def test_the_classes_keep_their_names_and_kinship(stored):
    for name in ("InputError", "ServiceError"):
        assert issubclass(getattr(inspector, name), inspector.InspectorError)
    assert issubclass(inspector.InspectorWarning, Warning)
    [attempt] = inspector.read("runs/agent.jsonl")
    assert isinstance(attempt, inspector.Trajectory) and isinstance(attempt.steps[0], inspector.Step)
    assert isinstance(attempt.calls[0], inspector.Call) and attempt.calls[0].name == "math/calculate"


def test_the_settings_can_still_name_every_key_id():
    released = tomllib.loads((HERE / "stored" / "keys.toml").read_text())["keys"]
    assert released.keys() - {key.id for group in key_index().values() for key in group} == set()
