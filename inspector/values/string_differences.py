"""Tells how two unequal strings differ: as dates, paths, code, prose or plain values."""

import difflib
import re
import shlex
from contextlib import suppress

from inspector.core.text.patterns import lazy_pattern
from inspector.core.text.safe_text import one_line
from inspector.values.choices import is_other_act
from inspector.values.equal_values import exact_number, same_arithmetic
from inspector.values.leeway import Leeway
from inspector.values.prose import changed_fact
from inspector.values.reasons import Comparison, Reason, other_value
from inspector.values.time_differences import compare_times
from inspector.values.words import fold, is_identifier, stem

Ranges = list[tuple[int, int]]

_QUERY_KEY = lazy_pattern(r"^q$|(query|queries|keywords?|search|searchterms?|topic)$")
_PROSE_KEY = lazy_pattern(
    r"(text|texts|contents?|body|message|summary|description|notes?|comment|thought|title|subject|caption"
    r"|prompt|question|answer|explanation|instructions?|element|resolution)$"
)
_CODE_KEY = lazy_pattern(
    r"sql\w*|statement|\w*commands?|cmd|code|script|function|\w*expression|formula|pattern|regex"
)
_PATH_KEY = lazy_pattern(r"(path|paths|file|files|filename|dir|directory|folder|source|destination)$")
_PICKED_KEY = lazy_pattern(
    r"idempoten|nonce|uuid|requestid|clienttoken|correlation|seed|duration|timeout|priority|temperature$"
    r"|password|secret|token|key$|reference|version|notif|silent|verbose"
    r"|colou?r|font|style|theme|emoji|icon|format|sort|branch|^head$|slug|reason|label|^tags$|^name$"
)
_SQL = lazy_pattern(
    r"\s*(select\s.*\bfrom\s|select\s+([\d(*]|\w+\()|with\s+\w+.*\bas\s*\(|insert\s+into\s|update\s+\S+\s+set\s"
    r"|delete\s+from\s|(create|drop|alter|truncate)\s+(\w+\s+){0,3}(table|index|view|function|schema)\b)",
    re.IGNORECASE | re.DOTALL,
)
_FILE_NAME = lazy_pattern(r"[^/]+\.(?!(com|org|net|io)$)[a-z][a-z0-9]{0,6}")
_ID = lazy_pattern(r"(?=.*\d)[\w#-]+")
_CURRENCY_SIGNS = {"usd": "$", "eur": "€", "gbp": "£", "jpy": "¥", "inr": "₹"}
_SYNONYMS = [
    set(words.split())
    for words in (
        "done complete completed finished closed resolved",
        "on yes true enabled",
        "off no false disabled",
        "reader viewer read view readonly",
        "writer editor write edit",
        "single only instance occurrence",
        "all series every",
    )
]
_ANY_WILL_DO = lazy_pattern(r"\b(any|whichever|one of|an? (free|open|available))\b", re.IGNORECASE)
_ROOTED = lazy_pattern(r"\.{0,2}/|~/|[a-z]:/")
_TOKEN = lazy_pattern(r"\w+|[^\w\s]")
_CODE_TOKEN = lazy_pattern(r"'[^'\n]*'|\"[^\"\n]*\"|[\w./@~-]+|[^\w\s]")
_SEPARATORS = lazy_pattern(r"[\s,;:!?\"'“”‘’#()@/._-]+")
_NEGATION = lazy_pattern(r" (not|never)\b|n['’]t\b")
_FROM_TO = lazy_pattern(r"\bfrom (.+) to (.+)")
_HTML_TAG = lazy_pattern(r"</?(p|div|span)>")
_FORMULA = lazy_pattern(r"=[A-Z$(]")
_DESTROYING_OPTION = lazy_pattern(r"--(delete|remove|purge)\b.*")
_SENTENCE_WORDS = 5
_LONGEST_COMPARED = 20_000
_MOST_TOKEN_PAIRS = 250_000
# As in a telephone, card or account number.
_GROUPING = lazy_pattern(r"(?<=\w)[ ()-]+(?=\d)|^\((?=\d)")
_SHORT_NUMBER = 6


