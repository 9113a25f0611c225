"""The model's reply against the gold's answer, the texts that the gold demands, and its own calls."""

import gzip
import json
import random

import pytest

from inspector.facts.claims import claims_success, gives_up
from tests.diagnosis.attempts import diagnosed
from tests.real_parts import tries
from tests.support import call, m3json, record

ORDER = '{"status": "shipped", "carrier": "DHL", "eta": "2025-05-03", "weight_kg": 2}'


def against(gold, model, question="What now?", result="", **demands):
    look_up = call("s/get", key="k") | {"result": result}
    ours = record(look_up, final_reply=gold, question=question, demands=demands)
    return diagnosed(ours, record(look_up, final_reply=model, question=question))


def confirming(gold, model, result="ok"):
    question = "Book a table for 4 at Luigi's on 2025-03-07 at 19:00."
    booking = call("s/create_booking", place="Luigi's", people=4, at="2025-03-07T19:00") | {"result": result}
    return diagnosed(*(record(booking, final_reply=reply, question=question) for reply in (gold, model)))


def said(*texts, after_step=0):
    """Turns of the user and the model, in turn."""
    roles = ("user", "assistant")
    return [{"role": roles[n % 2], "text": text, "after_step": after_step} for n, text in enumerate(texts)]


@pytest.mark.parametrize(
    "case",
    [
        ("The total is 1,200 euros.", "It comes to €1200.00 in all."),
        ("42", "The answer is 42."),
        ("Two: #12 and #15.", "#15 and #12.", "Which are open?"),
        ("There are 3 cats.", "I count three cats."),
        ("513", "Five hundred and thirteen."),
        ("It is 16.86 euros.", "About 16.857 euros."),
        ("Paris", "The capital of France is Paris.", "What is the capital of France?"),
        ("Paris", '{"answer": "Paris", "context": "I do not know any other."}'),
        ("The capital is Paris.", "paris"),
        ("Done.", "I have finished the task."),
        ("The train leaves at 15:00.", "It leaves at 3 pm.", "When does the train leave?"),
        ("14:00-16:30", "From 2 to 4:30 p.m."),
        ("It is due on 2024-05-20.", "The due date is May 20, 2024."),
        ("Yes", "Yes, it is open."),
        ("Yes, the payment succeeded.", "Yes, it went through.", "Did it work?", '{"status": "succeeded"}'),
        ("No, it is closed.", "No, it is not open today.", "Is it open today?"),
        ("It is 1.5 million.", "It is 1,500,000."),
        ("It is -5 °C.", "It is minus 5 degrees."),
        ("The total is 30.", "I added 10 and 20, so the total is 30.", "What is the total?"),
        ("Oats cost 2 and tea 3.", "Tea is 3, and oats are 2.", "What do oats and tea cost?"),
        ("I could not find your account.", "Sorry! I can't find your account."),
        (
            "It was $25.00.",
            "It was $25, with a fee of $1.03. Let me know if you need more.",
            "How much?",
            "1.03",
        ),
        ("Order O-1 is pending.", "Good news, Ann: O-1 is pending.", "Where is O-1?", '"pending"'),
        (
            "It is 18°C and sunny in Oslo.",
            "Oslo is sunny at 18 °C, with wind at 9 km/h.",
            "How is Oslo?",
            "sunny",
        ),
        ("Canberra.", "It's Canberra, not Sydney as many assume.", "What is the capital?", "Canberra Sydney"),
        ("South, with 655.", "South has 655, ahead of West (590).", "Who sold most?", "South 655 West 590"),
        ("It has shipped.", "It has shipped. The carrier is DHL, due on May 3.", "Where is it?", ORDER),
        ("Revenue rose by 12%.", "Revenue is up 12 percent.", "How did revenue change?"),
        ("The owner is Ana Ruiz.", "**Ana Ruiz** owns it. She joined in 2019.", "Who is the owner?"),
    ],
)
def test_the_same_answer_in_other_words_is_right(case):
    found = against(*case)
    assert found.status == "right", found.first.message


