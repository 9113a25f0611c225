"""What judges are told. Changing a text here makes the scores that were given under it stale."""

from typing import Literal, NamedTuple

Matter = Literal["completion", "grounding", "curation", "question", "sentence", "correctness"]
"""What a judge is asked. A `question` is one of the diagnosis's, and a `sentence` that of a rule.
`correctness`, whether a whole attempt was right, is found only in stored answers."""
Metric = Literal["completion", "grounding"]
METRIC_NAMES: dict[Metric, str] = {"completion": "Task completion", "grounding": "Information grounding"}
SCALES: dict[Matter, int] = {"completion": 10, "grounding": 1, "question": 1}


class Rubric(NamedTuple):
    """A judge's instructions. `examples` pair a record with a good answer, for small models to copy."""

    text: str
    closing: str
    examples: tuple[tuple[str, str], ...] = ()


_ASKED = "Question: What is 6 times 7?\n"
_CALLED = 'Step 1\n1 math/calculate {"expression":"6*7"}\nResult: 42\n'
_FAILED = 'Step 1\n1 math/calculate {"expression":"6*"}\nResult: [Tool error] invalid syntax\n'
_GREETS = "Sentence: The agent greets the user.\nTurn 1, user: What is 6 times 7?\n"
_SAME_ANSWER = (
    "Question: Does the reply give the gold's answer?\nRequest: What is 6 times 7?\nGold's reply: 42\n"
)

RUBRICS: dict[Matter, Rubric] = {
    "completion": Rubric(
        "You assess how well an agent with tools completed a task. Give points for three things.\n"
        "Planning, 0 to 3: the steps fit the question, in a sensible order, with none missing or needless.\n"
        "Process, 0 to 3: the right tools got the right arguments, and errors were noticed and overcome.\n"
        "Result, 0 to 4: the reply answers all of the question, and the tools' results and the image bear it "
        "out. A claim that nothing supports earns nothing.",
        "Give brief reasons, then one total from 0 to 10 in \\boxed{}.",
        (
            (
                f"{_ASKED}{_CALLED}Reply: It is 42.",
                "One fitting call, and the reply states its result. \\boxed{9}",
            ),
            (f"{_ASKED}{_FAILED}Reply: It is 50.", "The call failed, and the reply is made up. \\boxed{2}"),
        ),
    ),
    "grounding": Rubric(
        "You assess information grounding. The reference steps show which information the task needs. "
        "Estimate the share of that information which the agent's calls, results and reply cover, by any "
        "tool and in any order. Count what means the same; do not count what is wrong or only claimed.",
        "Give brief reasons, then one share from 0 to 1 in \\boxed{}.",
        (
            (
                f"{_ASKED}Reference:\n{_CALLED}Agent:\n{_CALLED}Reply: It is 42.",
                "The agent obtained the product that the reference needs. \\boxed{1}",
            ),
            (
                f"{_ASKED}Reference:\n{_CALLED}Agent:\n{_FAILED}Reply: It is 50.",
                "The agent never obtained the product. \\boxed{0}",
            ),
        ),
    ),
    "question": Rubric(
        "An agent with tools did a task, and rules compared it with a reference solution. They left one "
        "question to you, with the evidence for it. Yes always means that what the agent did is acceptable. "
        "Other words or another way to the same result are acceptable. A changed fact, a missing part or an "
        "unwanted change is not.",
        "Give brief reasons, then \\boxed{1} for yes, \\boxed{0} for no, or \\boxed{0.5} if the evidence "
        "cannot tell.",
        (
            (f"{_SAME_ANSWER}Model's reply: Forty-two.", "It gives the same number in words. \\boxed{1}"),
            (f"{_SAME_ANSWER}Model's reply: It is large.", "It does not give the product. \\boxed{0}"),
        ),
    ),
    "sentence": Rubric(
        "You get a sentence about how an agent should behave, and the numbered turns of one conversation. "
        "Say whether the sentence is true of this conversation. It is also true if the situation that it "
        "speaks of never comes up. Cite the one turn that shows your answer best, and copy a short passage "
        "from that turn exactly.",
        'Answer with one JSON object: {"reason": "…", "turn": 3, "quote": "…", "holds": true or false}',
        (
            (
                f"{_GREETS}Turn 2, agent: Hello! It is 42.",
                '{"reason": "It says hello.", "turn": 2, "quote": "Hello! It is 42.", "holds": true}',
            ),
            (
                f"{_GREETS}Turn 2, agent: The product is 42.",
                '{"reason": "It only answers.", "turn": 2, "quote": "The product is 42.", "holds": false}',
            ),
        ),
    ),
    "curation": Rubric(
        "You turn an agent's trajectory into a reference solution. Say whether it solved the task. Name the "
        "calls to drop, because they failed, repeat another, or add nothing to the reply. Name neighbouring "
        "steps to merge, because none of their calls needs another's result. You cannot add or change calls.",
        'Answer with one JSON object: {"solved": true or false, "reason": "…", "drop": [{"call": "2b", '
        '"reason": "…"}], "merge": [{"steps": [3, 4], "reason": "…"}]}',
        (
            (
                f"{_ASKED}{_CALLED}Reply: It is 42.",
                '{"solved": true, "reason": "The reply states the result.", "drop": [], "merge": []}',
            ),
            (
                f"{_ASKED}{_FAILED}Reply: It is 50.",
                '{"solved": false, "reason": "The reply is made up.", "drop": [{"call": "1", "reason": '
                '"It failed."}], "merge": []}',
            ),
        ),
    ),
}
