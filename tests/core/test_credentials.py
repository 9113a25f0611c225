"""What is taken for a secret, and what is not."""

import pytest

from inspector.core.jsontext import compact, leaves
from inspector.core.text import credentials
from inspector.core.text.credentials import Masker, is_same_but_for_masks, masked, redacted, without_own_keys
from inspector.core.text.secret_rules import secrets_in
from inspector.diagnosis.checks.finding import MaskedEvidence
from inspector.diagnosis.wording import both_shown
from inspector.execute.servers.entry import Server
from inspector.formats.opening import open_run
from tests.made_up_secrets import NO_SECRETS, SECRETS, made_up


@pytest.mark.parametrize("kind", SECRETS)
def test_a_secret_is_masked_and_nothing_around_it(kind):
    place, secret = SECRETS[kind]
    assert compact(redacted(place)) == compact(place).replace(compact(secret)[1:-1], "REDACTED")


@pytest.mark.parametrize("value", NO_SECRETS, ids=range(len(NO_SECRETS)))
def test_what_only_stands_near_a_secrets_name_stays(value):
    assert redacted(value) == value


def test_a_secret_is_masked_where_it_is_repeated_or_cut_short_but_not_within_a_word():
    token = made_up()
    mask = Masker([{"password": "plum", "token": token}], numbered=True)
    assert mask(f"plum plumber {token} {token[:7]}… {token[:7]}") == (
        f"REDACTED plumber REDACTED-2 REDACTED-2… {token[:7]}"
    )
    assert mask.note == "2 secrets masked."


def test_a_diagnosis_shows_that_two_secrets_differ():
    first, second = ("gh" + "p_" + made_up(36) for _ in range(2))
    assert both_shown(first, second) == ("REDACTED", "REDACTED-2")
    evidence = MaskedEvidence([("Request", f"Use {second}"), ("Gold", second), ("Model", first)])
    assert [text for _, text in evidence] == ["Use REDACTED", "REDACTED", "REDACTED-2"]


def test_a_working_file_loses_only_the_users_own_keys(monkeypatch):
    own, shaped, other = made_up(), "gh" + "p_" + made_up(36), made_up()
    monkeypatch.setattr(credentials, "_key_variables", {"LOCAL", "STAND_IN"})
    variables = {"LOCAL": own, "STAND_IN": "ollama", "GH_TOKEN": shaped, "JIRA_ISSUE_KEY": "SHOP-1234"}
    for name, value in (variables | {"TEST_PASSWORD": other}).items():
        monkeypatch.setenv(name, value)
    text = f"{own} ollama {shaped} SHOP-1234 {other}"
    assert without_own_keys(text) == f"REDACTED ollama REDACTED SHOP-1234 {other}"
    assert masked(text) == "REDACTED ollama REDACTED SHOP-1234 REDACTED"
    assert compact(without_own_keys(SECRETS)) == compact(SECRETS)


def test_only_a_servers_keys_are_masked_in_its_results():
    keys = [made_up(n) for n in (30, 28, 26)]
    env = {"PROJECT_KEY": "SHOP-1234", "AUTHOR": "Shakespeare", "POSTGRES_PASSWORD": "postgres"}
    arguments = ("--auth-mode", "oauth2", "--key", keys[1], "postgresql://postgres:postgres@db/shop")
    server = Server(
        "s", "s", arguments, env | {"API_KEY_2": keys[0]}, headers={"Authorization": f"Bearer {keys[2]}"}
    )
    assert server.own_keys() == keys


def test_a_mask_stands_for_any_text_and_all_else_must_agree():
    assert is_same_but_for_masks({"url": "a?key=REDACTED&n=1"}, {"url": "a?key=k3y&n=1"})
    assert not is_same_but_for_masks({"url": "a?key=REDACTED&n=1"}, {"url": "a?key=k3y&n=2"})
    assert not is_same_but_for_masks({"password": "first1"}, {"password": "second2"})


@pytest.mark.parametrize("folder", ["tau-bench", "tau2"])
def test_real_conversations_hold_nothing_to_mask(shared_data, folder):
    run = open_run(
        min((shared_data / "runs" / folder).rglob("*.json*"), key=lambda path: -path.stat().st_size)
    )
    records = [run.record(key) for key in list(run.summaries)[:50]]
    assert sum(len(leaf) for _, leaf in leaves(records) if isinstance(leaf, str)) > 100_000
    assert [*secrets_in(records)] == []
