"""The signs of the app and the commands. Each has one meaning."""

RIGHT = "✓"
WRONG = "✗"
UNSURE = "?"
TROUBLE = "!"
FOLLOWS = "↳"
NOT_COUNTED = "–"
VERIFIED = "★"
FLAGGED = "⚑"
REJECTED = "⊘"
STALE = "○"
LINT_ERROR = "▲"
WARNING = "⚠"
UNSAVED = "●"
PINNED = "◆"
FORBIDDEN = "≠"

MEANINGS = {
    f"{RIGHT} {WRONG} {UNSURE}": "right, wrong, unsure",
    TROUBLE: "a flag: worth a look",
    FOLLOWS: "follows from a mistake",
    NOT_COUNTED: "not counted",
    f"{PINNED} {FORBIDDEN}": "pair pinned, forbidden",
    f"{VERIFIED} {FLAGGED} {REJECTED}": "verified, flagged, rejected",
    STALE: "changed since its verdict",
    f"{LINT_ERROR} {WARNING}": "lint error, warning",
    UNSAVED: "unsaved edit",
}
