"""A comparison as JUnit XML: a suite for each checked run, and a case for each task."""

import re
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

from inspector.compare.baseline_changes import UNMEASURED, TaskChange, absent_tasks
from inspector.compare.output.lists import NOISE
from inspector.compare.report import ComparisonReport
from inspector.compare.task_trials import first_mistake, trial_name, why_it_failed
from inspector.compare.trials import Trial, decided_by_judges, questions_of, right_range
from inspector.core.text.credentials import Masker
from inspector.core.text.safe_text import visible

START = b'<?xml version="1.0" encoding="utf-8"?>\n<testsuites name="m3inspect"'

_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
_NOT_IN_XML = re.compile("[\ufffe\uffff]")
_LONGEST_OUTPUT = 4_000


def junit(report: ComparisonReport, mask: Masker) -> str:
    """The baseline has no suite, unless it is the only run."""

    def clean(text: str) -> str:
        return _NOT_IN_XML.sub("\ufffd", visible(mask(text)))

    root = Element("testsuites", name="m3inspect")
    root.extend(_suite(report, run) for run in range(1, len(report.runs)) or [0])
    if report.gate and not report.gate.passed and not [*root.iter("failure"), *root.iter("error")]:
        # Otherwise a system that reads only the cases would show a failed gate as green.
        case = Element("testcase", classname="m3inspect", name="gate")
        SubElement(case, "failure", type="gate", message=report.gate.checks[0].message)
        root[0].insert(-1, case)
    for element in (root, *root):
        for attribute, tag in _COUNTS.items():
            element.set(attribute, str(sum(1 for _ in element.iter(tag))))
    for element in root.iter():
        element.text = element.text and clean(element.text)
        element.attrib = {name: clean(value) for name, value in element.attrib.items()}
    if mask.count:
        root.append(Comment(f" {mask.note} "))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'


def _suite(report: ComparisonReport, number: int) -> Element:
    run, changes = report.runs[number], report.changes[number - 1] if number else None
    absent = absent_tasks(run, run) | (changes.absent if changes else {})
    worse = {one.task: one for one in changes.worse} if changes else {}
    suite = Element("testsuite", name=run.name)
    if right := right_range(run.tasks.values()):
        properties, judged = SubElement(suite, "properties"), decided_by_judges(run.tasks.values())
        for name, value in {
            "right_low": right.low,
            "right_high": right.high,
            "decided_by_judges": judged,
        }.items():
            SubElement(properties, "property", name=name, value=f"{value:g}")
    if report.gate:
        absent |= dict.fromkeys(report.workspace.absent_tasks(report.files[number]), "not in the run")
    for task in dict.fromkeys([*report.runs[0].tasks, *run.tasks, *absent]):
        case = SubElement(suite, "testcase", classname=run.name, name=task)
        if task in absent and (report.gate or absent[task] != UNMEASURED):
            is_lost = task in run.tasks and not run.tasks[task].counted
            SubElement(case, "error" if is_lost else "failure", type="absent", message=absent[task])
        else:
            _add_result(case, report, number, task, worse.get(task))
    if report.gate:
        lines = (line for check in report.gate.checks for line in check.lines)
        SubElement(suite, "system-out").text = "\n".join(lines)
    return suite


def _add_result(
    case: Element, report: ComparisonReport, run: int, task: str, worse: TaskChange | None
) -> None:
    trials = report.runs[run].tasks[task]
    trial = worse.example if worse else trials.weakest
    if not trials.successes:
        SubElement(case, "skipped", message=UNMEASURED)
    elif worse or not all(trials.successes):
        is_doubt = not worse and trial.passed is None and trial.status == "unsure"
        result = SubElement(
            case, "skipped" if is_doubt else "failure", message=why_it_failed(report, run, trial)
        )
        lines = [
            _details(report, run, one) for one in trials.counted if one is trial or one.succeeded is False
        ]
        if worse:
            lines.insert(
                0, f"Worse than in {report.runs[0].name}: {worse.words} ({NOISE[worse.within_noise]})."
            )
        lines += [f"{question.id}: {question.text}" for question in questions_of([trials])]
        result.text = "\n".join(lines)
        if not is_doubt:
            result.set("type", "worse" if worse else "failed" if trials.outcomes else "wrong")


def _details(report: ComparisonReport, run: int, trial: Trial) -> str:
    mistake = first_mistake(report, run, trial)
    output = report.files[run].trajectory(trial.key).check_output.strip()[:_LONGEST_OUTPUT]
    words = mistake.message if mistake else "No mistake was found."
    return f"{trial_name(report, run, trial)}: {words}" + (f"\nIts check: {output}" if output else "")
