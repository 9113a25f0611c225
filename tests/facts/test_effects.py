"""Whether a call looks something up or changes something."""

import pytest

from inspector.core.settings import Settings
from inspector.core.trajectory import Call, ToolSchema
from inspector.facts.effects import Effects


def effect(tool, arguments=None, schemas=(), settings=None, corrected=None, result=None):
    known = {schema.name: schema for schema in schemas}
    return Effects(settings or Settings(), known, corrected or {}).of(
        Call(name=tool, arguments=arguments, result=result)
    )


@pytest.mark.parametrize(
    "tool",
    """get_order crm/getUserID mcp__crm__list-contacts orders.get book_search think done buscar_cliente
    checkBalance slack/slack_list_channels get_refund""".split(),
)
def test_a_name_says_that_a_tool_only_reads(tool):
    assert effect(tool) == ("reads", "name")


@pytest.mark.parametrize(
    "tool",
    """cancel_order candidate_delete setAlarm settle_claim book_flight mark_as_read find_and_replace
    get_or_create_user unfreeze_card snapshot_delete transfer_funds crear_pedido API-patch-page
    search/delete_index send_message_to_agent transfer_balance return_items""".split(),
)
def test_a_name_says_that_a_tool_changes_something(tool):
    assert effect(tool) == ("changes", "name")


@pytest.mark.parametrize(
    "tool",
    """getaway listener run_python 工具 kb order_status can_send_mms check_in search_replace
    list_item_for_sale convert_balance exchange_rate TodoWrite
    reverse_list issue_check check_item rebuild_search_index""".split(),
)
def test_any_other_name_leaves_the_effect_unknown(tool):
    assert effect(tool).effect == "unknown"


@pytest.mark.parametrize(
    ("tool", "arguments", "result"),
    [
        ("get_coupon", {}, '{"ok": true}'),
        ("get_coupon", {}, "The coupon has been applied."),
        ("read_mail", {"mark_seen": True}, None),
        ("search_mail", {"action": "delete"}, None),
        ("fetch", {"url": "https://example.com/users/7/delete"}, None),
        ("run_query", {"query": "MATCH (n) DETACH DELETE n"}, None),
        ("save_query", {"sql": "SELECT 1"}, None),
        ("delete_rows", {"dry_run": True}, None),
    ],
)
def test_arguments_or_a_result_that_speak_against_a_name_leave_it_unknown(tool, arguments, result):
    assert effect(tool, arguments, result=result).effect == "unknown"


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("execute_sql", {"sql": "SELECT * FROM t WHERE a = 'delete from x'"}, "reads"),
        ("query", {"query": "DELETE FROM t"}, "changes"),
        ("read_query", {"sql": "-- look\nSELECT 1; DROP TABLE t"}, "changes"),
        ("query", {"sql": "WITH x AS (DELETE FROM t RETURNING *) SELECT * FROM x"}, "changes"),
        ("query", {"sql": "EXPLAIN UPDATE t SET a = 1"}, "reads"),
        ("bash", {"command": "cd src && grep -rn 'rm -rf' . | head 2>/dev/null"}, "reads"),
        ("bash", {"command": "git status; git log --oneline"}, "reads"),
        ("bash", {"command": "ls 2>&1"}, "reads"),
        ("bash", {"command": "echo hi > a.txt"}, "changes"),
        ("bash", {"command": "sed -i s/a/b/ f"}, "changes"),
        ("bash", {"command": "find . -name '*.tmp' | xargs rm"}, "changes"),
        ("bash", {"command": "echo $(rm a)"}, "changes"),
        ("bash", {"command": "git commit -m log"}, "changes"),
        ("shell", {"command": ["bash", "-lc", "cat a"]}, "reads"),
        ("browser_click", {"ref": "e5"}, "changes"),
        ("computer", {"action": "left_click", "coordinate": [1, 2]}, "changes"),
        ("computer", {"action": "screenshot"}, "reads"),
        ("cloud", {"cli_command": "aws s3api list-buckets"}, "reads"),
        ("editor", {"command": "view", "path": "a"}, "reads"),
        ("manage_files", {"action": "delete"}, "changes"),
        ("http", {"method": "GET", "url": "https://example.com/users"}, "reads"),
        ("fetch", {"method": "DELETE", "url": "https://example.com/users/7"}, "changes"),
        ("graphql_query", {"query": "{ viewer { login } }"}, "reads"),
        ("graphql_query", {"query": "mutation { star(id: 1) { ok } }"}, "changes"),
    ],
)
def test_a_command_tells_the_effect(tool, arguments, expected):
    assert effect(tool, arguments) == (expected, "command")


@pytest.mark.parametrize(
    "arguments",
    [
        {"command": "python fix.py"},
        {"command": "ls; ./ls"},
        {"command": 'echo "$(python fix.py)"'},
        {"command": "awk 'BEGIN { system(1) }'"},
        {"command": "find . -exec ./fix {} +"},
        {"command": "sort -o a a"},
        {"command": "git branch -D old"},
        {"command": "curl -d a=1 https://example.com"},
        {"command": f"{'ls; ' * 6000}rm a"},
        {"sql": "SELECT nextval('ids')"},
        {"sql": "SELECT * INTO copy FROM t"},
        {"sql": "CALL tidy()"},
        {"code": "print(1)"},
    ],
)
def test_what_is_not_understood_in_full_is_unknown(arguments):
    assert effect("execute", arguments).effect == "unknown"


def test_adding_numbers_is_not_taken_for_a_change():
    assert effect("add", {"a": 1, "b": 2}).effect == "unknown"
    assert effect("add", {"item": "milk", "count": 2}).effect == "changes"


def test_the_gold_goes_before_the_settings_and_those_before_the_server():
    schemas = [ToolSchema(name="s/cancel", read_only=True), ToolSchema(name="s/get")]
    settings = Settings.read({"tools": {"cancel": {"effect": "changes"}}})
    assert effect("s/cancel", schemas=schemas) == ("reads", "annotation")
    assert effect("s/get", schemas=schemas) == ("changes", "annotation")
    assert effect("s/cancel", schemas=schemas, settings=settings) == ("changes", "settings")
    assert effect("s/cancel", settings=settings, corrected={"s/cancel": "reads"}) == ("reads", "gold")
