"""Gives the build the dependencies of pyproject.toml that can be installed on this machine."""

from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement
from packaging.tags import platform_tags


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        is_musl = any(tag.startswith("musllinux") for tag in platform_tags())
        left_out = self.config["not-on-musl"] if is_musl else []
        listed = self.config["dependencies"]
        metadata["dependencies"] = [one for one in listed if Requirement(one).name not in left_out]