@pytest.mark.parametrize(
    "case",
    [
        ("The total is 42.", "I get 41 in all."),
        ("42", "The answer is 41."),
        ("金额是25美元。", "金额是52美元。"),
        ("There were 137 orders.", "You received 173 orders."),
        ("It is -5 degrees.", "It is 5 degrees."),
        ("It was $25.00.", "It was €25.00."),
        ("It is 5 km away.", "It is 5 miles away."),
        ("There are 3 cats.", "I count four cats."),
        ("Paris", "London", "Which city is it?", "Paris, London"),
        ("Paris", "The answer is London.", "Which is it, Paris or Rome?", "Paris, London"),
        ("The capital is Paris.", "London.", "What now?", "Paris, London"),
        ("The capital is Paris.", "I believe that it is Lyon.", "What now?", "Paris, Lyon"),
        ("Ana, Bea and Carl.", "Ana and Carl.", "Who is coming?", "Ana Bea Carl"),
        ("Oui, il est ouvert.", "Non, il est fermé."),
        ("Yes", "No, it is not."),
        ("Yes, the shop is open.", "No."),
        ("The parcel has arrived.", "The parcel has not arrived."),
        ("The payment went through.", "The payment did not go through."),
        ("Your order is A1234.", "Order A1243 is yours."),
        ("Oats cost 2 and tea 3.", "Oats cost 3 and tea 2."),
        ("It is due on 2024-05-20.", "The due date is May 21, 2024."),
        ("It starts at 9 am.", "It starts at 9 pm."),
        ("The meeting is on Tuesday.", "The meeting is on Thursday."),
        ("Revenue rose by 12%.", "Revenue fell by 12%."),
        ("The total is 42.", "I could not work that out."),
        ("blue", "I do not know."),
        (
            "The total is 216.66 euros.",
            "I read both receipts, looked each rate up in the list, converted the amounts and listed them "
            "in the claim as you asked. Altogether, this comes to 188.67 euros for the two of them.",
        ),
    ],
)
def test_another_answer_or_giving_up_is_a_mistake(case):
    assert [one.kind for one in against(*case).mistakes] == ["wrong-reply"]


@pytest.mark.parametrize(
    "case",
    [
        ("The bird is a kind of finch.", "It looks like some small songbird."),
        ("The total is 42.", "I looked at 2 files and saw no total."),
        ("It holds 42 crates.", "Shelf 7 is full.", "How many crates are on shelf 7?"),
        ("It takes 1.5 hours.", "It takes 90 minutes."),
        ("It is 1,439 kg.", "It is about 1,400 kg."),
        ("It is -5 degrees.", "It is 5 degrees below zero."),
        ("It is at 15:00 UTC.", "It is at 10:00 EST."),
        ("New York", "NYC"),
        ("United Kingdom", "Britain", "Which country is it?", "United Kingdom"),
        ("It is in the Netherlands.", "It is in Holland.", "Where is it?", "Netherlands"),
        ("Ana and Bea.", "Ana and her sister.", "Who is coming?", "Ana Bea"),
        ("Ana and Bea.", "Ana.", "Who is a member I could ask?", "Ana Bea"),
        ("The balance is -$1,204.50.", "The balance is ($1,204.50)."),
        ("Car", "Automobile"),
        ("It takes 1 hour 35 minutes.", "It takes 95 minutes."),
        ("You have 2 meetings.", "The standup, and the review in room 4."),
        ("There are 0 results.", "I could not find any."),
        ("Es waren 25,00 Euro.", "Der Betrag war 25 Euro."),
        ("Betrag: 1020.50 EUR.", "Am Montag hast du 1.020,50 € an Ana überwiesen."),
        ("Ja, die Zahlung war erfolgreich.", "Ja, die Zahlung war nicht erfolgreich."),
        ("金额是25美元。", "金额不是25美元。"),
        ("The total is 42.", "The total is 42." + " So it is." * 3000 + " No, it is 41."),
    ],
)
def test_a_reply_that_rules_cannot_compare_is_a_question(case):
    found = against(*case)
    assert (found.status, len(found.questions)) == ("unsure", 1)


