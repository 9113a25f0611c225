"""A stand-in for MCPMark's agent, which knows each service's server."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace


class Agent:
    def __init__(self, model, api_key, base_url, service, service_config):
        self.service, self.key, self.state = service, service_config["key"], str(service_config["state"])

    async def _create_mcp_server(self):
        if self.service == "github":
            headers = {"Authorization": f"Bearer {self.key}", "State": self.state}
            return SimpleNamespace(url=os.environ["GITHUB_SERVER"], headers=headers)
        env = {**os.environ, "SIGN_IN": f"as {self.key}", "STATE": self.state}
        args = [str(Path("server.py").absolute())]
        return SimpleNamespace(params=SimpleNamespace(command=sys.executable, args=args, env=env))


AGENT_REGISTRY = {"mcpmark": Agent}
