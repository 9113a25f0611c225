"""Every key that has an id, by where it applies. Importing this imports every screen."""

from collections.abc import Sequence

from textual.binding import Binding, BindingType
from textual.dom import DOMNode

from inspector.tui.compare.panes import HeatMap
from inspector.tui.compare.screen import CompareScreen
from inspector.tui.compare.trials_screen import TrialsScreen
from inspector.tui.dialogs.reader import ReaderScreen
from inspector.tui.gold.curation_pane import CurationList
from inspector.tui.gold.edit_screen import EditScreen
from inspector.tui.gold.keys import GoldKeys
from inspector.tui.help import APP_KEYS
from inspector.tui.judge.keys import JudgeKeys
from inspector.tui.lessons.keys import LessonKeys
from inspector.tui.lessons.memory_screen import MemoryScreen
from inspector.tui.main.keys import TaskKeys
from inspector.tui.main.screen import MainScreen
from inspector.tui.questions.keys import AnswerKeys
from inspector.tui.questions.screen import QuestionsScreen
from inspector.tui.resources.film import FilmView
from inspector.tui.resources.keys import RegionKeys, ResourceKeys
from inspector.tui.resources.picture import PictureView
from inspector.tui.resources.region import RegionView
from inspector.tui.review.keys import VerdictKeys
from inspector.tui.review.progress_screen import ProgressScreen
from inspector.tui.scoring.causes_screen import CausesScreen
from inspector.tui.scoring.keys import ScoringKeys
from inspector.tui.scoring.lanes import LanesView
from inspector.tui.scoring.matrix import MatrixView
from inspector.tui.transcript.pane import TranscriptPane
from inspector.tui.transcript.view import TranscriptView
from inspector.tui.widgets.full_screen import FullScreenPane
from inspector.tui.widgets.key_group import KeyGroup
from inspector.tui.widgets.line_list import LineList
from inspector.tui.widgets.pane import Pane


def key_index() -> dict[str, list[Binding]]:
    owners: dict[str, tuple[type[DOMNode] | type[KeyGroup], ...]] = {
        "Looking": (TaskKeys, MainScreen, LanesView, ScoringKeys, ResourceKeys),
        "Answering questions": (AnswerKeys, QuestionsScreen),
        "Fixing the gold": (GoldKeys, CurationList),
        "In the editor": (EditScreen,),
        "Verdicts and judges": (VerdictKeys, JudgeKeys),
        "In the review's progress": (ProgressScreen,),
        "Lessons": (LessonKeys,),
        "In the memory": (MemoryScreen,),
        "In the causes": (CausesScreen,),
        "In the comparison": (CompareScreen, HeatMap),
        "In two trials": (TrialsScreen,),
        "In the transcript": (TranscriptView, TranscriptPane),
        "In the matrix": (MatrixView,),
        "In an image": (PictureView, FilmView, RegionKeys, RegionView),
        "In the reader": (ReaderScreen,),
        "In a list or a pane": (LineList, Pane, FullScreenPane),
    }
    index = {
        title: [binding for kind in kinds for binding in _with_ids(kind.BINDINGS)]
        for title, kinds in owners.items()
    }
    index["Looking"] += APP_KEYS
    return index


def _with_ids(bindings: Sequence[BindingType]) -> list[Binding]:
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.id]
