import hashlib
import json

import pytest

from inspector.core.errors import InputError
from inspector.core.settings import load_settings
from inspector.core.trust import store_consent
from inspector.execute.servers.consent import is_trusted, needs_consent, remember_consent
from tests.mcp_servers import settings_with
from tests.support import CONTROLS


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('model = "x"', ":2: `models.m.base_url` is required"),
        ('model = "x"\nbase_ulr = "y"', ":4: .*Did you mean `base_url`"),
        ('model = "x"\nbase_url = "http://127.0.0.1/v1"\napi_key_env = "sk-abc"', "not the key itself"),
    ],
)
def test_a_bad_model_is_refused_by_line(tmp_path, table, cause):
    with pytest.raises(InputError, match=cause):
        load_settings(settings_with(tmp_path, None, f"[models.m]\n{table}"))


def test_consent_shows_the_command_without_keys_and_lasts_until_it_changes(tmp_path):
    assert is_trusted(load_settings(settings_with(tmp_path)))
    entry = {
        "command": "node",
        "args": ["x" * 900, f"end{CONTROLS}"],
        "env": {"API_KEY": "abcdef123", "MODE": "fast"},
    }
    config = settings_with(tmp_path, {"a": entry})
    [line] = needs_consent(load_settings(config))
    assert "end␛" in line and "MODE=fast" in line and "abcdef123" not in line and line.isprintable()
    assert is_trusted(load_settings(config, config))
    remember_consent(load_settings(config))
    assert is_trusted(load_settings(config))
    assert not is_trusted(load_settings(settings_with(tmp_path, {"a": entry | {"env": {"MODE": "other"}}})))


def test_consent_stored_by_the_first_release_still_holds(tmp_path):
    stored = {"name": "a", "command": "x", "args": [], "env": {}, "cwd": str(tmp_path), "url": ""}
    stored |= {"headers": {}, "bundled": False}
    store_consent([hashlib.sha256(json.dumps(stored, sort_keys=True).encode()).hexdigest()])
    assert is_trusted(load_settings(settings_with(tmp_path, {"a": {"command": "x"}})))
    config = settings_with(tmp_path, {"a": {"command": "x", "envFile": ".env"}})
    assert f"the variables in {tmp_path}/.env" in needs_consent(load_settings(config))[0]
