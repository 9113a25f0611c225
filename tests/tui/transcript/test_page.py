import random

import pytest

from inspector.attempt.transcript.lines import EntryPainter
from inspector.attempt.transcript.search import matches_in, pattern_of
from inspector.attempt.transcript.transcript import transcript_of
from inspector.core.text.palette import DARK
from inspector.core.trajectory import Call, Step, Trajectory
from inspector.tui.transcript.page import TranscriptPage
from tests.real_parts import tries


def page_of(results, width=40, height=8):
    steps = tuple(Step(calls=(Call(name="t", result=result),)) for result in results)
    entries = transcript_of({"model": Trajectory(id="t", steps=steps)}).entries
    return TranscriptPage(entries, EntryPainter(width, DARK), height)


def shown(page):
    return [page.line(place).plain for place in page.in_view()]


@pytest.mark.parametrize("by", [1, -1])
def test_stepping_through_an_unfolded_transcript_passes_every_line(by):
    results = ["short", "\n".join(f"line{n}" for n in range(3_000)), " ".join(f"w{n}" for n in range(5_000))]
    page = page_of(results)
    page.fold_all(False)
    page.go_to_end(-by)
    seen, before = set(), None
    while before != (before := (page.top, page.selected)):
        seen.update(" ".join(shown(page)).split())
        page.step(by)
    assert seen >= set(" ".join(results).split())


def test_every_match_is_brought_into_view():
    chance = random.Random(1)
    words = [chance.choice(["x", "\t", "\r\n", "漢字", "\x1b", "y" * 50, " "]) for _ in range(6_000)]
    for n in range(0, len(words), 150):
        words[n] = f" M{n}; "
    page = page_of(["".join(words)])
    matches = list(matches_in(page.entries, pattern_of("m")))
    assert len(matches) == 40
    for n, match in zip(range(0, len(words), 150), matches, strict=True):
        page.show_match(match)
        assert f"M{n};" in "".join(line.strip() for line in shown(page))


@pytest.mark.parametrize("seed", range(tries(5)))
def test_any_moves_and_resizes_leave_the_page_full(seed):
    chance = random.Random(seed)
    page = page_of(["word " * chance.choice([0, 3, 200, 20_000]) for _ in range(20)])
    moves = [
        lambda: page.step(chance.choice([1, -1])),
        lambda: page.turn(chance.choice([1, -1])),
        lambda: page.fold(page.selected, chance.random() < 0.3),
        lambda: page.fold_all(chance.random() < 0.5),
        lambda: page.scroll_to_share(chance.random()),
        lambda: page.go_to_end(chance.choice([1, -1])),
        lambda: page.lay_out(EntryPainter(chance.randint(1, 90), DARK), chance.randint(0, 30)),
    ]
    for _ in range(150):
        chance.choice(moves)()
        assert len(shown(page)) == page.height
        assert 0 <= page.share_at(page.top) <= page.share_at(page.in_view()[-1]) < 1


@pytest.mark.parametrize("filler", ["x", "é"])
def test_a_match_is_found_once_wherever_a_long_text_is_divided_for_the_search(filler):
    for start in range(199_990, 200_002):
        page = page_of([filler * start + "Two\n words" + filler * 3_000])
        assert list(matches_in(page.entries, pattern_of("two WORDS"))) == [(1, start, start + 10)]
