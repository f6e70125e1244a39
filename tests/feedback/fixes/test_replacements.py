import pytest

from feedback.fixes.replacements import replacements

STIPEND = "The on-call stipend amount is $2000 per fiscal quarter. It is prorated for 3 months of leave."
ASKED = "How much is the on-call stipend?"
TRAVEL = "Meals are repaid up to $50 a day. Hotels are repaid up to $150 a night."


@pytest.mark.parametrize(
    ("source", "question", "answer", "replaced"),
    [
        (STIPEND, ASKED, "It is now $2500 per quarter.", ["$2000"]),
        (STIPEND, ASKED, "It is 2500 dollars.", ["$2000"]),
        (STIPEND, ASKED, "It went up to 2500. Ask Kim.", ["$2000"]),
        (STIPEND, ASKED, "It went from $2000 to $2500.", ["$2000"]),
        (STIPEND, ASKED, "You get $2,000 a quarter.", []),
        (STIPEND, ASKED, "You get 2000 a quarter.", []),
        (STIPEND, ASKED, "It is paid within 10 days.", []),
        (STIPEND, ASKED, "It is $2000 per quarter. For questions call 4411.", []),
        (STIPEND, "Who pays the stipend?", "Ask Kim on 4411.", []),
        (TRAVEL, "What are the limits?", "Meals go up to $60. Hotels go up to $180.", ["$50", "$150"]),
        (TRAVEL, "What is the hotel limit?", "$180.", ["$150"]),
        ("Staff may work remotely 3 days a week.", "remote days?", "5 days a week.", ["3 days"]),
        ("You get 25 days. Book them by 30 June.", "How much leave?", "30 days.", ["25 days"]),
        ("You get 25 working days.", "How much leave?", "28 days.", ["25 working days"]),
        ("Parental leave is 12 weeks.", "parental leave?", "Four months.", ["12 weeks"]),
        ("Parental leave is 12 weeks.", "parental leave?", "12 months.", ["12 weeks"]),
        ("The office opens at 8:00.", "When does it open?", "At 9:00.", ["8:00"]),
        ("Due on 1 March. Use a pen.", "when is it due", "By 15 April.", ["1 March"]),
        ("Use a pen.", "How many pens?", "2 pens.", []),
        ("报销单须在30天内提交。主管须在3个工作日内完成审批。", "报销单多少天内提交", "现在改为45天。", ["30天"]),
        ("培训经费为每年3000元。", "培训经费", "五千块。", ["3000元"]),
        ("年假为十天。", "年假有几天", "10天。", []),
    ],
)
def test_the_figures_that_an_answer_replaces(source, question, answer, replaced):
    assert [replacement.old.text for replacement in replacements(question, answer, source)] == replaced
