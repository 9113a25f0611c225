"""A service of the user's clone of MCPMark: its Python, variables and keys, and what it destroys."""

import io
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from dotenv import dotenv_values

from inspector.core.settings import Settings
from inspector.execute.servers.entry import Server
from inspector.execute.trials.folders import TaskFolder, read_task_file

VARIABLES_FILE = ".mcp_env"

_LONGER_THAN_A_WORD = 12
_CONTAINERS = {"reddit": "forum"}


@dataclass(frozen=True)
class CloneService:
    """One service, such as `notion`, of one clone."""

    name: str
    root: Path
    python: Path
    variables: Mapping[str, str] = field(repr=False, compare=False)
    """Those of `.mcp_env`. As in MCPMark, one that is set in the environment keeps that value."""

    @property
    def environment(self) -> dict[str, str]:
        """For MCPMark's code, as if its Python's virtual environment were active."""
        env = {**os.environ, **self.variables}
        for name, first in (("PATH", self.python.parent), ("PYTHONPATH", self.root)):
            env[name] = os.pathsep.join(filter(None, [str(first), env.get(name)]))
        # Without the last, importing MCPMark's agent downloads a list of prices.
        return env | {
            "PYTHONUTF8": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        }

    def keys(self, more: Mapping[str, str]) -> list[str]:
        """The secrets among its variables and these, longest first. `GITHUB_TOKENS` holds several."""
        found = set()
        own = [*self.variables.items(), *more.items()]
        for name, value in [*os.environ.items(), *own]:
            for part in {value, *map(str.strip, value.split(","))}:
                holder = Server("", env={name: part})
                found |= {*holder.own_keys()}
                if (name, value) in own:
                    found |= {key for key in holder.secrets() if len(key) >= _LONGER_THAN_A_WORD}
        return sorted(found | {quote(key, safe="") for key in found}, key=len, reverse=True)

    def destroys(self, task: TaskFolder) -> str:
        """What the state manager does to things that were there before the trial."""
        env = self.environment
        match self.name:
            case "github":
                owner, data = env.get("GITHUB_EVAL_ORG", "mcpleague-eval"), task.meta.meta_data
                address = data.get("stateUrl") if isinstance(data, dict) else None
                name = str(address).rstrip("/").rpartition("/")[2] if address else f"<{task.category}'s name>"
                return (
                    f"DELETE the GitHub repository {owner}/{name} if it exists, "
                    f"or {name} in the token's own account if that organisation cannot be reached"
                )
            case "notion":
                hub = env.get("EVAL_PARENT_PAGE_TITLE") or "<the evaluation hub>"
                source = env.get("SOURCE_PARENT_PAGE_TITLE", "MCPMark Source Hub")
                return (
                    f"ARCHIVE every page in the Notion page “{hub}”, and in “{source}” a stray copy of the "
                    "task's page, whose title ends in (1)"
                )
            case "playwright_webarena":
                container = _CONTAINERS.get(task.category, task.category)
                return f"REMOVE the Docker container {container} if it exists"
            case "supabase" | "insforge":
                return (
                    f"DROP the schema {task.category} of {self.name}'s database with all that is in it, and "
                    "afterwards every table that anyone made there during the trial"
                )
            case "postgres":
                return (
                    f"END every connection to the database {task.category} on "
                    f"{env.get('POSTGRES_HOST', 'localhost')}:{env.get('POSTGRES_PORT', '5432')}"
                )
            case "filesystem" | "playwright":
                return ""
        return f"DO whatever its state manager does to {self.name}, which m3inspect does not know"


def clone_services(tasks: Iterable[TaskFolder], settings: Settings) -> dict[str, CloneService]:
    """By task id, for the tasks that MCPMark's state managers set up. A task's own `setup` goes first."""
    found: dict[str, CloneService] = {}
    variables: dict[Path, dict[str, str]] = {}
    for task in tasks:
        if task.service in settings.mcpmark.services and not (task.meta.setup or task.meta.teardown):
            if (root := task.above[-1]) not in variables:
                variables[root] = _read_variables(root / VARIABLES_FILE)
            python = settings.mcpmark.python or root / ".venv" / "bin" / "python"
            found[task.id] = CloneService(task.service, root, python.absolute(), variables[root])
    return found


def _read_variables(path: Path) -> dict[str, str]:
    text = read_task_file(path).replace("\0", "") if path.exists() else ""
    values = dotenv_values(stream=io.StringIO(text))
    return {name: os.environ.get(name, value) for name, value in values.items() if value is not None}
