"""A fix carries to other wordings of its need, and not to its neighbours."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedback.memory.similarity import wording_key
from search.text import contrast
from tests.feedback.driving import edited, item, run_of, undone
from tests.feedback.fixes.driving import REWORDED, WIFI, answer, answered_from, corrected, written


def test_a_pin_lifts_its_passage_for_a_loose_rewording(api, person):
    rita, question = person("rita"), "what do guests type to get on the wifi?"
    assert answered_from(run_of(rita, question)) == "rotation"
    corrected(api)
    run = run_of(rita, question)
    assert answered_from(run) == "visitors" and not run["fixes"][0]["holds"]


@pytest.mark.parametrize("question", [REWORDED, "guest wifi password", "hi, what's the guest wifi password please"])
def test_a_fix_carries_to_other_wordings(api, person, question):
    rita = person("rita")
    assert answered_from(run_of(rita, question)) == "rotation"
    corrected(api)
    run = run_of(rita, question)
    assert answered_from(run) == "visitors" and run["fixes"][0]["author"] == "olive"
    written(api, "It is bluebird42.", "visitors")
    assert [answer(rita, question)[key] for key in ("text", "confidence")] == ["It is bluebird42.", "high"]


@pytest.mark.parametrize(
    ("question", "source", "neighbour"),
    [
        ("Where do I park in Oslo?", "oslo", "Where do I park in Bergen?"),
        ("where do i park in oslo", "oslo", "where do i park in bergen"),
        ("where do i park in oslo", "oslo", "where do i park in tromso"),
        ("How do I enable two-factor sign-in?", "on", "How do I disable two-factor sign-in?"),
        (WIFI, "visitors", "When is the guest wifi password changed?"),
        (WIFI, "visitors", "Who changes the guest wifi password?"),
        ("how much is mileage", "mileage", "when is mileage paid"),
    ],
)
def test_a_verified_answer_is_not_served_for_a_neighbour(handbook, api, question, source, neighbour):
    before = run_of(api, neighbour)
    written(api, "As the handbook says.", source, question=question)
    assert answer(api, neighbour)["verified"] is None
    corrected(api, "verify", source, question)
    after = run_of(api, neighbour)
    assert after["answer"]["verified"] is None and answered_from(after) == answered_from(before)


@pytest.mark.parametrize(
    ("question", "neighbour"),
    [
        ("How do I pause my gym membership?", "How do I resume my gym membership?"),
        ("How do I mute the alerts channel?", "How do I rename the alerts channel?"),
        ("How do I roll out a release?", "How do I roll back a release?"),
    ],
)
def test_opposites_that_no_list_has_are_told_apart(handbook, api, question, neighbour):
    written(api, "Ask at the front desk.", question=question)
    assert answer(api, question.replace("do I", "can I").lower())["confidence"] == "high"
    assert answer(api, neighbour)["confidence"] != "high"


def test_a_question_in_the_answers_words_gets_no_fix_if_it_names_another_section(make_collection, api):
    sections = {
        "Vacation": "You earn four hours in each pay period.",
        "Sick hours": "They lapse on your last day, and have no cash value.",
        "Resigning": "Hand in your laptop. Payroll settles your balance.",
    }
    text = "\n\n".join(f"## {heading}\n\n{body}" for heading, body in sections.items())
    make_collection([{"source": "leave.md", "title": "Handbook", "text": text}])
    question = "do I get cashed out for my vacation days when I quit?"
    written(api, "Yes. Your unused hours are paid out when you leave.", question=question)
    assert answer(api, "are my unused vacation hours paid out when I leave?")["verified"]
    assert not run_of(api, "are my unused sick hours paid out when I leave?")["fixes"]


def test_a_fix_does_not_even_lift_its_passage_for_the_opposite_wish_or_another_subject(handbook, api):
    corrected(api, "pin", "mileage", "how do i stop my metro subsidy")
    assert run_of(api, "how can i end my metro subsidy")["fixes"]
    assert not run_of(api, "how do i get a metro subsidy")["fixes"]
    corrected(api, "pin", "mileage", "deadline for filing expenses")
    assert not run_of(api, "deadline for filing timesheets")["fixes"]


@pytest.mark.parametrize(
    ("question", "neighbour"),
    [
        ("can i roll over unused vacation", "can i cash out unused vacation"),
        ("when do i get my money back after a trip", "when do i have to file my voucher after a trip"),
        ("how much vacation do i get", "how much vacation can i carry over"),
    ],
)
def test_a_neighbour_that_the_documents_answer_keeps_their_answer(make_collection, api, question, neighbour):
    texts = {
        "carry": "You can carry over up to 10 days of unused vacation into the next year.",
        "cash": "Unused vacation is cashed out only when you leave the firm.",
        "voucher": "File your travel voucher within 5 days after the trip ends.",
    }
    make_collection([{"source": source, "text": text} for source, text in texts.items()])
    before = answered_from(run_of(api, neighbour))
    written(api, "Ask Kim at reception.", question=question)
    after = run_of(api, neighbour)
    assert after["answer"]["verified"] is None and answered_from(after) == before


LEAVE = "- Annual leave is 25 days a year.\n- Up to 5 days of annual leave carry over.\n- Ask two weeks ahead."
REFUNDS = "报销单须在30天内提交。报销款在每月15日发放。发票需要抬头。"
UNPUNCTUATED = REFUNDS.replace("。", "\n\n")
CHINESE_LEAVE = "员工每年有15天年假。未休的年假最多可结转5天。"


@pytest.mark.parametrize("is_written", [False, True])
@pytest.mark.parametrize(
    ("text", "question", "line", "reworded", "neighbour", "its_answer"),
    [
        (
            LEAVE,
            "how many days of annual leave",
            "Annual leave is 25 days a year.",
            "vacation days per year",
            "how many days of annual leave carry over",
            "Up to 5 days",
        ),
        (REFUNDS, "报销多久能到账", "报销款在每月15日发放。", "报销要多久才能到账", "报销多久内要提交", "30天内"),
        (UNPUNCTUATED, "报销多久能到账", "报销款在每月15日发放", "报销要多久才能到账", "报销多久内要提交", "30天内"),
        (CHINESE_LEAVE, "年假有几天", "员工每年有15天年假。", "一年能休多少天年假", "年假能结转几天", "结转5天"),
    ],
    ids=["leave", "refunds in Chinese", "no full stops", "leave in Chinese"],
)
def test_a_fix_for_one_line_leaves_the_next_line_its_question(
    make_collection, api, is_written, text, question, line, reworded, neighbour, its_answer
):
    make_collection([{"source": "rules.md", "text": text}])
    if is_written:
        written(api, line.rstrip(".。"), "rules.md", question=question)
    else:
        corrected(api, "verify", "rules.md", question, quote=line)
    assert answer(api, reworded)["verified"]
    beside = answer(api, neighbour)
    assert beside["verified"] is None and its_answer in beside["sentences"][0]["text"]


@pytest.mark.parametrize("written_answer", ["Everyone gets 25 days off.", "Annual leave is 30 days a year."])
def test_a_written_answer_gives_way_to_the_next_line_too(make_collection, api, written_answer):
    make_collection([{"source": "rules.md", "text": LEAVE}])
    written(api, written_answer, "rules.md", question="how many days of annual leave")
    assert answer(api, "how many days of annual leave carry over")["verified"] is None


@pytest.mark.parametrize(
    ("text", "question", "correction", "reworded"),
    [
        (
            "- Ask your manager two weeks before you take vacation.\n- Annual leave is 25 days a year.",
            "how much vacation do I get",
            "It went up to 30 in May.",
            "how much vacation leave do I get",
        ),
        ("年假须提前两周申请。员工每年可带薪休假15天。", "年假有几天", "五月起年假改为20日。", "每年年假有几天"),
        (
            "员工每年有15天年假。正式员工一年可以休15天带薪假。",
            "年假有几天",
            "员工每年有20天年假。",
            "一年能休多少天年假",
        ),
    ],
    ids=["in its own words", "in Chinese", "stated twice"],
)
def test_a_written_answer_is_not_outdone_by_a_line_that_it_corrects(
    make_collection, api, text, question, correction, reworded
):
    make_collection([{"source": "rules.md", "text": text}])
    written(api, correction, "rules.md", question=question)
    assert answer(api, reworded)["text"] == correction


def test_without_the_entailment_model_a_rewording_gets_only_a_closest_match(handbook, api, settings, tmp_path):
    written(api, "Kim feeds it at nine.", question="Who feeds the tortoise?")
    assert answer(api, "who feeds our tortoise")["confidence"] == "high"
    settings.WHETSTONE_ENTAILMENT = str(tmp_path)
    assert answer(api, "who feeds the tortoise")["confidence"] == "high"
    reworded = answer(api, "who feeds our tortoise")
    assert (reworded["text"], reworded["confidence"]) == ("Kim feeds it at nine.", "low")


@pytest.mark.parametrize("country", ["canada", "Canada"])
def test_a_fix_for_one_country_leaves_anothers_answer_alone(handbook, add, api, country):
    us = {"source": "us", "text": "US staff get a tech stipend of $749 a year."}
    add(handbook, [us, {"source": "ca", "text": "Canada: the tech stipend is $782 a year."}])
    corrected(api, "verify", "us", "how much is the tech stipend in the US")
    assert "$782" in answer(api, f"how much is the tech stipend in {country}")["sentences"][0]["text"]
    assert answer(api, "how much is the tech stipend")["verified"] is None


def test_not_what_i_asked_teaches_the_boundary_as_far_as_its_author_reaches(api, person):
    rita, sam = person("rita"), person("sam")
    written(api, "It is bluebird42.", "visitors")
    child = edited(rita, run_of(rita, REWORDED), {"op": "reject_fix"})
    assert child["fixes"] == [] and "fix" not in item(child, "visitors")["shares"]
    assert answered_from(run_of(rita, REWORDED)) == "rotation" and answer(rita)["verified"]
    assert answer(sam, REWORDED)["verified"]
    owners = edited(api, run_of(api, REWORDED), {"op": "reject_fix"})
    assert answer(sam, REWORDED)["verified"] is None
    assert undone(api, owners)["answer"]["verified"] and answer(sam, REWORDED)["verified"]


def test_a_thumbs_up_keeps_a_fix_from_the_questions_around_it(api, person):
    rita, often = person("rita"), "How often does the guest wifi password change?"
    edited(rita, run_of(rita, often), {"op": "rate", "value": 1})
    corrected(api)
    assert answered_from(run_of(person("sam"), "how often is the guest wifi password changed")) == "rotation"


def test_a_thumbs_up_makes_a_closest_match_sure(api, person):
    rita, question = person("rita"), "who looks after the office tortoise's food"
    written(api, "Kim feeds it at nine.", question="Who feeds the tortoise?")
    run = run_of(api, question)
    assert run["answer"]["text"] == "Kim feeds it at nine."
    assert run["answer"]["confidence"] == "low" and run["answer"]["hedge"]
    edited(api, run, {"op": "rate", "value": 1})
    assert answer(rita, question)["confidence"] == "high"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("北京办公室几点开门？", "上海办公室几点开门？", True),
        ("如何开启双重认证", "如何关闭双重认证", True),
        ("年假有几天", "一年能休多少天年假", False),
        ("Leave in 2025", "Leave in 2026", True),
        ("How do I lock my card?", "How do I unlock my card?", True),
        ("Can I expense lunch?", "Can I not expense lunch?", True),
        ("When is the party?", "Where is the party?", True),
        ("when do i get paid", "how do i get paid", True),
        ("how much is the stipend", "when is the stipend paid", True),
        ("how do i get a laptop", "where do i get a laptop", False),
        ("when is payday", "what day does my salary arrive", False),
        ("train from oslo to bergen", "train from bergen to oslo", True),
        ("May I send a parcel to a client?", "May I accept a parcel from a client?", True),
        ("convert euros to dollars", "convert dollars to euros", True),
        ("怎么把表格转成文档", "怎么把文档转成表格", True),
        ("how to convert euros to dollars", "convert euros into dollars", False),
        ("Do I have to work on Friday?", "Do we get Friday away from work?", False),
        ("how do i sign the form", "why do i sign the form", True),
        ("how do i print", "why can't i get the office printer to print", False),
        ("Is 24 December a day off?", "are we off on the 24th of december", False),
        ("How Do I Submit Expenses", "How Can I File Expenses", False),
    ],
)
def test_contrast(one, other, expected):
    assert contrast.opposed(one, other, str.isupper) == contrast.opposed(other, one, str.isupper) == expected


@given(st.text(max_size=40))
def test_no_question_contrasts_with_itself(question):
    assert not contrast.opposed(question, question, bool) and not contrast.narrower(question, question, bool)


def test_the_same_words_have_one_key():
    assert wording_key("What's the  Wifi password?") == wording_key("whats the wifi password")
    assert len({wording_key(text) for text in ("C++ style", "C# style", "C style", "v1.2", "v12", "?", "!")}) == 7


def test_a_reader_cannot_switch_a_verified_answer_off_for_others(api, person):
    rita = person("rita")
    written(api, "It is bluebird42.", "visitors")
    edited(rita, run_of(rita, REWORDED), {"op": "reject_fix"})
    edited(rita, run_of(rita, REWORDED), {"op": "rate", "value": 1})
    assert answer(person("sam"), REWORDED)["text"] == "It is bluebird42."
