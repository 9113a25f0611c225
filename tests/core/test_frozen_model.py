import pickle
from pathlib import Path
from typing import Annotated

import pytest

from inspector.core.frozen_model import Check, FieldError, FrozenModel, Share
from inspector.core.trajectory import Call, Step, Trajectory, once_per_call


class Part(FrozenModel, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Check(str.upper, min_length=1)]
    share: Share | None = None


class Whole(FrozenModel, frozen=True):
    is_on: bool = False
    file: Path | None = None
    parts: dict[str, tuple[Part, ...]] = {}
    trusted: bool = False

    unwritten = ("trusted",)


def test_checks_run_at_any_depth():
    read = Whole.read({"file": "a/b", "parts": {"x": [{"name": "n", "share": 1}]}})
    assert read == Whole(file=Path("a/b"), parts={"x": (Part("N", 1.0),)})


def test_a_near_miss_is_converted():
    assert Whole.read({"is_on": "yes"}).is_on is True
    assert Part.read({"name": "n", "share": "0.5"}).share == 0.5


def test_a_file_cannot_set_an_unwritten_field():
    assert Whole.read({"trusted": True}).trusted is False


@pytest.mark.parametrize(
    ("part", "error"),
    [
        ({"name": "n", "share": 2}, "`parts.x.0.share`: Input should be less than or equal to 1"),
        ({"name": ""}, "`parts.x.0.name`: String should have at least 1 character"),
        ({}, "`parts.x.0.name`: Field required"),
        ({"nmae": "n"}, "`parts.x.0.nmae`: Extra inputs are not permitted"),
        (3, "`parts.x.0`: Input should be a valid dictionary"),
    ],
)
def test_an_error_names_the_place_and_the_cause(part, error):
    with pytest.raises(FieldError) as raised:
        Whole.read({"parts": {"x": [part]}})
    assert str(raised.value) == error


def test_a_changed_copy_keeps_nothing_that_was_worked_out_for_the_original():
    asked = []
    length = once_per_call(lambda call: asked.append(call.name) or len(call.name))
    call = Call(name="ab")
    whole = Trajectory(id="t", steps=(Step(calls=(call,)),))
    assert (length(call), length(call), length(call.replace(name="abc"))) == (2, 2, 3)
    assert asked == ["ab", "abc"]
    assert whole.calls == (call,) and whole.replace(steps=()).calls == ()
    assert pickle.loads(pickle.dumps(whole)) == whole