def compare_strings(gold: str, model: str, key: str, leeway: Leeway) -> Comparison:
    """`key` is the argument's name, in `plain_key` spelling."""
    if times := compare_times(gold, model, key, leeway):
        return times
    if (is_equal := same_arithmetic(gold, model, key)) is not None:
        if not is_equal:
            return Comparison("text", Reason.OTHER_VALUE, "arithmetic with another value")
        # A change stores the formula itself.
        reason = Reason.OTHER_CODE if leeway.effect == "changes" else Reason.EQUAL
        return Comparison("cosmetic", reason, "equal arithmetic")
    is_query, is_respelt = _QUERY_KEY.search(key), fold(gold) == fold(model)
    if not is_query and (is_respelt or is_prose(gold, key)) and _is_dictated(gold, model, key, leeway):
        return Comparison("text", Reason.DICTATED)
    if key in ("command", "cmd") and (words := _shell_words(gold)) and words == _shell_words(model):
        return Comparison("cosmetic", Reason.EQUAL, "the same command in another layout")
    if is_respelt and not is_sql(gold):
        what = "letter case" if gold.casefold() == model.casefold() else "spacing or accents"
        return Comparison("cosmetic", Reason.SPELLING, what)
    if (
        is_sql(gold)
        or _FORMULA.match(gold)
        or (_CODE_KEY.fullmatch(key) and not re.fullmatch(r"[\w.-]+", gold))
    ):
        return _code(gold, model, leeway)
    if paths := _paths(gold, model, key, leeway):
        return paths
    if _words(gold) == _words(model) and gold.strip()[:1] not in "+-":
        return Comparison("cosmetic", Reason.SPELLING, "punctuation")
    if len(bare := _GROUPING.sub("", gold)) > _SHORT_NUMBER and bare == _GROUPING.sub("", model):
        return Comparison("cosmetic", Reason.SPELLING, "grouping")
    is_one_word = len(gold.split()) == len(model.split()) == 1
    if is_prose(gold, key) and not (is_one_word and (is_query or leeway.effect != "changes")):
        return _prose(gold, model, bool(is_query), leeway)
    return _plain_values(gold, model, key, leeway)


def is_sql(text: str) -> bool:
    return _SQL.match(text, 0, 2000) is not None


def is_prose(text: str, key: str) -> bool:
    """Whether the model may put the text in its own words."""
    return bool(_PROSE_KEY.search(key) or _QUERY_KEY.search(key)) or len(text.split()) >= _SENTENCE_WORDS


def is_often_picked(key: str) -> bool:
    """Whether models mostly make such a value up, so that only the user's own words fix it."""
    return _PICKED_KEY.search(key) is not None


def essence(text: str) -> str:
    """Equal for strings that differ in case, spacing or a folder prefix."""
    name = _as_path(fold(text)).rpartition("/")[2]
    return name if _FILE_NAME.fullmatch(name) and "://" not in text else fold(text)


def changed_ranges(gold: str, model: str) -> tuple[Ranges, Ranges]:
    """Where each string has words that the other lacks at that place."""
    ours, theirs = list(_TOKEN.finditer(gold)), list(_TOKEN.finditer(model))
    a, b = [token.group() for token in ours], [token.group() for token in theirs]
    shortest = min(len(a), len(b))
    head = next((n for n in range(shortest) if a[n] != b[n]), shortest)
    tail = next((n for n in range(shortest - head) if a[-1 - n] != b[-1 - n]), shortest - head)
    a, b = a[head : len(a) - tail], b[head : len(b) - tail]
    blocks = [(0, len(a), 0, len(b))]
    if len(a) * len(b) <= _MOST_TOKEN_PAIRS:
        opcodes = difflib.SequenceMatcher(None, a, b, autojunk=False).get_opcodes()
        blocks = [(i, j, k, m) for tag, i, j, k, m in opcodes if tag != "equal"]
    return (
        [(ours[head + i].start(), ours[head + j - 1].end()) for i, j, _, _ in blocks if j > i],
        [(theirs[head + k].start(), theirs[head + m - 1].end()) for _, _, k, m in blocks if m > k],
    )


def _shell_words(command: str) -> list[str]:
    """Empty for a command with a sign whose meaning depends on quotation marks, such as `*` or `$`."""
    with suppress(ValueError):
        if re.fullmatch(r"[\w '\"./:@,+-]{1,2000}", command):
            return shlex.split(command)
    return []


def _words(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(fold(text)) if word]


def _is_dictated(gold: str, model: str, key: str, leeway: Leeway) -> bool:
    """Whether the user gives the gold's text in quotation marks, or plainly letter for letter.

    That goes for a password, an id of mixed case, and a word to write in capitals.
    Whether a closing full stop, a line break or a paragraph's tags belong to the quotation cannot be told.
    """
    text = gold.strip().rstrip(".,")
    if (
        not text
        or text in (one.strip().rstrip(".,") for one in (model, _HTML_TAG.sub("", model)))
        or text not in leeway.request
        or leeway.effect == "reads"
    ):
        return False
    if re.search(rf"(?<!\w)[\"'“‘`「«]{re.escape(text)}[.,]?[\"'”’`」»](?!\w)", leeway.request):
        return True
    is_mixed_id = key.endswith("id") and re.search(r"[a-z][A-Z].*\d|\d.*[a-z][A-Z]", text)
    if is_mixed_id or key.endswith(("password", "passphrase", "secret", "token")):
        return True
    return key in ("text", "texts") and text.isalpha() and text.isupper() and leeway.user_gave(text)


