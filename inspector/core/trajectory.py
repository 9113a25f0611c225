"""Calls, steps, turns and trajectories: the frozen values that every other part works with."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, wraps
from typing import Any, Literal, NamedTuple, TypeVar

from inspector.core.demands import NO_CALL_MARKS, NO_TASK_MARKS, CallDemands, TaskDemands
from inspector.core.frozen_model import FrozenModel
from inspector.core.jsontext import compact

_Fact = TypeVar("_Fact")

Side = Literal["gold", "model"]
SIDES: tuple[Side, Side] = ("gold", "model")

Coordinates = Literal["pixels", "0-1", "0-1000"]
"""What the numbers of a point or a box count: pixels, or shares of the image's width and height."""
COORDINATES: tuple[Coordinates, ...] = ("pixels", "0-1000", "0-1")


class Key(NamedTuple):
    """A task's id and a trial, which together name a trajectory within a file."""

    id: str
    trial: int | str | None = None

    def __str__(self) -> str:
        return self.id if self.trial is None else f"{self.id}#{self.trial}"


Role = Literal["system", "user", "agent", "tool", "other"]


class Turn(FrozenModel, frozen=True):
    """One message of a conversation. `core.turns.turns_of` gives all of a trajectory's, in order.

    The role `tool` is a result that belongs to no call, and `other` a role that `name` spells.
    """

    role: Role
    text: str = ""
    reasoning: str = ""
    images: tuple[str, ...] = ()
    """Paths or data URIs. The images of a result are in the result."""
    calls: tuple[int, ...] = ()
    """The calls that it makes, as indices into `Trajectory.calls`."""
    calls_before: int = 0
    after_step: int = 0
    """How many steps came before it. For a turn with calls, that is the index of its own step."""
    name: str = ""
    """Who speaks, where the log has several agents."""
    depth: int = 0
    """0 in the main conversation, 1 in a subagent's, 2 in that of the subagent's subagent."""
    parent: int | None = None
    """The index of the call that started its subagent, where the log tells."""
    message: int | None = None
    """Its place among the messages of the original log, counted from 1."""
    time: float | None = None
    """Seconds since 1970. A time that the log gives without a zone is taken as UTC."""
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    """US dollars."""


class Call(FrozenModel, frozen=True, dict=True):
    """One request to a tool. `arguments` is any JSON value, and None when the record has none."""

    name: str
    arguments: Any = None
    result: str | None = None
    is_error: bool | None = None
    """What the server said of the result, where the record kept that."""
    seconds: float | None = None
    by_user: bool = False
    """The simulated user made the call, not the model."""
    demands: CallDemands = NO_CALL_MARKS


class Step(FrozenModel, frozen=True):
    """Calls that run in parallel, with the reasoning that led to them."""

    calls: tuple[Call, ...] = ()
    reasoning: str = ""
    turn: Turn | None = None
    """The message that made the calls, where the record describes it."""


class Trajectory(FrozenModel, frozen=True, dict=True):
    """One attempt at one task."""

    id: str
    trial: int | str | None = None
    type: str = ""
    question: str = ""
    images: tuple[str, ...] = ()
    coordinates: Coordinates | None = None
    """What the calls' points and boxes count, where the record or the settings say."""
    steps: tuple[Step, ...] = ()
    final_reply: str = ""
    passed: bool | None = None
    """The verdict of the task's own check, where it has one."""
    harness_error: str = ""
    """Why the attempt was lost through no fault of the model."""
    lacks_content: bool = False
    """The log was written without content: arguments that are None, and an empty reply, are unknown."""
    work_dir: str = ""
    """Where its files are, relative to the run file."""
    folder: str = ""
    """The folder of its own file, where another open file's folder may hold images of the same names."""
    malformed_rounds: int = 0
    """Replies that tried to call a tool, and gave no call that could be read."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    """What the model cost, in US dollars."""
    seconds: float | None = None
    turns: tuple[Turn, ...] = ()
    """The recorded turns that make no call."""
    check_output: str = ""
    """What the task's own check printed, or why the benchmark failed the attempt."""
    demands: TaskDemands = NO_TASK_MARKS

    @property
    def key(self) -> Key:
        return Key(self.id, self.trial)

    @property
    def outcome(self) -> bool | None:
        """Whether the attempt passed its check. None without a check, and when the attempt was lost."""
        return None if self.harness_error else self.passed

    @cached_property
    def calls(self) -> tuple[Call, ...]:
        """Every call in file order. A call's index anywhere is its place here."""
        return tuple(call for step in self.steps for call in step.calls)

    @cached_property
    def _places(self) -> tuple[tuple[int, int], ...]:
        return tuple((s, c) for s, step in enumerate(self.steps) for c in range(len(step.calls)))


class ToolSchema(FrozenModel, frozen=True):
    """A tool as its server describes it. The name is `server/tool`."""

    name: str
    description: str = ""
    input_schema: dict[str, Any] = {}
    read_only: bool = False


def once_per_call(fact: Callable[[Call], _Fact]) -> Callable[[Call], _Fact]:
    """Keeps a function's value with the call, so that it lasts as long as the call and no longer."""
    name = f"{fact.__module__}.{fact.__qualname__}"

    @wraps(fact)
    def kept(call: Call) -> _Fact:
        known: dict[str, _Fact] = call.__dict__
        if name not in known:
            known[name] = fact(call)
        return known[name]

    return kept


@once_per_call
def compact_arguments(call: Call) -> str:
    return compact(call.arguments)


def place(trajectory: Trajectory, index: int) -> tuple[int, int]:
    """A call's step, and its place within that step."""
    return trajectory._places[index]


def label(trajectory: Trajectory, index: int) -> str:
    """How people refer to a call: `3` when alone in step 3, else `3a`, `3b` … `3z`, `3aa`."""
    step, position = place(trajectory, index)
    letters = ""
    if len(trajectory.steps[step].calls) > 1:
        position += 1
        while position:
            position, letter = divmod(position - 1, 26)
            letters = chr(ord("a") + letter) + letters
    return f"{step + 1}{letters}"


@lru_cache(maxsize=4096)
def short_name(tool: str) -> str:
    """A tool's name without its server."""
    return tool.rpartition("/")[2] or tool


def short_names(tools: Iterable[str]) -> dict[str, str]:
    """Each tool's short name, or its whole name where two tools would share a short one."""
    short = {tool: short_name(tool) for tool in tools}
    uses = Counter(short.values())
    return {tool: name if uses[name] == 1 else tool for tool, name in short.items()}


def file_name(reference: str) -> str:
    """The last part of a path, whichever system wrote it."""
    return reference.replace("\\", "/").rpartition("/")[2]
