"""Reads from the words of a tool's name whether it looks something up or changes something."""

import itertools
import re
from functools import lru_cache

from inspector.core.demands import Effect

_READS = frozenset(
    """analyse analyze ask browse calc calculate can cat cd check classify compare compute convert
    count decode describe detect diagnose diff display divide du echo estimate evaluate examine
    exists explain explore extract fetch filter find geocode get glob grep guess has head hover
    identify inspect is list locate look lookup ls measure multiply navigate observe ocr parse
    peek ping predict preview pwd query read recall recognise recognize recommend reflect research
    retrieve scan screenshot scroll search see sequentialthinking show sleep snapshot solve sort
    stat subtract suggest summarise summarize tail think thinking trace track transcribe translate
    validate verify view wait wc whoami""".split()
)
_CHANGES = frozenset(
    """accept acknowledge activate add adjust allocate alter amend append apply approve assign attach
    authorise authorize ban buy cancel clear close configure confirm connect consolidate copy cp
    create deactivate decline delete deny deploy destroy disable disconnect dismiss dispatch
    downgrade drop edit enable enroll erase extend follow forward freeze fulfil fulfill grant
    initiate insert install invite join kill lock login logout make migrate mkdir modify move mute
    mv notify overwrite patch pause pay post provision publish purge push put rebook reboot
    recharge redeem refill refuel register reimburse reinstate reject remove rename renew reopen
    reorder repair replace reply reschedule reseat reserve reset restart restore resume retract
    retweet reverse revert revoke rm rmdir rollback save sell send set settle start stop submit
    subscribe suspend terminate toggle touch truncate turn uninstall unlock unseat unsubscribe
    update upgrade upload upsert void waive withdraw write""".split()
)
# These are nouns too, as in `book_search` and `order_status`, so any other verb goes first.
_CHANGES_UNLESS_NOUN = frozenset(
    """archive block book change charge checkout claim close comment commit contact credit debit
    deposit download email escalate exchange export file flag fork fund generate import issue
    label leave like log mark mention merge message new offer order pin place play process provide
    purchase record refund release return schedule share ship sign star store switch sync tag
    transfer trigger""".split()
)
_READS_UNLESS_NOUN = frozenset("filter list query research scan search snapshot trace track view".split())
_NEVER_NOUNS = frozenset("add create delete remove rename".split())
# Spanish, Portuguese, French and German verbs.
_READS |= frozenset(
    """abfragen abrufen afficher anzeigen berechnen buscar calculer calcular chercher comprobar consultar
    consulter identificar leer ler lire listar lister mostrar obtener obtenir obter pesquisar pruefen
    rechercher suchen validar ver verificar verifier""".split()
)
_CHANGES |= frozenset(
    """actualizar adicionar aendern agendar agregar ajouter annuler anular aprobar atualizar borrar buchen
    cambiar cancelar confirmar crear creer criar eliminar enviar envoyer erstellen excluir loeschen
    modificar modifier pagar registrar reservar senden stornieren supprimer""".split()
)
# Each makes a new picture from its input, whether or not the model names the file.
RENDERS = frozenset("annotate blur chart crop draw flip overlay plot render resize rotate zoom".split())
_LOOKED_UP = frozenset(
    """availability average balance blame conditions conversion definition details deviation
    directions distance elevation forecast help history info information logarithm logs max mean
    median metadata min news percentage policy price prices quote rate rates results schema sqrt
    statistics stats status sum summary tables test tree weather""".split()
)
# A click or a key can open a menu as well as place an order.
GESTURES = frozenset("click drag fill key press select swipe tap type".split())
_HANDS_OVER = frozenset({"transfer", "escalate", "handoff", "handover", "hand", "forward", "connect"})
_TAKES_OVER = frozenset({"human", "humans", "agent", "agents", "operator", "supervisor", "representative"})
_ENDS = frozenset("done end final finish finished hang hangup".split())
_ENDED = frozenset("answer call chat conversation response up".split())
_SERVER_PREFIX = re.compile(r".*(?:/|__|::)")


@lru_cache(maxsize=4096)
def name_words(tool: str) -> tuple[str, ...]:
    """The words of a name without its server: `mcp__crm__getUserID` gives get, user, id."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", _SERVER_PREFIX.sub("", tool) or tool)
    return tuple(word.lower() for word in words)


def hands_over(tool: str) -> bool:
    """Whether the tool passes the conversation to a person or another agent, which changes no data."""
    words = set(name_words(tool))
    return bool(words & _HANDS_OVER) and bool(
        words & _TAKES_OVER or words <= _HANDS_OVER - {"transfer"} - _CHANGES
    )


def ends_conversation(tool: str) -> bool:
    """Whether the tool hands the conversation over, or says that the model is done."""
    words = set(name_words(tool))
    return hands_over(tool) or (bool(words & _ENDS) and words <= _ENDS | _ENDED)


@lru_cache(maxsize=4096)
def effect_in_name(tool: str) -> Effect | None:
    """None where no word of the name tells."""
    if ends_conversation(tool):
        return "reads"
    # In `orders.get`, the part after the last dot is the action.
    action = tool.rpartition(".")[2]
    return _effect_of(name_words(action)) or _effect_of(name_words(tool))


def effect_of_verb(word: str) -> Effect | None:
    """None for a word that is no known verb, or is a noun too."""
    return "reads" if word in _READS else "changes" if word in _CHANGES or _undoes(word) else None


def _effect_of(words: tuple[str, ...]) -> Effect | None:
    if not words:
        return None
    if "checkin" in words or words[:2] in (("check", "in"), ("check", "out")):
        return "changes"
    # An API's searches are often POST requests, and named so.
    if "post" in words and words[-1] in _READS:
        return "reads"
    verbs = [word for word in words if effect_of_verb(word)]
    if verbs and {"and", "or"} & set(words):
        joined = [word for before, word in itertools.pairwise(words) if before in ("and", "or")]
        if _CHANGES.intersection(joined):
            return "changes"
    # The verb of `mark_as_read` is its first word, and that of `snapshot_delete` its last.
    if words[:1] == ("mark",) or (words[0] in _READS_UNLESS_NOUN and words[-1] in _NEVER_NOUNS):
        return "changes"
    if verbs:
        return effect_of_verb(verbs[0])
    if words[-1] in _LOOKED_UP or (words[-1] == "log" and len(words) > 1):
        return "reads"
    if _CHANGES_UNLESS_NOUN.intersection(words[:1]) or RENDERS.intersection(words):
        return "changes"
    if _LOOKED_UP.intersection(words):
        return "reads"
    # `ticket_transfer` has its verb last.
    return "changes" if _CHANGES_UNLESS_NOUN.intersection(words[-1:] + words[1:2]) else None


def _undoes(word: str) -> bool:
    """Whether it is a verb such as `unfreeze`."""
    return word.startswith("un") and (word[2:] in _CHANGES or word[2:] in _CHANGES_UNLESS_NOUN)