def _as_path(text: str) -> str:
    return text.removeprefix("file://").replace("\\", "/").rstrip("/").removeprefix("./")


def _paths(gold: str, model: str, key: str, leeway: Leeway) -> Comparison | None:
    """None if the strings are no paths. Without a file's ending, BTC/USDT would pass for one."""
    ours, theirs = _as_path(gold), _as_path(model)
    name = ours.rpartition("/")[2]
    is_path = _PATH_KEY.search(key) or _ROOTED.match(gold) or _FILE_NAME.fullmatch(name.lower())
    if (
        not is_path
        or "/" not in gold + model
        or "://" in ours + theirs
        or (" " in gold and is_prose(gold, key))
    ):
        return None
    if gold.removeprefix("./") == model.removeprefix("./"):
        return Comparison("cosmetic", Reason.EQUAL, "the same path")
    short, long = sorted((ours, theirs), key=len)
    is_tail = short in ("", ".") or f"/{long}".endswith(f"/{short.lstrip('/')}")
    if name in leeway.images and name == theirs.rpartition("/")[2]:
        if is_tail or ours.split("/")[-2:] == theirs.split("/")[-2:]:
            return Comparison("cosmetic", Reason.STANDS_FOR)
        return Comparison("text", Reason.PATH_PREFIX, "another folder")
    if is_tail:
        return Comparison("cosmetic", Reason.PATH_PREFIX)
    # A folder may stand for the file that is to go into it.
    if (
        f"/{short}/" in f"/{long}"
        and long.count("/") - short.count("/") == 1
        and key.startswith(("dest", "to"))
    ):
        return Comparison("text", Reason.PATH_PREFIX, "a folder and a file in it")
    lost = [part for part in ours.split("/") if part not in theirs.split("/")]
    if [*map(fold, ours.split("/"))] == [*map(fold, theirs.split("/"))]:
        return Comparison("cosmetic", Reason.SPELLING)
    is_fixed = leeway.is_fixed(ours) or any(leeway.gave(part) for part in lost if part)
    return other_value(is_fixed, "another file" if name in lost else "another folder")


def _code(gold: str, model: str, leeway: Leeway) -> Comparison:
    """Code is shown to differ only where all of it is equal but for a given value or a lost condition."""
    ours, theirs = (_CODE_TOKEN.findall(text.rstrip("; \n")[:_LONGEST_COMPARED]) for text in (gold, model))
    if as_sql := is_sql(gold):
        ours, theirs = ([*map(_sql_spelling, side)] for side in (ours, theirs))
        if ours[0] in ("update", "delete") and "where" in ours and theirs == ours[: ours.index("where")]:
            return Comparison("text", Reason.OTHER_FACT, "the condition is left out")
        # Layout counts in a comment and in a text that runs over lines.
        is_read_whole = not re.search(r"--|/\*|[$#\\]", gold) and not {"'", '"'} & {*ours}
        if ours == theirs and is_read_whole and max(len(gold), len(model)) < _LONGEST_COMPARED:
            return Comparison("cosmetic", Reason.EQUAL, "the same statement in another layout")
    if leeway.effect != "reads" and (further := _does_more(ours, theirs, leeway)):
        return Comparison("text", Reason.OTHER_FACT, further)
    unlike = [n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b]
    if len(ours) != len(theirs) or not unlike or {ours[n] for n in unlike} & {theirs[n] for n in unlike}:
        return Comparison("text", Reason.OTHER_CODE)
    is_shown = all(_is_other_token(ours, n, theirs[n], as_sql, leeway) for n in unlike)
    became = _became(ours[unlike[0]].strip("'\""), theirs[unlike[0]].strip("'\""))
    detail = became if is_shown or len(unlike) == 1 else ""
    return Comparison("text", Reason.OTHER_FACT if is_shown else Reason.OTHER_CODE, detail)


