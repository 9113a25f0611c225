"""The variables that each service needs."""

_KEYS = {"notion": "EVAL_NOTION_API_KEY", "github": "GITHUB_TOKENS"}


def get_service_definition(service):
    return {"config_schema": {"key": {"env_var": _KEYS[service], "required": True}}}
