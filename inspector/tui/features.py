"""What each feature adds to the app: one row for a tab, and one for a group of keys.

The app imports this once its first screen is painted, so nothing that the first screen needs may import it.
"""

from inspector.tui.gold.curation_pane import CURATION_TAB
from inspector.tui.gold.keys import GoldKeys
from inspector.tui.judge.keys import JudgeKeys
from inspector.tui.lessons.keys import LessonKeys
from inspector.tui.main.keys import TaskKeys
from inspector.tui.questions.keys import AnswerKeys
from inspector.tui.resources.keys import RegionKeys, ResourceKeys
from inspector.tui.review.keys import VerdictKeys
from inspector.tui.review.pane import REVIEW_TAB
from inspector.tui.scoring.keys import ScoringKeys
from inspector.tui.scoring.panes import ARGUMENTS_TAB
from inspector.tui.widgets.key_group import KeyGroup

TABS = (ARGUMENTS_TAB, REVIEW_TAB, CURATION_TAB)
KEY_GROUPS: tuple[type[KeyGroup], ...] = (
    TaskKeys,
    ScoringKeys,
    ResourceKeys,
    RegionKeys,
    GoldKeys,
    AnswerKeys,
    VerdictKeys,
    JudgeKeys,
    LessonKeys,
)