def _does_more(ours: list[str], theirs: list[str], leeway: Leeway) -> str:
    """How a command that is the gold's but for one word reaches further than the user asked, if it does."""
    short, long = sorted((ours, theirs), key=len)
    at = next((n for n, word in enumerate(short) if word != long[n]), len(short))
    if not leeway.request or len(long) - len(short) != 1 or long[at + 1 :] != short[at:]:
        return ""
    if long is ours:
        is_wider = ours[at - 1] == "*" and leeway.user_gave(ours[at].lstrip("."))
        return f"the pattern lacks “{one_line(ours[at], 24)}”" if is_wider else ""
    option = _DESTROYING_OPTION.fullmatch(theirs[at])
    is_unasked = option and not re.search(r"delet|remov|purg|clean|mirror", leeway.request.lower())
    return f"it adds {one_line(theirs[at], 24)}" if is_unasked else ""


def _is_other_token(ours: list[str], at: int, token: str, as_sql: bool, leeway: Leeway) -> bool:
    """Whether the model's token names another act, or another value than the one that was given."""
    was, now = ours[at].strip("'\""), token.strip("'\"")
    if not as_sql and is_other_act(was, now, leeway.request):
        return True
    is_same_number = exact_number(was) is not None and exact_number(was) == exact_number(now)
    if not at or was == now or is_same_number or was.startswith("-") or re.search("[%$]", was + now):
        return False
    if is_identifier(was) or (as_sql and ours[at].startswith("'")):
        is_given = leeway.gave(was) or not leeway.request
        return is_given and compare_strings(was, now, "", leeway).reason.verdict == "different"
    if as_sql:
        is_table = ours[at - 1] in ("from", "update", "into", "table") and ours[0] != "select"
        is_other_table = is_table and leeway.user_gave(was) and not _may_name_one_thing(was, now)
        return is_other_table or {was, now} in ({"<", ">"}, {"true", "false"})
    if "-" in was and "-" in now:
        # One program's `stop-instances` is not its `terminate-instances`.
        lost, gained = (set(a.split("-")) - set(b.split("-")) for a, b in ((was, now), (now, was)))
        return len(lost) == len(gained) == 1 and leeway.user_gave(*lost) and not leeway.user_gave(*gained)
    # A plain word is a value after an option or at the end, unless it is the user's verb. `HEAD` may be any.
    is_value = ours[at - 1].startswith(("-", "=")) or 1 < at == len(ours) - 1
    is_verb = re.search(rf"(^|[.,:\n] ?|\b(please|and|then|you) ){re.escape(was)}\b", leeway.request, re.I)
    is_word = now[:1].isalpha() and not now.isupper() and not _may_name_one_thing(was, now)
    return is_value and is_word and not is_verb and leeway.user_gave(was) and not leeway.user_gave(now)


def _sql_spelling(token: str) -> str:
    if token[0] in "'\"":
        return token
    return token.rstrip("0") if re.fullmatch(r"\d+\.\d+", token) else token.lower()


def _prose(gold: str, model: str, is_query: bool, leeway: Leeway) -> Comparison:
    """Prose is shown to differ only by one fact in the place of another, or a plain negation."""
    if not model.strip():
        return Comparison("text", Reason.OTHER_VALUE, "empty")
    if "\n" in gold and leeway.effect == "changes" and len(gold) < _LONGEST_COMPARED:
        kept, made = ({line.strip() for line in text.splitlines()} - {""} for text in (gold, model))
        lost = [line for line in sorted(kept - made)[:50] if not line.startswith(("#", "//"))]
        if (made < kept or model.strip() in gold) and sum(map(leeway.result_gave, lost)) > (not made < kept):
            return Comparison("text", Reason.OTHER_FACT, "it drops what a result gave and the gold keeps")
    gold, model = gold[:_LONGEST_COMPARED], model[:_LONGEST_COMPARED]
    plain = [" ".join(_words(text)) for text in (gold, model)]
    routes = [_FROM_TO.search(text) for text in plain]
    if (
        routes[0]
        and routes[1]
        and routes[0][1] != routes[0][2]
        and routes[0].groups() == routes[1].groups()[::-1]
    ):
        return Comparison("swapped", Reason.SWAPPED, "the two sides of “to” are exchanged")
    (ours, noes), (theirs, their_noes) = (_NEGATION.subn("", fold(text)) for text in (gold, model))
    if ours == theirs and abs(noes - their_noes) == 1:
        return Comparison("text", Reason.OTHER_FACT, "only one side says “not”")
    if changed := changed_fact(gold, model):
        was, now, is_all = changed
        if is_all:
            is_shown = leeway.is_fixed(was) and not _may_name_one_thing(was, now)
        else:
            is_figure = exact_number(was) is not None or is_identifier(was)
            is_shown = is_figure and not is_query and leeway.user_gave(was) and not leeway.gave(now)
        return Comparison("text", Reason.OTHER_FACT if is_shown else Reason.REWORDED, _became(was, now))
    if plain[0] != plain[1] and sorted(plain[0].split()) == sorted(plain[1].split()):
        return Comparison("cosmetic", Reason.REWORDED, "word order")
    return Comparison("text", Reason.REWORDED)


