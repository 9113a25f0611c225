"""An MCP server's entry: how to reach the server, and which of the entry's values are secret."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from inspector.core.errors import InputError
from inspector.core.text.secret_rules import named, secrets_in

WORK_DIR = "WORK_DIR"
VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")

_SECRET_NAME = re.compile(r"key|token|secret|passw|auth|credential|cookie", re.IGNORECASE)
_INLINE_SECRET = re.compile(
    r"://[^/\s:@]*:([^/\s@]+)@|(?:key|token|secret|password)=([^\s&]+)", re.IGNORECASE
)
_SHORTEST_SECRET = 6


@dataclass(frozen=True)
class Server:
    """One MCP server, reached by a `command`, by a `url`, or as the `bundled` server of this name."""

    name: str
    command: str = ""
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    cwd: str = ""
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    bundled: bool = False
    sse: bool = False
    """Whether the `url` is known to use the older SSE transport."""
    env_file: str = ""
    passwords: tuple[str, ...] = ()
    """Variables that hold a secret, whatever they are called."""
    other_keys: tuple[str, ...] = field(default=(), repr=False)
    """Keys that are not in its entry, and that it might still return."""

    @property
    def variables(self) -> set[str]:
        """The names that it uses as `${NAME}`."""
        return {match[1] for text in self._texts() for match in VARIABLE.finditer(text)}

    def expanded(self, values: Mapping[str, str]) -> "Server":
        """With each `${NAME}` filled in from `values`, else from the environment."""

        def value(match: re.Match[str]) -> str:
            found = values.get(match[1], os.environ.get(match[1], match[2]))
            if found is None:
                raise InputError(
                    f"server {self.name} needs the environment variable {match[1]}. "
                    'Set it, or add `"disabled": true` to the server.'
                )
            return found

        def fill(text: str) -> str:
            return VARIABLE.sub(value, text)

        return replace(
            self,
            command=fill(self.command),
            args=tuple(map(fill, self.args)),
            env={name: fill(text) for name, text in self.env.items()},
            cwd=fill(self.cwd),
            env_file=fill(self.env_file),
            url=fill(self.url),
            headers={name: fill(text) for name, text in self.headers.items()},
        )

    def secrets(self) -> list[str]:
        """The values in its entry that may be keys, longest first. They are masked where it is shown."""
        pairs = [*self.env.items(), *self.headers.items()]
        pairs += [(name, os.environ.get(name, "")) for name in self.variables]
        pairs += [
            pair for pair in zip(self.args, self.args[1:], strict=False) if re.fullmatch(r"-\S+", pair[0])
        ]
        found = {value.removeprefix("Bearer ") for name, value in pairs if _SECRET_NAME.search(name)}
        found |= {os.environ.get(name, "") for name in self.passwords}
        found |= {match[1] or match[2] for text in self._texts() for match in _INLINE_SECRET.finditer(text)}
        # A key is one word: anything longer may be code, which a person must see before consenting.
        keys = (s for s in found if len(s) >= _SHORTEST_SECRET and re.fullmatch(r"(Basic )?[^\s;|$()`]+", s))
        return sorted(keys, key=len, reverse=True)

    def own_keys(self) -> list[str]:
        """The keys that it is given, longest first. They are masked in all that it returns.

        A model reads those results, so `PROJECT_KEY=SHOP-1234` and the password `postgres` are no keys.
        """
        variables = {name: os.environ.get(name, "") for name in self.variables}
        given = [dict(self.env), dict(self.headers), variables, self.args, self.url]
        found = {secret.text for _, secret in secrets_in(given)} | {*self.other_keys}
        found |= {value for value in self.secrets() if any(named("KEY", value))}
        found |= {os.environ.get(name, "") for name in self.passwords}
        return sorted((key for key in found if len(key) >= _SHORTEST_SECRET), key=len, reverse=True)

    def _texts(self) -> list[str]:
        own = [self.command, *self.args, self.cwd, self.env_file, self.url]
        return [*own, *self.env.values(), *self.headers.values()]


def without_secrets(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "‹key›")
    return text
