"""Every key that has an id, by where it applies. Importing this imports every screen."""

from textual.binding import Binding, BindingType
from textual.dom import DOMNode

from inspector.tui.screens.base import TaskScreen
from inspector.tui.screens.compare import CompareScreen
from inspector.tui.screens.edit import EditScreen
from inspector.tui.screens.gold_keys import GoldKeys
from inspector.tui.screens.judge_keys import JudgeKeys
from inspector.tui.screens.lesson_keys import LessonKeys
from inspector.tui.screens.main import MainScreen
from inspector.tui.screens.memory import MemoryScreen
from inspector.tui.screens.mistakes import MistakesScreen
from inspector.tui.screens.reader import ReaderScreen
from inspector.tui.screens.trials import TrialsScreen
from inspector.tui.screens.verdict_keys import VerdictKeys
from inspector.tui.screens.zoomed import ZoomedScreen
from inspector.tui.widgets.compared import HeatMap
from inspector.tui.widgets.curation import CurationList
from inspector.tui.widgets.line_list import LineList
from inspector.tui.widgets.matrix import MatrixView
from inspector.tui.widgets.panes import Pane
from inspector.tui.widgets.picture import PictureView


def key_groups(app: type[DOMNode]) -> dict[str, list[Binding]]:
    owners: dict[str, tuple[type[DOMNode], ...]] = {
        "Looking": (TaskScreen, MainScreen, app),
        "Fixing the gold": (GoldKeys, CurationList),
        "In the editor": (EditScreen,),
        "Verdicts and judges": (VerdictKeys, JudgeKeys),
        "Lessons": (LessonKeys,),
        "In the memory": (MemoryScreen,),
        "In the mistakes": (MistakesScreen,),
        "In the comparison": (CompareScreen, HeatMap),
        "In two trials": (TrialsScreen,),
        "In the matrix": (MatrixView,),
        "In an image": (PictureView,),
        "In the reader": (ReaderScreen,),
        "In a list or a pane": (LineList, Pane, ZoomedScreen),
    }
    return {
        title: [binding for kind in kinds for binding in _with_ids(kind.BINDINGS)]
        for title, kinds in owners.items()
    }


def _with_ids(bindings: list[BindingType]) -> list[Binding]:
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.id]