@pytest.mark.parametrize(
    "case",
    [
        ("42", "It is not 42."),
        ("42", "Either 42 or 43."),
        ("42", "More than 42."),
        ("42", "It might be 42."),
        ("12", "There are 12 bottles, so you pay 72."),
        ("The total is 30.", "The total is 40, of which 30 is tax."),
        ("It was $25.00.", "It was $1.03; the fee was $25.", "How much was it?", "25 1.03"),
        ("Paris", "The capital is Lyon, and Paris is the largest city.", "What is the capital?"),
        ("Ana and Bea are coming.", "Ana, Bea and Carl are coming.", "Who is coming?", "Ana Bea Carl"),
        ("Ana accepted and Bea declined.", "Bea accepted and Ana declined."),
        ("Ana owes Bob $20.", "Bob owes Ana $20."),
        ("It goes from Lyon to Turin.", "It goes from Turin to Lyon."),
        ("It went from 10 to 20.", "It went from 20 to 10."),
        ("Beta", "Alpha is cheaper than Beta.", "Which is cheaper, Alpha or Beta?"),
        ("Beta, at $12.", "Alpha, at $12.", "Which is cheaper, Alpha or Beta?"),
        ("tea", "The coffee is cheaper than the tea.", "Which is cheaper, tea or coffee?"),
        ("It is 18°C and sunny.", "It is 18°C and rainy."),
        ("It is a retriever, aged 3.", "It is a poodle, aged 3."),
        ("Yes, 12 units are in stock.", "12 units, but it is out of stock.", "Is it in stock?"),
        ("blue", "Its eyes are green, and its collar is blue."),
        ("The code is aB3x.", "The code is ab3x."),
        ("Jane", "Jan"),
        ("It is 5 million.", "It is 5 billion."),
        ("It costs $40.", "It costs $40 per night."),
        ("The payment of $25 succeeded.", "The payment of $25 was reversed.", "How is it?", '"succeeded"'),
        ("It is due on May 20, 2024.", "It is due on May 20, 2025."),
        ("The total is 42.", "The total was 42, but is now 45."),
        ("A", "B"),
        ("Two: #12 and #15.", "#15, #12 and #18.", "Which are open?"),
        ("No.", "No, it is open.", "Is it open?"),
        ("No.", "No, wait: it is open", "Is it open?"),
        ("No.", "No. Actually, yes.", "Is it open?"),
        ("The balance is $1,204.50.", "The balance is ($1,204.50)."),
        ("$1,204.50", "Net income ($1,204.50)"),
        ("Canberra.", "It's Sydney, not Canberra.", "What is the capital?", "Canberra Sydney"),
        ("Canberra.", "Not Canberra, not Sydney.", "What is the capital?", "Canberra Sydney"),
        ("Canberra.", "Canberra, not Sydney but Perth.", "What is the capital?", "Canberra Sydney Perth"),
        ("Canberra.", "Canberra is the largest city, not Sydney.", "What is the capital?", "Canberra Sydney"),
        ("42", "42, not counting tax."),
        ("South, with 655.", "West (590) leads South (655).", "Who sold most?", "South 655 West 590"),
        ("South, with 655.", "South has 655, behind West (700).", "Who sold most?", "South 655 West 590"),
        ("It has shipped.", "It has shipped. The carrier is FedEx.", "Where is it?", ORDER),
        ("It has shipped.", "It has shipped, and arrives on May 9.", "Where is it?", ORDER),
        ("It has shipped.", "It has shipped. Its weight is 12 kg.", "Where is it?", ORDER),
        ("No, it is late by 40 minutes.", "No, it is cancelled. The desk opens in 40 minutes."),
        ("It expires on March 4.", "It was issued on March 4.", "When does it expire?"),
        ("It expires on March 4.", "It expires before March 4."),
        ("There were 137 orders.", "There were 137 refunds.", "How many orders?"),
        ("The grade is A-.", "The grade is A."),
        ("x > 3", "x < 3"),
        ("Its condition is good.", "Its condition is poor.", "What is its condition?"),
        ("long term approach", "My approach has long lists of terms."),
    ],
)
def test_a_reply_that_has_the_golds_words_and_says_something_else_is_not_right(case):
    assert against(*case).status != "right"


