"""English words that exclude each other, such as the days of the week, or `rose` and `fell`."""

import re

from inspector.values.terms import Term, root

# In each line, the words between two bars say the same, and exclude the line's other words.
_DESCRIPTIONS = """monday mon|tuesday tue|wednesday|thursday thu|friday fri|saturday|sunday
january|february|march|april|june|july|august|september|october|november|december
yesterday|today tonight|tomorrow
north|south|east|west
true|false
before earlier|after later
above|below
more higher larger bigger|less fewer lower smaller
highest largest biggest most|lowest smallest least fewest
buy|sell
rise increase grow gain up|fall decrease drop shrink down"""
_OUTCOMES = """open|closed shut
red|orange|yellow|green|blue|purple|pink|brown|black|white|grey gray
profit surplus|loss deficit
on enable activate|off disable deactivate
approve accept|reject deny decline
succeed successful pass|fail unsuccessful
lock|unlock
available|unavailable
valid|invalid
online|offline
safe|unsafe dangerous"""
# Each group of verbs does another thing to a file, a machine or a record.
_ACTS = """stop pause suspend|delete remove rm destroy terminate erase purge|archive|start resume
|restart reboot|copy cp|move mv rename|approve accept|reject decline|enable|disable|lock|unlock""".split("|")
_PLACES: dict[object, tuple[int, int]] = {
    root(word): (line, part)
    for line, parts in enumerate(f"{_OUTCOMES}\n{_DESCRIPTIONS}".splitlines())
    for part, words in enumerate(parts.split("|"))
    for word in words.split()
}


def choice_of(term: Term) -> int | None:
    """A number that is equal for words of one choice, and None for any other term."""
    return _PLACES[term.meaning][0] if term.meaning in _PLACES else None


def is_other_act(gold: str, model: str, request: str) -> bool:
    """Whether the user asks for what the gold's verb does, and the model's verb plainly does otherwise."""
    ours, theirs = (next((one.split() for one in _ACTS if verb in one.split()), []) for verb in (gold, model))
    said = set(re.findall(r"\w+", request.lower()))
    return bool(theirs) and not said.isdisjoint(ours) and said.isdisjoint(theirs)


def is_outcome(term: Term) -> bool:
    """Whether it tells what state a thing is in, as `passed` and `offline` do."""
    return (line := choice_of(term)) is not None and line <= _OUTCOMES.count("\n")


def sense_of(term: Term) -> object:
    """The term's meaning, which is equal for `rose` and `increased` too."""
    return _PLACES.get(term.meaning, term.meaning)
