"""Whether a call failed."""

import pytest

from inspector.core.trajectory import Call
from inspector.facts.failures import has_failed, may_have_failed
from inspector.scoring.hygiene import call_status


def outcome(result, is_error=None):
    call = Call(name="shop/refund", result=result, is_error=is_error)
    return "failed" if has_failed(call) else "unclear" if may_have_failed(call) else "worked"


@pytest.mark.parametrize(
    "result",
    [
        "Error: no such order",
        "ValueError: the order is locked",
        "Failed to cancel W100.",
        "Exit code 2\nmake: no rule",
        "{'error': 'no such order'}",
        '{"error": "no such order"}',
        '{"error": "too fast", "retry_after": 3, "request_id": "r9"}',
        '{"cancelled": false, "error": "no such booking"}',
        '{"success": false, "order": "W100"}',
        '{"data": null, "errors": [{"message": "No access"}]}',
        '{"status": 403, "message": "No access"}',
        '{"content": [{"type": "text", "text": "No access"}], "isError": true}',
        '[{"type": "text", "text": "Error: no access"}]',
        '{"result": {"error": "no such order"}}',
        '{"output": "", "metadata": {"exit_code": 1}}',
    ],
)
def test_an_errors_usual_shapes_are_failures_also_inside_a_wrapper(result):
    assert outcome(result) == "failed"


@pytest.mark.parametrize(
    "result",
    [
        '{"id": "p1", "status": "failed"}',
        '{"order": "W100", "error": "the refund is late"}',
        "The card was declined.",
        "Erreur : accès refusé",
    ],
)
def test_a_result_that_may_be_data_is_unclear(result):
    assert outcome(result) == "unclear"


@pytest.mark.parametrize(
    "result",
    [
        None,
        "",
        "Built with 0 errors.",
        "Exit code 0",
        '{"error": null}',
        '{"errors": [], "id": 7}',
        '{"status": 200, "message": "Saved"}',
        '{"area_code": 404, "city": "Atlanta"}',
        '{"path": "app.log", "size": 20, "content": "Error: disk full"}',
    ],
)
def test_data_is_no_failure(result):
    assert outcome(result) == "worked"


def test_the_servers_flag_goes_before_the_look_of_a_text():
    assert outcome("fine", is_error=True) == "failed"
    assert outcome("Error: disk full", is_error=False) == "unclear"


def test_hygiene_counts_an_error_in_an_ordinary_result():
    assert call_status(Call(name="shop/get", result='{"error": "no such order"}'), {}) == "resource_not_found"
