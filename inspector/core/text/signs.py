"""The signs of the app and the commands. Each has one meaning."""

RIGHT = "✓"
WRONG = "✗"
UNSURE = "?"
FOLLOWS = "↳"
SUSPECT = "!"
STEPS_CHANGED = "↕"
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
    RIGHT: "Right, or passed",
    WRONG: "Wrong, or failed",
    UNSURE: "Unsure: rules cannot tell, so a person or a judge should look",
    FOLLOWS: "A mistake that only follows from an earlier one",
    SUSPECT: "Suspect: the score says alike, but something that matters differs",
    STEPS_CHANGED: "Steps were split, merged or reordered",
    NOT_COUNTED: "Not counted: lost, unchecked or without a value",
    VERIFIED: "Verified by a reviewer",
    FLAGGED: "Flagged by a reviewer",
    REJECTED: "Rejected by a reviewer",
    STALE: "A verdict on a record that has changed since",
    LINT_ERROR: "A lint error in the gold",
    WARNING: "A warning",
    UNSAVED: "An unsaved edit",
    PINNED: "A pair that a reviewer pinned, and scores with the pins applied",
    FORBIDDEN: "A pair that a reviewer forbade",
}
