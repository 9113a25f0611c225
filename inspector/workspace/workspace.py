"""The gold, the runs and the settings, opened once: what the commands, the app and the API all call."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from inspector.align.aligner import Aligner, AlignmentJob
from inspector.align.alignment import Alignment
from inspector.align.encoders.choice import choose_encoder
from inspector.align.encoders.encoder import EMBEDDING, Progress, no_progress
from inspector.core.demands import Rules
from inspector.core.errors import InputError
from inspector.core.schemas import Schemas, find_schemas
from inspector.core.settings import Settings, load_settings
from inspector.core.storage.review_folder import orphan_warnings
from inspector.core.text.safe_text import counted
from inspector.core.trajectory import Key, Side, Trajectory
from inspector.diagnosis.attempt import Knowledge
from inspector.diagnosis.checks.trials import ChangesOfTrials
from inspector.diagnosis.engine import diagnose, diagnose_against_trial, diagnose_alone, flagged
from inspector.diagnosis.questions import Answers
from inspector.diagnosis.results import DiagnosedAttempt, Diagnosis
from inspector.facts.effects import Effects
from inspector.formats.opening import ReadOptions, open_runs
from inspector.formats.repeated_ids import RunView, as_trials
from inspector.formats.run import Run, listed
from inspector.images.roots import Roots
from inspector.workspace.annotations.answers import AnswerLog
from inspector.workspace.gold_discovery import (
    EMBEDDED,
    FoundGold,
    copy_warnings,
    find_gold,
    no_gold_error,
    no_shared_id_message,
)
from inspector.workspace.paired_run import paired_with_gold, pairing_advice, with_pairing
from inspector.workspace.tool_spelling import tool_warnings

_TASKS_AT_ONCE = 500


@dataclass(frozen=True)
class Workspace:
    """The open gold, runs and settings. It is frozen, so a thread can keep one while the app replaces it."""

    gold: Run | None
    gold_origin: str
    runs: tuple[Run, ...]
    """Empty when a gold file was opened alone."""
    settings: Settings
    roots: Roots
    aligner: Aligner
    passed_over: tuple[str, ...] = ()
    is_partial: bool = False
    """Whether only the start of a file is indexed, which is good for nothing but a first look."""
    given_schemas: Schemas | None = None
    """The schemas to use in place of the saved ones."""
    given_answers: Answers | None = None
    """The answers to use in place of the stored ones."""
    chosen: frozenset[str] | None = None
    """The ids of the tasks to which the user has limited the work. None stands for all."""
    introduction: str = ""
    """What the demo says of its runs. They have different tasks on purpose, so that gets no warning."""

    @classmethod
    def open(
        cls,
        files: Sequence[Path | Run],
        *,
        gold: Path | Run | None = None,
        config: Path | None = None,
        encoder: str | None = None,
        media: Sequence[Path] = (),
        strict: bool = False,
        format: str | None = None,
        encoding: str | None = None,
        pair_by: str | None = None,
        head: bool = False,
        to_compare: bool = False,
        to_approve: bool = False,
        introduction: str = "",
    ) -> "Workspace":
        """With `to_compare`, a run that is named as the gold stays a run, and two logs stay two runs.

        With `to_approve`, the gold need not exist yet, or have any of the run's tasks.
        """
        opened = open_runs(files, ReadOptions(strict, format, encoding, head), to_compare)
        settings = with_pairing(load_settings(opened[0].anchors[0], config), pair_by)
        if to_approve and isinstance(named_gold := gold or settings.gold, Path) and not named_gold.exists():
            found = FoundGold(None, "")
        else:
            found = find_gold(opened, gold, settings, ReadOptions(strict, None, encoding, head))
        named = [run for run in opened if run is not found.gold]
        if to_compare and named and found.gold and (found.origin == "given" or not found.gold.is_gold):
            named = [RunView(run, run.entries) if run is found.gold else run for run in opened]
        runs = tuple(paired_with_gold(run, found.gold, settings) for run in named)
        partial_index = any(file.is_partial for file in (*opened, found.gold) if file)
        for run in runs:
            if found.gold and not to_approve and not found.gold.ids.keys() & run.ids.keys():
                raise InputError(f"{no_shared_id_message(found.gold, run)} {pairing_advice(run, found.gold)}")
        roots = Roots([path for file in (found.gold, *runs) if file for path in file.anchors], media)
        aligner = Aligner(choose_encoder(encoder))
        workspace = cls(found.gold, found.origin, runs, settings, roots, aligner, found.passed_over)
        return replace(workspace, is_partial=partial_index, introduction=introduction)

    @property
    def files(self) -> list[Run]:
        return [file for file in (self.gold, *self.runs) if file]

    @property
    def encoder_name(self) -> str:
        return self.aligner.encoder.name

    def input_paths(self) -> list[Path]:
        """The files that were read, which no output may replace."""
        paths = [path for file in self.files for path in (file.path, *file.anchors)]
        return [*paths, *filter(None, [self.settings.path])]

    def twin_of(self, file: Run) -> Run | None:
        """For a run with embedded gold, that gold; and the other way round."""
        return next((other for other in self.files if other is not file and other.path == file.path), None)

    def with_encoder(self, name: str) -> "Workspace":
        return replace(self, aligner=Aligner(choose_encoder(name)))

    def with_gold(self, gold: Run) -> "Workspace":
        return replace(self, gold=gold)

    def choosing(self, tasks: Iterable[str]) -> "Workspace":
        """Limited to the tasks with these ids, of those that are chosen already."""
        wanted = frozenset(tasks)
        return replace(self, chosen=wanted if self.chosen is None else wanted & self.chosen)

    def with_memory(self, folder: Path) -> "Workspace":
        lessons = self.settings.lessons.replace(memory=folder.absolute())
        return replace(self, settings=self.settings.replace(lessons=lessons))

    def reopened(self) -> "Workspace":
        """With each file that changed on disk indexed again."""
        gold = self.gold and _current(self.gold)
        return replace(self, gold=gold, runs=tuple(as_trials(_current(run)) for run in self.runs))

    @cached_property
    def tool_schemas(self) -> Schemas:
        """Those saved nearest to the gold, else to a run."""
        if self.given_schemas is not None:
            return self.given_schemas
        return next(filter(None, (find_schemas(file.anchors[0]) for file in self.files)), {})

    def require_gold(self) -> Run:
        if self.gold is None:
            raise no_gold_error(self.runs[0], self.passed_over)
        return self.gold

    def scored_runs(self) -> tuple[Run, ...]:
        """The runs; for a gold file alone, that file against itself."""
        return self.runs or (self.require_gold(),)

    def warnings(self) -> list[str]:
        if self.is_partial:
            return []
        found = [warning for file in self.files for warning in file.warnings]
        found += self.answer_log.warnings
        found += orphan_warnings([file.path for file in self.files])
        found += self.passed_over
        found += self.rule_problems
        if self.gold is None:
            return found
        found += copy_warnings(self.gold)
        lacking: dict[tuple[str, ...], list[str]] = {}
        for run in self.runs:
            found += tool_warnings(run, self.gold)
            if unknown := [task for task in run.ids if task not in self.gold.ids and self.is_chosen(task)]:
                found.append(
                    f"{run.path}: {counted(len(unknown), 'task')} not in the gold: {listed(unknown)}."
                )
            if not self.introduction and (absent := self.absent_tasks(run)):
                lacking.setdefault(tuple(absent), []).append(str(run.path))
        for tasks, paths in lacking.items():
            where = "the run" if len(paths) == 1 else "these runs"
            found.append(
                f"{', '.join(paths)}: {counted(len(tasks), 'gold task')} not in {where}: {listed(tasks)}."
            )
        return found

    def is_chosen(self, task: str) -> bool:
        return self.chosen is None or task in self.chosen

    def keys(self, run: Run) -> list[Key]:
        """The run's attempts at the chosen tasks."""
        return [key for key in run.summaries if self.is_chosen(key.id)]

    def shared_keys(self, run: Run) -> list[Key]:
        """Those of `keys` that have gold."""
        return [key for key in self.keys(run) if self.gold and key.id in self.gold.ids]

    def official_keys(self, run: Run) -> list[Key]:
        """Those of `shared_keys` that the M³-Bench authors' scorer takes: of a repeated id, the last."""
        return [key for key in self.shared_keys(run) if key not in run.superseded]

    def absent_tasks(self, run: Run) -> list[str]:
        """The chosen tasks of the gold that the run lacks."""
        tasks = self.gold.ids if self.gold else ()
        return [task for task in tasks if task not in run.ids and self.is_chosen(task)]

    def has_both(self, run: Run | None, key: Key) -> bool:
        return len(self._places(run, key)) == 2

    def sides(self, run: Run | None, key: Key) -> dict[Side, Trajectory]:
        """The trajectories that exist for a task."""
        return {side: self._trajectory(file, own) for side, (file, own) in self._places(run, key).items()}

    def _trajectory(self, file: Run, key: Key) -> Trajectory:
        """With what is needed to find its screenshots, and to place its calls on them."""
        trajectory, known = file.trajectory(key), {}
        if self.settings.coordinates and not trajectory.coordinates:
            known["coordinates"] = str(self.settings.coordinates)
        if file is not self.files[0] and any(turn.images for turn in trajectory.turns):
            known["folder"] = str(file.anchors[0].absolute().parent)
        return trajectory.replace(**known) if known else trajectory

    def records(self, run: Run | None, key: Key) -> dict[Side, dict[str, Any]]:
        return {side: file.record(own) for side, (file, own) in self._places(run, key).items()}

    def all_records(self) -> Iterator[dict[str, Any]]:
        return (file.record(key) for file in self.files for key in file.summaries)

    def content(self, run: Run | None, key: Key) -> bytes:
        """A hash of a task's gold record and model record."""
        own = self.gold and self.gold.key_for(key)
        gold = self.gold.digest(own) if self.gold and own else b""
        return gold + run.digest(key) if run and key in run.summaries else gold

    def align(
        self, run: Run, keys: Sequence[Key], tau_weak: float, progress: Progress = no_progress
    ) -> Iterator[tuple[Key, Alignment]]:
        """Each key's alignment. A gold task that the run lacks is aligned with an empty trajectory."""
        for start in range(0, len(keys), _TASKS_AT_ONCE):
            some = keys[start : start + _TASKS_AT_ONCE]
            jobs = [AlignmentJob(self.content(run, key), partial(self.both_sides, run, key)) for key in some]
            overall = partial(_overall, progress, start, len(some), len(keys))
            yield from zip(some, self.aligner.align(jobs, tau_weak, overall), strict=True)

    def diagnose(self, run: Run, key: Key) -> Diagnosis | None:
        """Against the gold, else against a passing trial, else alone. None if the run lacks it."""
        return next((attempt.diagnosis for attempt in self.diagnose_all(run, [key])), None)

    def diagnose_all(self, run: Run, keys: Iterable[Key] | None = None) -> list[DiagnosedAttempt]:
        """The run's attempts, or those of the keys, with their outcomes."""
        attempts = []
        for key in self.keys(run) if keys is None else keys:
            sides = self.sides(run, key)
            if (model := sides.get("model")) is None:
                continue
            if "gold" in sides:
                found = diagnose(sides["gold"], model, self.knowledge)
            elif reference := self._passing_trial(run, key.id):
                found = diagnose_against_trial(reference, model, self.knowledge)
            else:
                found = diagnose_alone(model, self.knowledge)
            if "gold" not in sides:
                found = flagged(found, model, self._task_trials(run, key.id), self.roots)
            if rules := self.rules_for(sides.get("gold")):
                from inspector.diagnosis.checks.rules import RuledAttempt, with_rules

                found = with_rules(
                    found, RuledAttempt(model, self.settings, self.tool_schemas), rules, self.answers
                )
            attempts.append(DiagnosedAttempt(key, found, model.outcome))
        return attempts

    def rules_for(self, gold: Trajectory | None) -> Rules:
        """Those of the settings, and those of a task's gold."""
        return self.settings.rules + (gold.demands.rules if gold else ())

    @cached_property
    def rules(self) -> Rules:
        """Those of the settings and of all chosen tasks."""
        gold = self.gold
        keys = (key for key in self.keys(gold) if gold.summaries[key].has_rules) if gold else ()
        return (
            *self.settings.rules,
            *(one for key in keys if gold for one in gold.trajectory(key).demands.rules),
        )

    @cached_property
    def rule_problems(self) -> list[str]:
        if not any(rule.tool for rule in self.rules):
            return []
        from inspector.workspace.rule_problems import rule_problems

        return rule_problems(self.rules, self.files, self.settings, self.tool_schemas)

    def trials_of(self, run: Run, task: str) -> list[Key]:
        return [*run.positions[task]]

    @cached_property
    def answer_log(self) -> AnswerLog:
        """Beside the gold. Those beside a run count only if the run brings its gold, or there is none."""
        has_own_gold = self.gold is not None and self.gold_origin != EMBEDDED
        return AnswerLog([file.path for file in self.files[: 1 if has_own_gold else None]])

    @property
    def answers(self) -> Answers:
        return self.answer_log.answers if self.given_answers is None else self.given_answers

    @property
    def knowledge(self) -> Knowledge:
        return Knowledge(self.settings, self.tool_schemas, self.answers, self.roots)

    def _passing_trial(self, run: Run, task: str) -> Trajectory | None:
        trials = (self._trajectory(run, key) for key in self.trials_of(run, task))
        return next((one for one in trials if one.outcome), None)

    def _task_trials(self, run: Run, task: str) -> ChangesOfTrials | None:
        if len(keys := self.trials_of(run, task)) > 1 and (run, task) not in self._compared_trials:
            effects = Effects(self.settings, self.tool_schemas, {})
            self._compared_trials[run, task] = ChangesOfTrials(keys, run.trajectory, effects)
        return self._compared_trials.get((run, task))

    @cached_property
    def _compared_trials(self) -> dict[tuple[Run, str], ChangesOfTrials]:
        return {}

    def _places(self, run: Run | None, key: Key) -> dict[Side, tuple[Run, Key]]:
        places: dict[Side, tuple[Run, Key]] = {}
        if self.gold and (gold_key := self.gold.key_for(key)):
            places["gold"] = self.gold, gold_key
        if run and key in run.summaries:
            places["model"] = run, key
        return places

    def both_sides(self, run: Run, key: Key) -> tuple[Trajectory, Trajectory]:
        sides = self.sides(run, key)
        return sides["gold"], sides.get("model") or Trajectory(id=key.id)


def _current(file: Run) -> Run:
    return file.reopened() if file.is_outdated() else file


def _overall(
    progress: Progress, start: int, count: int, tasks: int, stage: str, done: float, total: float
) -> None:
    """Turns progress within some tasks into progress through all of them."""
    if stage == EMBEDDING:
        done, total = start + count * done / max(total, 1), tasks
    progress(stage, done, total)
