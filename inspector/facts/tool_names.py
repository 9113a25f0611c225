"""Reads from the words of a tool's name whether it plainly looks something up or changes something."""

import re
from functools import lru_cache

from inspector.core.demands import Effect
from inspector.core.text.patterns import lazy_pattern

_READS = frozenset(
    """get list read search find lookup retrieve describe
    buscar consultar listar obtener obter chercher rechercher suchen""".split()
)
# These are nouns too, as in `issue_check`, so they count only where a name opens with them.
_READS_IF_FIRST = frozenset(
    """fetch show view display inspect count calculate compute estimate check query ocr ls cat grep glob
    head tail diff wc du pwd""".split()
)
# These touch no data, whatever they answer.
_IDLE = frozenset("think thinking sequentialthinking wait sleep screenshot".split())
_CHANGES = frozenset(
    """accept activate add adjust append apply approve assign attach ban buy cancel clear close copy cp create
    deactivate decline delete deny deploy destroy detach disable dismiss drop edit enable enroll erase forward
    freeze grant insert install invite kill lock make mark merge mkdir modify move mute mv notify overwrite
    patch pause pay publish purge push put reboot redeem refuel register reject remove rename renew reopen
    replace reschedule reserve reset restart restore resume retweet revert revoke rm rmdir save sell send
    settle submit subscribe suspend terminate toggle touch truncate update upgrade upload upsert wipe withdraw
    write dedupe finalize flush hide prune redact shuffle sync trash void
    actualizar agregar borrar cambiar cancelar crear criar eliminar enviar modificar pagar registrar reservar
    ajouter annuler creer envoyer modifier supprimer buchen erstellen loeschen senden stornieren""".split()
)
# These are nouns too, as in `book_search` and `get_refund`, so they count only where a name opens with them.
_CHANGES_IF_FIRST = frozenset(
    """archive block book change charge comment commit deposit exchange fill follow fund place post purchase
    refund reply resolve return schedule set share ship start stop transfer turn""".split()
)
_LOOKED_UP = frozenset(
    """availability cost details fee history id info information log logs options policy price prices rate
    rates replies review reviews status summary""".split()
)
# `check_in`, `list_for_sale` and `find_and_archive` do more than their first word says.
_LEADS_TO_ACTION = frozenset("and or then out off as sale next resize".split())
_ACTED_ON = {
    "check": "in box checkbox item task todo",
    "count": "vote",
    "display": "alert message notification",
    "show": "alert message notification",
    "search": "cache history index",
}
# Each makes a new picture from its input, whether or not the model names the file.
RENDERS = frozenset("annotate blur chart crop draw flip overlay plot render resize rotate zoom".split())
# `can_send` and `preview_delete` do less.
_ONLY_ASKS = frozenset(
    "can is has should how last latest preview simulate suggest test validate verify".split()
)
_OWN_NOTES = frozenset("todo todos plan scratchpad".split())
_HANDS_OVER = frozenset("transfer escalate handoff handover hand forward connect".split())
_TAKES_OVER = frozenset("human humans agent agents operator supervisor representative".split())
_HANDING_OVER = _HANDS_OVER | _TAKES_OVER | {"to", "a", "off", "over", "call", "chat", "live", "support"}
_ENDS = frozenset("done end final finish finished hang hangup".split())
_ENDED = frozenset("answer call chat conversation response up".split())
_SERVER_PREFIX = lazy_pattern(r".*(?:/|__|::)")


