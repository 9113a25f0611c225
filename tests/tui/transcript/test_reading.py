import pytest

from inspector.attempt.transcript.markdown import formatted
from inspector.core.text.palette import DARK
from tests.support import write
from tests.tui.driver import driven


def log(tmp_path, *replies):
    records = (
        {
            "id": "t",
            "trial": trial,
            "messages": [
                {"role": "system", "content": "A refund takes a week."},
                {"role": "user", "content": "Help."},
                {"role": "assistant", "content": reply},
            ],
        }
        for trial, reply in enumerate(replies)
    )
    return write(tmp_path / "log.jsonl", *records)


async def test_markdown_is_formatted_and_found_but_nothing_in_it_acts(tmp_path):
    reply = "## Fares\n- **Total:** 5 `USD`\n[terms](https://example.com/t) [@click=app.quit]x[/]"
    async with driven(log(tmp_path, reply)) as app:
        assert "• Total: 5 USD" in app.text and "## " not in app.text
        assert "terms (https://example.com/t) [@click=app.quit]x[/]" in app.text
        segments = [one for strip in app.app.screen._compositor.render_strips() for one in strip]
        assert any(one.text == "Total:" and one.style.bold for one in segments)
        assert not any(
            one.style.link or "@click" in one.style.meta for one in segments if "terms" in one.text
        )
        await app.press("/", *"total: 5", "enter")
        await app.see("1 of 1")


@pytest.mark.parametrize(
    "text", ["2*3*4 and a**b**c", "rm *.log *.tmp", "__init__ of snake_case_name", "src/**/a/**/b", "x[i](y)"]
)
def test_what_only_looks_like_markdown_stays(text):
    assert formatted(text, DARK).text == text


def test_code_keeps_its_stars():
    assert formatted("```py\n# **a**\n```\n`*b*` *c*", DARK).text == "# **a**\n*b* c"


async def test_a_search_says_where_it_moves_and_finds_a_repeated_prompt_once(tmp_path):
    async with driven(log(tmp_path, "No.", "No.", "Your refund is due.")) as app:
        await app.press("/", *"refund", "enter")
        await app.see("1 of 1")
        await app.press("n")
        await app.see("1 of 1 · moved to trial 2")
        await app.press("n")
        await app.see("1 of 1 · moved to trial 0")
