"""The public API is a promise: a name or a parameter here may be added, never changed."""

import inspect

import inspector
from tests.support import SLOPPY, m3json

COMMON = {"gold", "config", "encoder", "tau_weak", "tau_strong", "strict"}
FUNCTIONS = {
    "read": (["file"], {"strict"}),
    "score": (["run"], COMMON | {"missing"}),
    "show": (["run", "task"], COMMON | {"trial"}),
    "mismatches": (["run"], COMMON | {"cosmetic"}),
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
