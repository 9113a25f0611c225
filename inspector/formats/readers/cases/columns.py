"""What people call the parts of a test case."""

import re
from collections.abc import Iterable

_EXPECTED = "(expected|expect|reference|gold|golden|groundtruth|correct|ideal|outputs?)"
_CALLS = "((tool|function)?calls?|(tool|function)s?(names?|used?|sequence|called)?|trajectory|actions?)"
_ARGUMENTS = "(tool)?(arguments|args|parameters|params|kwargs)|toolinput"
_ANSWER = "(final)?(answer|reply|response|output|result)"
# Without letter case, spaces and signs. Of two columns that fit, the one with the earlier pattern counts.
_PATTERNS = {
    "id": (
        "(testcase|case|test|task|scenario|eval|question|q)?(id|no|number)",
        "(testcase|case|test)?name|(test)?case",
    ),
    "question": (
        "(user|task|inputs?|vars|test)?(question|query|prompt|input|message|request|instruction|utterance)s?",
        "task|user",
    ),
    "calls": (_EXPECTED + _CALLS, "(tool|function)?calls?", _CALLS),
    "arguments": (f"{_EXPECTED}({_ARGUMENTS})", _ARGUMENTS),
    "answer": (_EXPECTED + _ANSWER, "expected(value|text)?|reference|groundtruth|ideal", _ANSWER),
    "holds": (f"{_EXPECTED}?({_ANSWER})?(must|should)?(contains?|includes?|mentions?|keywords)",),
    "type": ("type|category",),
    "image": ("images?",),
}
_DEMAND = re.compile("expect|tool|call|assert|must|forbid|contain|turns|steps")


def plain(name: str) -> str:
    return re.sub(r"\(.*?\)|[\W_]", "", name.casefold())


def meanings(names: Iterable[str]) -> dict[str, str]:
    """For each part of a case that these columns or keys have, the name that holds it."""
    spelt = {name: plain(name) for name in names}
    fitting = {
        part: [name for pattern in patterns for name in spelt if re.fullmatch(pattern, spelt[name])]
        for part, patterns in _PATTERNS.items()
    }
    return {part: found[0] for part, found in fitting.items() if found}


def is_case(names: Iterable[str]) -> bool:
    """Whether they name a question and something that is expected."""
    parts = meanings(names)
    return "question" in parts and not parts.keys().isdisjoint(("calls", "answer", "holds"))


def is_question_set(names: Iterable[str]) -> bool:
    """Whether they are VLMEvalKit's columns: a question with options, or with an index and an image."""
    spelt = set(map(plain, names))
    has_options = spelt >= {"a", "b"} or "choices" in spelt
    has_image = "index" in spelt and not spelt.isdisjoint(("image", "imagepath"))
    parts = meanings(spelt)
    is_own = parts.keys().isdisjoint(("calls", "holds")) and parts.get("answer", "answer") == "answer"
    return "question" in spelt and (has_options or has_image) and is_own


def may_be_demand(name: str) -> bool:
    return bool(_DEMAND.search(plain(name)))
