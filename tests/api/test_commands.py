"""The public API is a promise: a name or a parameter here may be added, never changed."""

import inspect

import click
import pytest

import inspector
from inspector.cli.main import commands
from tests.formats import logs
from tests.support import CAREFUL, SLOPPY, m3json

COMMON = {"gold", "config", "encoder", "tau_weak", "tau_strong", "strict"}
FUNCTIONS = {
    "read": (["file"], {"strict"}),
    "score": (["run"], COMMON | {"missing"}),
    "show": (["run", "task"], COMMON | {"trial"}),
    "mismatches": (["run"], COMMON | {"cosmetic"}),
    "diagnose": (["run", "gold"], {"task", "trial", "config"}),
    "compare": (["runs"], COMMON | {"by", "fail_on_regression", "fail_under"}),
    "assert_right": (["attempt", "gold"], {"task", "allow_unsure"}),
}
CLASSES = {"Call", "Step", "Trajectory", "InspectorError", "InputError", "ServiceError", "InspectorWarning"}


def test_the_public_names_and_parameters_stay():
    assert set(inspector.__all__) == CLASSES | set(FUNCTIONS)
    for name, (positional, named) in FUNCTIONS.items():
        parameters = list(inspect.signature(getattr(inspector, name)).parameters)
        assert parameters[: len(positional)] == positional
        assert named <= set(parameters)


def test_each_function_returns_what_its_command_prints():
    assert inspector.score(SLOPPY) == m3json("score", SLOPPY)
    assert inspector.show(SLOPPY, "tea-tin") == m3json("show", SLOPPY, "--task", "tea-tin")
    assert inspector.mismatches(SLOPPY) == m3json("mismatches", SLOPPY)
    assert inspector.diagnose(SLOPPY) == m3json("diagnose", SLOPPY)
    assert inspector.compare(SLOPPY, CAREFUL, by="right") == m3json(
        "compare", SLOPPY, CAREFUL, "--by", "right"
    )


@pytest.mark.parametrize("name", ["score", "show", "mismatches", "diagnose", "compare"])
def test_a_function_takes_its_commands_options_but_those_that_the_docs_except(name):
    excepted = {"json", "results", "heat_map", "find"} | {
        "compare": {"top"},
        "diagnose": {"encoder", "tau_weak", "tau_strong"},
    }.get(name, set())
    options = commands.get_command(click.Context(commands), name).params
    wanted = {one.opts[0][2:].replace("-", "_") for one in options if isinstance(one, click.Option)}
    assert wanted - excepted <= inspect.signature(getattr(inspector, name)).parameters.keys()


def test_options_take_effect(tmp_path):
    assert len(inspector.mismatches(SLOPPY, top=2)) == 2
    found = inspector.score(SLOPPY, output_dir=tmp_path, fail_under={"recall": 1, "precision": 0.5})
    assert [check["passed"] for check in found["gate"]["checks"]] == [False, True]
    assert (tmp_path / "results_eval.csv").read_text().startswith("id,")
    arguments = ("show", SLOPPY, "--task", "tea-tin", "--transcript", "--side", "gold")
    assert inspector.show(SLOPPY, "tea-tin", transcript=True, side="gold") == m3json(*arguments)


@pytest.mark.parametrize("name", ["diagnose", "score", "compare"])
def test_a_gates_warning_is_raised(name, tmp_path):
    run = logs.save(tmp_path / "run.json", [logs.tau()])
    with pytest.warns(inspector.InspectorWarning) as raised:
        getattr(inspector, name)(run, fail_under={"right": 0})
    assert sum("cannot tell whether tasks are missing" in str(one.message) for one in raised) == 1