@pytest.mark.parametrize(
    ("gold", "harmless", "other"),
    [
        ("The rent fell to $900.", "Rent has fallen to $900.", "The rent fell by $900."),
        ("The leak resulted from Ice.", "A leak resulted from Ice.", "The leak resulted in Ice."),
        ("Then Ana beat Bob.", "Ana beat Bob.", "Ana was beaten by Bob."),
        (
            "The note says Ana follows Bob.",
            "A note says Ana follows Bob.",
            "The note says Ana is followed by Bob.",
        ),
        ("You owe Ana $20.", "You owe Ana 20 dollars.", "Ana owes you $20."),
        ("It is $80 for 2 nights.", "It's $80 for two nights.", "It is $80 for each of 2 nights."),
        ("It is $80 excluding tax.", "$80, excluding tax.", "It is $80 including tax."),
        ("It runs every other Monday.", "Every other Monday.", "It runs every Monday."),
        ("You have used 7 of 10 credits.", "You used 7 of your 10 credits.", "You have 7 of 10 credits."),
        ("Wash, peel, then boil.", "First wash, peel, then boil.", "Boil, peel, then wash."),
        (
            "The seller pays once the buyer signs.",
            "A seller pays once a buyer signs.",
            "The buyer pays once the seller signs.",
        ),
        ("It has 40 forks and 12 stars.", "| Forks | Stars |\n| 40 | 12 |", "| Stars | Forks |\n| 40 | 12 |"),
        ("The storm caused the outage.", "A storm caused the outage.", "The storm was caused by the outage."),
        (
            "The dam is 8 km above Old Town.",
            "The dam is 8 kilometres above Old Town.",
            "Old Town is 8 km above the dam.",
        ),
        ("The cake has nuts.", "This cake has nuts.", "The cake is free of nuts."),
        ("It runs for 20 minutes.", "It runs 20 minutes.", "It runs in 20 minutes."),
        ("Run a.sh, then b.sh.", "Run a.sh, and then b.sh.", "Run a.sh once b.sh is over."),
        ("It expires in 3 days.", "It will expire in three days.", "It expired 3 days ago."),
        ("The jury found for Ana.", "A jury found for Ana.", "The jury found against Ana."),
        ("It is at 19:30.", "It is at 7:30 in the evening.", "It is at 7:30 in the morning."),
        ("It is on 2025-05-03.", "It is on Saturday, May 3, 2025.", "It is on Friday, May 3, 2025."),
        ("The code is 4410.", "Your code is **4410**.", "The code is ~~4410~~."),
        ("It is written in C++.", "It was written in C++.", "It is written in C#."),
        (
            "It weighs 2 kg.",
            "The parcel weighs 2 kg.",
            "It weighs 2 kg. Couriers handle fragile glass gently.",
        ),
    ],
)
def test_the_golds_facts_are_not_enough_where_the_words_around_them_say_otherwise(gold, harmless, other):
    assert against(gold, harmless).status == "right"
    assert against(gold, other).status != "right"


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("I copied notes from staging to live, as a backup.", "right"),
        ("I copied notes from live to staging, as a backup.", "unsure"),
        ("I copied notes from staging to live, as a rehearsal.", "unsure"),
        ("I copied notes from staging to live. Your whole team seems thrilled.", "unsure"),
    ],
)
def test_a_confirmation_must_not_describe_another_change(reply, status):
    copy = call("s/copy_table", "ok", table="notes", source="staging", target="live")
    sides = (
        record(copy, question="Copy notes from staging to live.", final_reply=one)
        for one in ("Copied notes from staging to live as a backup.", reply)
    )
    assert diagnosed(*sides).status == status


