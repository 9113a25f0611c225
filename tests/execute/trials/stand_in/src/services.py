"""The variables that each service needs."""

_KEYS = {"notion": "EVAL_NOTION_API_KEY", "github": "GITHUB_TOKENS"}


def get_service_definition(service):
    key, user = {"env_var": _KEYS[service], "required": True}, {"env_var": "SIGNER", "default": "nobody"}
    return {"config_schema": {"key": key, "user": user}}
