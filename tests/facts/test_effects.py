"""Whether a call looks something up or changes something."""

import pytest

from inspector.core.settings import Settings
from inspector.core.trajectory import Call, ToolSchema
from inspector.facts.effects import Effects


def effect(tool, arguments=None, schemas=(), settings=None, corrected=None):
    known = {schema.name: schema for schema in schemas}
    return Effects(settings or Settings(), known, corrected or {}).of(Call(name=tool, arguments=arguments))


@pytest.mark.parametrize(
    "tool",
    """get_order crm/getUserID mcp__crm__list-contacts orders.get can_send_mms book_search order_status
    API-post-search think transfer_to_human_agents done track_order browser_snapshot get_last_update
    buscar_cliente checkBalance git_log directory_tree""".split(),
)
def test_a_name_says_that_a_tool_only_reads(tool):
    assert effect(tool) == ("reads", "name")


@pytest.mark.parametrize(
    "tool",
    """cancel_order candidate_delete setAlarm settle_claim book_flight mark_as_read find_and_replace check_in
    get_or_create_user unfreeze_card snapshot_delete transfer_funds crear_pedido API-patch-page
    search/delete_index send_message_to_agent end_subscription_and_refund return_items""".split(),
)
def test_a_name_says_that_a_tool_changes_something(tool):
    assert effect(tool) == ("changes", "name")


@pytest.mark.parametrize("tool", ["getaway", "listener", "browser_click", "run_python", "工具", ""])
def test_a_name_without_a_whole_verb_is_a_guess(tool):
    assert effect(tool) == ("changes", "guess")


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
        ("editor", {"command": "view", "path": "a"}, "reads"),
        ("manage_files", {"action": "delete"}, "changes"),
        ("http", {"method": "GET"}, "reads"),
    ],
)
def test_a_command_tells_the_effect(tool, arguments, expected):
    assert effect(tool, arguments) == (expected, "command")


def test_a_script_may_do_anything():
    assert effect("bash", {"command": "python fix.py"}).source == "guess"


def test_adding_numbers_changes_nothing():
    assert effect("add", {"a": 1, "b": 2}).reads
    assert not effect("add", {"item": "milk", "count": 2}).reads


def test_the_gold_goes_before_the_settings_and_those_before_the_server():
    schemas = [ToolSchema(name="s/cancel", read_only=True), ToolSchema(name="s/get")]
    settings = Settings(tools={"cancel": {"effect": "changes"}})
    assert effect("s/cancel", schemas=schemas) == ("reads", "annotation")
    assert effect("s/get", schemas=schemas) == ("changes", "annotation")
    assert effect("s/cancel", schemas=schemas, settings=settings) == ("changes", "settings")
    assert effect("s/cancel", settings=settings, corrected={"s/cancel": "reads"}) == ("reads", "gold")


@pytest.mark.parametrize(
    ("text", "expected"), [("Returns the tide.", "reads"), ("Deletes a row.", "changes")]
)
def test_a_description_tells_where_the_name_does_not(text, expected):
    assert effect("s/x", schemas=[ToolSchema(name="s/x", description=text)]) == (expected, "description")