def _plain_values(gold: str, model: str, key: str, leeway: Leeway) -> Comparison:
    """An identifier, a name or a choice."""
    if _may_name_one_thing(gold, model):
        return Comparison("text", Reason.REWORDED, "may be another name for the same thing")
    if any({gold.lower(), model.lower()} <= words for words in _SYNONYMS):
        return Comparison("text", Reason.REWORDED, "may be another name for the same thing")
    if leeway.shows_sources and _ANY_WILL_DO.search(leeway.request) and leeway.result_gave(model):
        return other_value(leeway.user_gave(gold))
    if key == "name" and gold not in leeway.request and leeway.shows_sources and leeway.effect != "reads":
        return other_value(leeway.result_gave(gold))
    spellings = {gold, gold.replace("_", " "), stem(gold.lower()), f"{stem(gold.lower())}e"}
    spellings.add(re.sub(r"(?<=.{4})ly$", "", gold))
    if key.endswith(("timezone", "tz")):
        spellings.add(gold.rpartition("/")[2].replace("_", " "))
    spellings.update(word for words in _SYNONYMS if gold.lower() in words for word in words if len(word) > 3)
    # The user may give a value in parts, as when a later turn corrects a house number.
    ours, theirs = {*_words(gold)}, {*_words(model)}
    is_in_parts = " " in gold and any(map(str.isdigit, ours - theirs)) and all(map(leeway.user_gave, ours))
    if (
        re.fullmatch(r"\w+\.\w+", gold)
        and key.endswith(("id", "entity"))
        and len(ours - theirs) == len(theirs - ours) == 1
    ):
        is_in_parts = leeway.user_gave(*(ours - theirs)) and not leeway.user_gave(*(theirs - ours))
    is_fixed = not leeway.request or is_in_parts or any(map(leeway.user_gave, spellings))
    # A sign gives a currency, and some scripts have no spaces by which to find a word.
    if not gold.isascii() or gold.lower() in _CURRENCY_SIGNS:
        is_fixed |= _CURRENCY_SIGNS.get(gold.lower(), gold) in leeway.request
    if not is_fixed and not (is_often_picked(key) and leeway.effect != "reads"):
        # Nobody is free to pick the id of a thing that exists.
        is_id = _ID.fullmatch(gold) and not _FILE_NAME.fullmatch(gold) and not key.endswith("name")
        is_fixed = (
            bool(is_id) or leeway.is_fixed(gold) or (gold.lower() in ("yes", "no") and leeway.user_gave(key))
        )
    # Of two phrases with a word in common, one may be the other in more or fewer words.
    if is_fixed and " " in gold and " " in model and not re.search(r"\d", gold):
        is_fixed = leeway.gave(model) or not leeway.request or set(_words(gold)).isdisjoint(_words(model))
    return other_value(is_fixed, "another identifier" if " " not in gold and is_identifier(gold) else "")


def _may_name_one_thing(gold: str, model: str) -> bool:
    """As with a short form, a translation, or a name and an id: `NYC`, `Paris, France`, `東京`, `C01`."""
    (short, few), (long, many) = sorted(
        ((fold(text), re.findall(r"[^\s,@/#:.-]+", fold(text))) for text in (gold, model)),
        key=lambda one: len(one[0]),
    )
    if not few or (_FILE_NAME.fullmatch(short) and _FILE_NAME.fullmatch(long)):
        return False
    if (set(few) <= set(many) and len(few) < len(many)) or [*map(stem, few)] == [*map(stem, many)]:
        return bool(re.search(r"[^\W\d]", short)) or " " in long or len(many) - len(few) == 1
    if any(re.search(r"[\d@]", text) for text in (short, long)):
        if " " in short and " " in long:
            return re.findall(r"\d+", short) == re.findall(r"\d+", long)
        return not all(re.search(r"[\d@]", text) for text in (short, long)) and len(short) != len(long)
    letters = iter(long)
    is_short_form = short[0] == long[0] and all(letter in letters for letter in short if letter.isalpha())
    is_code_for = len(short) <= 3 and len(long) > 4 and (gold.isupper() or model.isupper())
    return long.isascii() != short.isascii() or (long.isascii() and (is_short_form or is_code_for))


def _became(was: str, now: str) -> str:
    return f"“{one_line(was, 24)}” became “{one_line(now, 24)}”"
