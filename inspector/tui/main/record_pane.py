"""The JSON tab."""

from inspector.attempt.text.long_texts import LongText, record_passages
from inspector.tui.widgets.pane import Pane
from inspector.tui.widgets.tabs import Tab


class RecordPane(Pane):
    """The task's records as they are stored."""

    def passages(self) -> list[LongText]:
        state = self.state
        return record_passages(state.workspace.records(state.run, state.task.key))


JSON_TAB = Tab("JSON", lambda _: RecordPane())
