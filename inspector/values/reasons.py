"""Why two values are the same, are different, or cannot be told apart by rules."""

from enum import Enum
from typing import Literal, NamedTuple

Verdict = Literal["same", "different", "unknown"]
Kind = Literal["missing", "extra", "renamed", "type", "number", "text", "swapped", "cosmetic"]


class Reason(Enum):
    """Each reason has one verdict. A guess, such as a word list or a threshold, never gives `same`."""

    EQUAL = "same", "the same value"
    INSTANT = "same", "the same date or time"
    DEFAULT = "same", "the tool's default"
    MARKED = "same", "the gold or the settings accept it"
    STANDS_FOR = "same", "the model's name for the same thing"
    EQUAL_RESULTS = "same", "the results agree"
    SAME_SCREEN = "same", "the same screen follows"
    RESTATED = "same", "the value that the record has already"
    ANSWERED_YES = "same", "an answer accepts it"

    SPELLING = "unknown", "another spelling"
    OTHER_TYPE = "unknown", "the same value as another type"
    PATH_PREFIX = "unknown", "folder prefix"
    ORDER = "unknown", "the same items in another order"
    REWORDED = "unknown", "reworded"
    OTHER_CODE = "unknown", "other code, which may do the same"
    ONE_SIDED = "unknown", "only one side passes it"
    FREE_CHOICE = "unknown", "a value that the model may have been free to pick"
    NEAR = "unknown", "nearly the same"
    OTHER_COORDINATES = "unknown", "counted in other coordinates"
    UNRECORDED = "unknown", "the log does not record it"
    REGROUPED = "unknown", "other calls may make up for it"

    OTHER_VALUE = "different", "another value"
    OTHER_FACT = "different", "a changed fact"
    OTHER_ROWS = "different", "it changes another number of rows"
    DICTATED = "different", "the user dictates this text"
    SWAPPED = "different", "exchanged"
    ELSEWHERE = "different", "another region or point"
    OTHER_PLACE = "different", "another place"
    NOT_ACCEPTED = "different", "not an accepted value"
    MISLED = "different", "it led to a later mistake"
    ANSWERED_NO = "different", "an answer rejects it"

    def __init__(self, verdict: Verdict, words: str) -> None:
        self.verdict, self.words = verdict, words

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")


class Comparison(NamedTuple):
    """How two single values differ. `detail` says more than the reason's own words, where there is more."""

    kind: Kind
    reason: Reason
    detail: str = ""


def other_value(is_fixed: bool, detail: str = "", kind: Kind = "text") -> Comparison:
    """Another value is a mistake only where the model was not free to pick it."""
    return Comparison(kind, Reason.OTHER_VALUE, detail) if is_fixed else Comparison(kind, Reason.FREE_CHOICE)