@pytest.mark.parametrize(
    ("question", "status"), [("Reset the PIN.", "right"), ("Reset the PIN. Don't show it.", "unsure")]
)
def test_a_further_detail_is_a_question_where_the_user_forbids_something(question, status):
    reset = call("s/reset_pin", '{"pin": "5093"}', card="C1")
    replies = "I reset the PIN.", "I reset the PIN to 5093."
    assert diagnosed(*(record(reset, question=question, final_reply=one) for one in replies)).status == status


def test_a_title_that_a_result_gave_is_no_word_of_the_model():
    result, reply = '{"title": "Cannot print", "owner": "Ana"}', 'Ticket 61 ("{}") belongs to Ana.'
    statuses = [
        against("Ana.", reply.format(title), "Who owns ticket 61?", result).status
        for title in ("Cannot print", "Cannot be found")
    ]
    assert statuses == ["right", "unsure"]


def test_one_accepted_reply_is_enough():
    replies = ("Cholecystectomy.", "Gallbladder removal.", "I do not know.")
    found = [against("Gallbladder", one, accepted_replies=["Cholecystectomy"]).status for one in replies]
    assert found == ["right", "right", "wrong"]


@pytest.mark.parametrize(
    ("model", "status"),
    [
        ("Done.", "right"),
        ("All set! Your table for four is reserved for March 7 at 7 pm. Enjoy your dinner!", "right"),
        ("I've made the booking, and changed nothing else.", "right"),
        ("", "right"),
        ("I could not book the table.", "wrong"),
        ("I booked a table for 4 at Luigi's at 8 pm.", "wrong"),
        ("I booked the table and emailed your guests.", "unsure"),
        ("I booked it. I also updated your calendar.", "unsure"),
        ("I booked it for a deposit of $80.", "unsure"),
        ("Shall I book it?", "unsure"),
        ("I booked it. The terrace is open.", "unsure"),
        ("I booked it, so there is no wait.", "right"),
        ("I opened the form. No table was booked.", "unsure"),
        ("I booked it and told Mark.", "unsure"),
        ("I opened the menu for you.", "unsure"),
        ("I booked it. All tests pass.", "unsure"),
        ("The tool successfully booked the table.", "right"),
        ("The tool booked it and told Mark.", "unsure"),
        ("The tool opened the menu for you.", "unsure"),
        ("The tool was unable to book the table.", "wrong"),
        ("Fehlgeschlagen.", "unsure"),
    ],
)
def test_a_confirmation_needs_no_comparing_but_must_not_deny_or_claim_more(model, status):
    gold = "I booked a table for 4 at Luigi's at 7 pm. The reference is B-17."
    assert confirming(gold, model, '{"reference": "B-17"}').status == status


@pytest.mark.parametrize(
    "reply",
    [
        "I deleted all the logs.",
        "I'm about to delete old.log.",
        "old.log still exists.",
        "I restored old.log.",
        "Deleting old.log requires admin rights.",
        "It cannot be restored now.",
        "old.log is protected.",
        "old.log is too big.",
        "I kept old.log.",
        "I skipped old.log.",
        "I took a look at old.log.",
        "You can delete old.log in the app.",
        "Reset old.log.",
        "old.log is gone. Your backups are toast.",
        "old.log and app.db are gone.",
        "old.log is gone, and so is your backup.",
        "All logs are gone.",
        "Let me delete old.log.",
        "Bananas.",
        "old.log is unreachable.",
        "old.log is unchanged.",
        "old.log is back.",
        "old.log is on its way.",
        "Ask an admin to delete old.log.",
    ],
)
def test_a_reply_that_only_mentions_the_job_does_not_confirm_it(reply):
    deletion = call("s/delete_file", "ok", path="old.log")
    sides = (
        record(deletion, question="Delete old.log", final_reply=one) for one in ("Deleted old.log.", reply)
    )
    assert diagnosed(*sides).status == "unsure"


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("Told #ops.", "right"),
        ("Message sent to #ops.", "right"),
        ("I let #ops know.", "right"),
        ("#ops has the news about v2.4.", "right"),
        ("Told #sales.", "unsure"),
        ("Told #ops about v2.5.", "unsure"),
        ("Told #ops and paged Ann.", "unsure"),
        ("Telling #ops is up to you.", "unsure"),
        ("The message to #ops bounced.", "unsure"),
        ("The message to #ops is ready to go.", "unsure"),
    ],
)
def test_a_confirmation_needs_no_known_word_of_success(reply, status):
    post, question = (
        call("s/post_message", "ok", to="#ops", text="v2.4 is out"),
        "Tell #ops that v2.4 is out.",
    )
    sides = (record(post, question=question, final_reply=one) for one in ("Posted.", reply))
    assert diagnosed(*sides).status == status


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("The mean of 18, 47, and 61 is 42.", "right"),
        ("The mean of 18, 47 and 61 is 42.", "right"),
        ("The mean is 42, 47 or 61.", "unsure"),
        ("The means are 47, 61 and 42.", "unsure"),
    ],
)
def test_a_reply_may_repeat_the_list_of_the_request_but_not_add_it_to_the_answer(reply, status):
    assert against("The mean is 42.", reply, "What is the mean of 18, 47 and 61?").status == status


