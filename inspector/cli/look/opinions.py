"""The judges' stored opinions on unsure attempts, for the commands that print diagnoses."""

from collections.abc import Mapping

from inspector.cli.output import print_all
from inspector.core.trajectory import Key
from inspector.judge.opinion import JudgeOpinion


def print_opinions(opinions: Mapping[Key, JudgeOpinion]) -> None:
    if opinions:
        from inspector.core.text.palette import TERMINAL
        from inspector.judge.text import opinion_sheet

        print_all(["", *opinion_sheet(opinions, TERMINAL)])