@lru_cache(maxsize=4096)
def name_words(tool: str) -> tuple[str, ...]:
    """The words of a name without its server: `mcp__crm__getUserID` gives get, user, id."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", _SERVER_PREFIX.sub("", tool) or tool)
    return tuple(word.lower() for word in words)


def server_prefix(tool: str) -> str:
    return prefix[0] if (prefix := _SERVER_PREFIX.match(tool)) else ""


@lru_cache(maxsize=4096)
def hands_over(tool: str) -> bool:
    """Whether the name says nothing but that the conversation passes to a person or another agent."""
    words = set(name_words(tool))
    is_plain = words & _TAKES_OVER or words <= {"escalate", "handoff", "handover"}
    return bool(words & _HANDS_OVER and is_plain and words <= _HANDING_OVER)


def ends_conversation(tool: str) -> bool:
    """Whether the tool hands the conversation over, or says that the model is done."""
    words = set(name_words(tool))
    return hands_over(tool) or (bool(words & _ENDS) and words <= _ENDS | _ENDED)


@lru_cache(maxsize=4096)
def is_idle(tool: str) -> bool:
    """Whether the tool only thinks, waits, looks at the screen or says that the model is done."""
    words = set(name_words(tool))
    is_done = ends_conversation(tool) and not hands_over(tool)
    return is_done or (bool(words & _IDLE) and words <= _IDLE | {"browser", "take", "for", "sequential"})


@lru_cache(maxsize=4096)
def is_gesture(tool: str) -> bool:
    """Whether the tool acts on a screen, where a click can open a menu as well as place an order."""
    words = set(name_words(tool))
    is_on_screen = words & {"browser", "mobile", "keyboard"} or words <= {"type", "key", "press", "text"}
    is_input = words & {"click", "tap", "swipe", "drag", "keypress"} or (
        is_on_screen and words & {"type", "key", "press", "fill"}
    )
    return bool(is_input) and _READS.isdisjoint(words)


def names_facts(tool: str) -> bool:
    """Whether the name is that of some facts, with no word that could be an action: `place_details`."""
    words = name_words(tool)
    may_act = any(map(is_verb_of_change, words)) or _CHANGES_IF_FIRST.intersection(words[:1])
    return (
        words[-1:] in (("details",), ("info",), ("metadata",)) and not may_act and words[0] not in _ONLY_ASKS
    )


def is_verb_of_change(word: str) -> bool:
    return word in _CHANGES or (
        word.startswith("un") and (word[2:] in _CHANGES or word[2:] in _CHANGES_IF_FIRST)
    )


@lru_cache(maxsize=4096)
def effect_in_name(tool: str) -> Effect | None:
    """None where the name has no plain verb, or has one of each sort."""
    # In `orders.get`, the part after the last dot is the action.
    words = name_words(tool.rpartition(".")[2]) or name_words(tool)
    if words[1:] and words[0] in name_words(server_prefix(tool).rstrip("/_:")):
        words = words[1:]  # `slack/slack_post_message`
    if (
        not words
        or words[0] in _ONLY_ASKS
        or (_OWN_NOTES.intersection(words) and {"write", "update"}.intersection(words))
    ):
        return None
    changes = [word for word in words if is_verb_of_change(word)]
    if not (reads := [word for n, word in enumerate(words) if _says_read(word, n, words)]):
        is_first = words[0] in _CHANGES_IF_FIRST and (words[-1] not in _LOOKED_UP or words[0] == "set")
        is_switch = "turn" in words and words[-1] in ("on", "off")
        return "changes" if changes or is_first or is_switch or hands_over(tool) else None
    if changes:
        # `delete_list` and `create_view` name a list and a view.
        return "changes" if words[0] == changes[0] or {"and", "or"}.intersection(words) else None
    may_act = words[0] in _CHANGES_IF_FIRST and reads != ["search"]
    leads_on = _LEADS_TO_ACTION.union(_ACTED_ON.get(reads[0], "").split()).intersection(words)
    return None if may_act or leads_on else "reads"


def _says_read(word: str, place: int, words: tuple[str, ...]) -> bool:
    """After another word, `list` is a verb only beside a plural: `users_list`, but not `reverse_list`."""
    if word == "list" and place:
        return words[place - 1].endswith("s") or words[-1].endswith("s")
    return word in _READS or (word in _READS_IF_FIRST and not place)