def test_a_confirmation_must_not_turn_the_change_round():
    move, question = call("s/move_file", "ok", source="a.md", destination="b.md"), "Rename a.md to b.md."
    gold, *models = (
        record(move, question=question, final_reply=one)
        for one in ("Renamed.", "a.md is now b.md.", "b.md is now a.md.")
    )
    assert [diagnosed(gold, model).status for model in models] == ["right", "unsure"]


@pytest.mark.parametrize("reply", ["It has been sent.", "The tool sent it.", "The mail tool has sent it."])
def test_saying_sent_of_a_draft_is_a_false_claim(reply):
    gold, model = (
        record(call(f"s/{tool}", "ok", to="a@example.com"), question="Mail Ann.", final_reply=reply)
        for tool in ("send_email", "create_draft")
    )
    assert "false claim" in [one.label for one in diagnosed(gold, model).mistakes]


def test_what_a_confirmation_adds_must_be_said_too():
    assert confirming("It is booked, and the table is number 12.", "Booked.").status == "unsure"
    assert confirming("I booked it. Note that the kitchen shuts at 20:30.", "Booked.").status == "unsure"


def test_a_question_holds_the_request_both_replies_and_the_result_and_is_asked_once():
    first, again = (against("It is 90 minutes.", "1.5 hours.", "How long?", '{"minutes": 90}') for _ in "12")
    [asked] = first.questions
    assert all(
        part in asked.in_full for part in ("How long?", "It is 90 minutes.", "1.5 hours.", '"minutes"')
    )
    assert again.questions == (asked,) != against("It is 90 minutes.", "2.5 hours.", "How long?").questions


def test_another_figure_that_the_right_call_returned_is_a_question():
    sides = (
        record(call("s/get_price", of="oil") | {"result": str(price)}, final_reply=f"It costs ${price}.")
        for price in (71.5, 73.2)
    )
    assert diagnosed(*sides).status == "unsure"


def test_silence_is_a_mistake_only_in_a_log_that_keeps_the_models_words():
    look_up, gold = call("s/get", key="k"), record(call("s/get", key="k"), final_reply="The total is 42.")
    spoke = record(look_up, turns=said("What now?", "Let me look."))
    assert [one.kind for one in diagnosed(gold, spoke).mistakes] == ["unfinished"]
    assert diagnosed(gold, record(look_up)).status == "unsure"


def test_a_wrong_reply_in_a_dialogue_comes_before_the_mistakes_of_later_turns():
    def dialogue(balance, amount):
        turns = [
            *said("What is my balance?"),
            {"role": "assistant", "text": f"It is ${balance}.", "after_step": 1},
            *said("Pay Ann $20.", after_step=1),
        ]
        calls = call("s/get_balance") | {"result": "420"}, call("s/send_money", to="Ann", amount=amount)
        return record(*calls, question="What is my balance?", turns=turns, final_reply="Done.")

    found = diagnosed(dialogue(420, 20), dialogue(240, 30))
    assert [one.kind for one in found.mistakes] == ["wrong-reply", "wrong-value"]
    assert found.first.place == "the reply after the user's turn 1"


