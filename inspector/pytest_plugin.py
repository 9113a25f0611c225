"""The pytest fixture `check_agent`. Every project's pytest imports this, so it imports nothing of ours."""

from collections.abc import Callable
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("m3inspect")
    group.addoption("--m3-approve", action="store_true", help="Add what the agent does now to the gold.")
    group.addoption("--m3-replace", action="store_true", help="Make what the agent does now the only gold.")


@pytest.fixture
def check_agent(request: pytest.FixtureRequest) -> Callable[..., None]:
    """Checks an agent's messages against the approved ones: `check_agent(messages)`."""
    names: list[str] = []

    def check(attempt: Any, name: str | None = None, *, allow_unsure: bool = False) -> None:
        __tracebackhide__ = True
        from inspector.api.snapshots import check_snapshot

        task = request.node.nodeid.partition("::")[2].removesuffix(_xdist_group(request))
        names.append(task)
        task += f".{name or len(names)}" if name or len(names) > 1 else ""
        replace = request.config.getoption("--m3-replace")
        approve = replace or request.config.getoption("--m3-approve")
        if problem := check_snapshot(attempt, request.path, task, approve, replace, allow_unsure):
            pytest.fail(problem, pytrace=False)

    return check


def _xdist_group(request: pytest.FixtureRequest) -> str:
    """What `--dist loadgroup` adds to a test's id."""
    return str(request.node.nodeid.rpartition(request.node.name)[2])
