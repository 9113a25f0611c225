import pytest

from inspector.diagnosis.engine import diagnose
from inspector.formats.native.m3bench import to_trajectory
from inspector.formats.readers.cases.question_sets import gold_of, lettered

COLOURS = ["red", "dark red", "blue", "A cat"]
ANGLES = ["30°", "45°", "\\frac{1}{2}", "145°"]
STEPS = "Step 1: A square has 8 or 9 dots, so (A) is out.\nStep 2: "


def diagnosed(answer, reply, options=()):
    task = {"id": "1", "question": "What does the figure show?"}
    gold = to_trajectory(task | gold_of(answer, lettered(options)))
    return diagnose(gold, to_trajectory(task | {"final_reply": reply}))


@pytest.mark.parametrize(
    ("options", "answer", "right", "wrong", "unsure"),
    [
        (
            COLOURS,
            "C",
            [
                *("C", "(C)", "c", "C.", "**C**", "C. blue", "Blue.", "The answer is C.", "It is blue."),
                *("I pick option C", "Answer: (C) blue", "C is correct", "答案是C", "The answer is:\nC"),
                *(
                    STEPS + r"Final Answer: $\boxed{\text{C}}$",
                    STEPS + "**Answer:** C",
                    r"\boxed{\textbf{(C) }blue}",
                ),
                "\\boxed{A}\nNo, wait.\n\\boxed{C}",
                *(
                    "The answer is **C**. It looks so.",
                    STEPS + "So the right option is C.",
                    "C\n\nIt looks so.",
                ),
            ],
            ["A", "dark red", "A cat", "D. A cat", r"C? No. \boxed{B}", r"\boxed{E}", ""],
            [
                *(
                    "not C",
                    "It isn't blue",
                    "B or C",
                    "A, C",
                    "C. red",
                    r"\boxed{B} or \boxed{C}",
                    r"\boxed{C",
                ),
                *(
                    "A dog",
                    "I cannot tell.",
                    STEPS + "Option C has",
                    r"\boxed{}",
                    "light blue",
                    "Maybe C, but",
                    "C\nOn second thoughts:\nB",
                    "Options:\nB. dark red\nC. blue",
                ),
            ],
        ),
        (COLOURS, "red", ["A", r"\boxed{red}"], ["B", "dark red"], ["A dog", "bored", "A triangle is shown"]),
        (
            ANGLES,
            "B",
            [r"\boxed{45^\circ}", "45", "It is 45°."],
            ["145°", r"\boxed{0.5}", r"\boxed{50}"],
            ["It is 2.45°."],
        ),
        (["c", "a", "b"], "A", ["A", "c"], ["a", "C"], []),
        ([], "B", [r"\boxed{B}", "B. blue"], [r"\boxed{C}"], [r"\boxed{blue}"]),
        (
            [],
            "8",
            [
                *(r"\boxed{8}", r"\boxed{8.0}", r"\boxed{\frac{16}{2}}", r"\boxed{2^{3}}", r"\boxed{x = 8}"),
                *(
                    r"\boxed{8 \text{ cm}^2}",
                    r"\boxed{\$8}",
                    "eight",
                    "There are 8 dots.",
                    STEPS + "The answer is 8.",
                ),
            ],
            [
                STEPS + r"\boxed{7}",
                r"\boxed{-8}",
                r"\boxed{8.2}",
                r"\boxed{18}",
                r"\boxed{8\pi}",
                "The answer is 7 dots.",
            ],
            [
                STEPS + "So 8 remain, and",
                r"\boxed{8x}",
                r"\boxed{8 or 9}",
                r"\boxed{C}",
                r"\boxed{x > 8}",
                r"\boxed{1/0}",
            ],
        ),
        (
            [],
            "0.33",
            [r"\boxed{.33}", r"\boxed{0.3300001}"],
            [r"\boxed{0.34}"],
            [r"\boxed{\dfrac13}", r"\boxed{33\%}"],
        ),
        ([], r"$2\sqrt{3}$", [r"\boxed{\sqrt{12}}", "2√3"], [r"\boxed{3\sqrt2}", "3"], [r"\boxed{3.46}"]),
        ([], "2.5", [r"\boxed{2\frac{1}{2}}", "2 1/2", "2½"], ["1"], [r"\boxed{250 cm}"]),
        ([], "1200", [r"\boxed{1,200}", r"\boxed{1{,}200}", "1.2e3"], ["1.2", r"\boxed{1200 million}"], []),
        ([], "12,5", ["12,5"], [], ["12.5"]),
        ([], "1e-9", ["0.000000001"], ["2e-9", "0"], []),
        ([], "123456789012345678", ["123456789012345678"], ["123456789012345679"], []),
        ([], "5 cm", ["5", "5cm"], ["6 cm"], ["5 m", "50 mm"]),
        ([], "x^2+1", [r"\boxed{1 + x^{2}}"], [r"\boxed{x^2-1}"], [r"\boxed{y^2+1}"]),
        ([], "[2014, 2016]", [r"\boxed{[2014,2016]}"], [], [r"\boxed{[2016, 2014]}"]),
        (
            [],
            "Yes",
            [r"\boxed{\text{yes}}", "Yes, it does."],
            [r"Yes? \boxed{No}", "No, it does not."],
            ["Perhaps."],
        ),
        ([], "['Oslo', 'Christiania']", [r"\boxed{oslo}", "Christiania"], [], []),
        ([], "", [], [], [r"\boxed{8}"]),
    ],
)
def test_a_final_answer_is_right_wrong_or_left_open(options, answer, right, wrong, unsure):
    expected = dict.fromkeys(right, "right") | dict.fromkeys(wrong, "wrong") | dict.fromkeys(unsure, "unsure")
    if "" in expected:
        expected[""] = "unsure"
    found = {reply: diagnosed(answer, reply, options).status for reply in expected}
    assert {reply: status for reply, status in found.items() if status != expected[reply]} == {}


def test_the_mistake_names_both_options_and_an_unread_reply_asks_a_question():
    assert diagnosed("C", r"\boxed{A}", COLOURS).first.message == "Chose A (red), not C (blue)."
    unread = diagnosed("C", STEPS, COLOURS)
    assert not unread.mistakes and "no final answer that can be read" in unread.first.message
    assert [one.text for one in unread.questions] == ["Is the model's final answer the gold's?"]
