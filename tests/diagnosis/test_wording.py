"""Sentences that must not mislead: notes beside mistakes, and how calls and lists are shown."""

from rich.console import Console

from inspector.core.text.palette import DARK
from inspector.diagnosis.sheets import run_sheet
from inspector.workspace.workspace import Workspace
from tests.diagnosis.attempts import demanding, diagnosed
from tests.support import call, pair, record


def test_a_handover_that_is_the_mistake_is_not_noted_as_harmless():
    found = diagnosed([call("cancel_order", order_id="W1001")], [call("transfer_to_human", "ok")])
    assert (found.first.kind, found.notes) == ("unfinished", ())


def test_a_failed_call_of_another_tool_names_the_golds_and_has_no_harmless_arguments():
    tried = call("change_items", '{"error": "no items"}', order_id="W1001", items=[])
    found = diagnosed([call("change_address", order_id="W1001", city="Oslo")], [tried])
    assert found.first.message.endswith("never made: change_address with order_id W1001, city Oslo.")
    assert found.notes == ()


def test_a_missing_call_is_shown_without_what_may_be_anything():
    gold = demanding(call("open_ticket", queue="billing", summary="It broke."), unchecked=["/summary"])
    assert "open_ticket with queue billing, which" in diagnosed([gold], []).first.message


def test_missing_calls_that_start_alike_show_how_they_differ():
    gold = [call("book", user_id="U100", a=1, b=2, c=3, guest=guest) for guest in ("Ana", "Bob")]
    first, second = diagnosed(gold, []).mistakes
    assert "user_id U100, guest Ana" in first.message
    assert "user_id U100, guest Bob" in second.message


def test_short_lists_of_numbers_are_shown_whole():
    found = diagnosed([call("buy", sizes=[1, 1, 12])], [call("buy", sizes=[12])])
    assert [one.summary for one in found.mistakes] == ["sizes is [12], where the gold has [1, 1, 12]"]


def test_a_long_id_leaves_room_for_the_mistake(tmp_path):
    gold, model = (record(call("buy", size=size), id="x" * 90) for size in (1, 2))
    workspace = Workspace.open([pair(tmp_path, gold, model)])
    console = Console(width=80)
    with console.capture() as printed:
        console.print(*run_sheet(workspace.diagnose_all(workspace.runs[0]), DARK))
    assert "wrong at call 1: size is 2, where the gold has 1" in printed.get()
