from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console
from rich.style import Style
from rich.text import Span, Text

from inspector.tui.widgets.painting import segments_of
from tests.real_parts import tries

STYLES = st.sampled_from(["", "red", "bold", "on blue", Style(color="green", bold=False)])


@settings(derandomize=True, max_examples=tries(300))
@given(
    st.text("ab 界", max_size=8), STYLES, st.lists(st.tuples(st.integers(0, 10), st.integers(0, 4), STYLES))
)
def test_each_character_gets_the_style_that_rich_gives_it(plain, style, spans):
    text = Text(plain, style, spans=[Span(start, start + length, one) for start, length, one in spans])
    base, console = Style(color="white", bgcolor="black"), Console()
    painted = [(character, one.style) for one in segments_of(text, base) for character in one.text]
    assert painted == [(one, base + text.get_style_at_offset(console, n)) for n, one in enumerate(plain)]