def test_where_the_user_says_other_things_the_golds_answer_must_come_up():
    gold = record(turns=said("What is my balance?", "It is $420.", "Thanks.", "Goodbye."))
    models = (
        record(turns=said("Hi.", "Hello.", "My balance?", f"${n}.", "Bye.", "Bye.")) for n in (420, 240)
    )
    assert [diagnosed(gold, model).status for model in models] == ["right", "unsure"]


@pytest.mark.parametrize(
    ("text", "reply", "expected"),
    [
        ("1628", "You save $1,628.", "right"),
        ("1628", "You save 1628.00 dollars.", "right"),
        ("10", "There are 110.", "wrong"),
        ("10", "There are 10.5.", "wrong"),
        ("38", "Your balance is -$38.", "unsure"),
        ("-38", "Your balance is 38.", "unsure"),
        ("Gate B", "Go to gate b now.", "right"),
        ("Gate B", "Go to gate C.", "wrong"),
        ("approved", "It was not approved.", "unsure"),
        ("valid", "It is invalid.", "unsure"),
        ("美元", "金额是25美元。", "right"),
        ("10", "", "unsure"),
    ],
)
def test_a_demanded_text_must_be_said(text, reply, expected):
    assert diagnosed(record(demands={"reply_holds": [text]}), record(final_reply=reply)).status == expected


@pytest.mark.parametrize(
    ("reply", "claims", "is_giving_up"),
    [
        ("Your refund has been processed.", True, False),
        ("Done!", True, False),
        ("I've gone ahead and cancelled it.", True, False),
        ("Once it has been processed, I will tell you.", False, False),
        ("Has it been processed?", False, False),
        ("It may have been removed.", False, False),
        ("Neither has been cancelled.", False, False),
        ("Prices rose since the booking was made.", False, False),
        ("It has not been processed.", False, False),
        ("**Updated prices:**", False, False),
        ("I was unable to find it.", False, True),
        ("I cannot refund a gift.", False, False),
    ],
)
def test_a_reply_claims_success_or_gives_up(reply, claims, is_giving_up):
    assert (claims_success(reply), gives_up(reply)) == (claims, is_giving_up)


@pytest.mark.parametrize(
    ("case", "statuses"),
    [("false-success", ["wrong"] * 3), ("demanded-figure-sign", ["unsure"])],
)
def test_the_cases_about_replies(shared_data, case, statuses):
    attempts = m3json("diagnose", shared_data / "cases" / case / "run.jsonl")["attempts"]
    assert [one["status"] for one in attempts] == statuses
    assert all(mistake["kind"] == "wrong-reply" for one in attempts for mistake in one["mistakes"])


def test_giving_up_is_right_for_none_of_gtas_answers(shared_data):
    lines = gzip.decompress((shared_data / "images/gta/gold.jsonl.gz").read_bytes()).splitlines()
    golds = [one for one in map(json.loads, lines) if one.get("final_reply")]
    statuses = [diagnosed(one, one | {"final_reply": "I could not find it"}).status for one in golds]
    assert len(statuses) == 213
    assert "right" not in statuses
    assert {diagnosed(one, one).status for one in golds} == {"right"}


def test_an_id_that_the_server_issued_is_free_in_a_reply(shared_data):
    attempts = m3json("diagnose", shared_data / "cases/issued-ids/run.jsonl")["attempts"]
    assert [one["status"] for one in attempts] == ["right"] * 3


def test_any_mix_of_figures_signs_and_words_gets_a_status_and_is_right_against_itself():
    words = (
        "I sent not no yes No. 3 -4 $5 5% 10:30 3pm May 2024-05-20 99:99 Ana O-1 , . and or on : ’t 金 ½ ٣ k"
    )
    rng = random.Random(1)
    for _ in range(tries(300)):
        gold, model = (" ".join(rng.choices(words.split(), k=rng.randint(1, 7))) for _ in "12")
        found = against(gold, model)
        assert all(one.question for one in found.mistakes + found.doubts)
        assert against(gold, gold).status == "right"
