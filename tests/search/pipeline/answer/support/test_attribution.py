import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.core.passage import Passage
from search.pipeline.answer.support.attribution import Attributor, Judges
from search.pipeline.answer.support.premises import Source
from search.text.language import is_chinese
from search.text.numbers import offered_numbers, stated_numbers
from tests.search.pipeline.answer import judges

BUILT = "The tower was completed in 1889 for the World's Fair."
HEIGHT = "It is 330 metres tall."
ENGINEER = "Gustave Eiffel's company designed the iron structure."
MUSEUM = "The Louvre museum receives 8.7 million visitors a year."
WALL = "长城全长约21196公里。"
PASSAGES = [
    Passage(11, 1, "tower", "Eiffel Tower", "", f"{BUILT} {HEIGHT}\n{ENGINEER}"),
    Passage(12, 2, "museum", "Louvre", "", f"{MUSEUM} It has three wings."),
    Passage(13, 3, "wall", "长城", "", f"长城是中国古代的军事防御工程。{WALL}"),
]


def check(sentence, passages, numbers=(), question="Tell me about it", models=None):
    passages = [Passage(at, at, "", "", "", one) if isinstance(one, str) else one for at, one in enumerate(passages, 1)]
    models = models or (judges.multilingual() if is_chinese(sentence) else judges.english())
    return Attributor(question, [Source.of(passage) for passage in passages], models).check(sentence, numbers)


def cite(sentence, numbers, question="Tell me about the sights", models=None):
    return [(c.passage, c.quote) for c in check(sentence, PASSAGES, numbers, question, models).citations]


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        ("Staff may work from home on two days a week.", "You are allowed to work remotely twice a week."),
        (
            "Receipts older than 90 days are not reimbursed.",
            "You won't be repaid for receipts that are over 90 days old.",
        ),
        ("The cache is cleared whenever the server restarts.", "Restarting the server therefore empties the cache."),
        ("Managers approve all travel.", "Supervisors approve all travel."),
        ("The match drew 7,812 spectators.", "The match drew almost 8,000 spectators."),
        ("Time off to move house is not paid.", "| Moving house | Not paid |"),
        ("仓库内严禁吸烟。", "仓库里不能吸烟。"),
        ("员工每周可以在家办公两天。", "每个星期有两天可以远程上班。"),
    ],
)
def test_a_paraphrase_is_supported(source, sentence):
    assert [citation.quote for citation in check(sentence, [source]).citations] == [source]


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        ("Visitors park in lot C.", "Visitors park in lot B."),
        ("Visitors park in lot C. Staff park in lot B.", "Visitors park in lot B."),
        ("Invitations expire after 7 days. A team has 25 guests.", "Invitations expire after 25 days."),
        ("Set `page_size` to limit the results.", "Set `page_limit` to limit the results."),
        ("Run it with --dry-run first.", "Run it with --force first."),
        ("Start it with: make run", "```\nmake deploy\n```"),
        ("Push it with: git push origin main", "```\ngit push -f origin main\n```"),
        ("Set DEBUG = False in production. Use True only locally.", "```\nDEBUG = True\n```"),
        ("return obj.owner == request.user", "```\nreturn obj.owner != request.user\n```"),
        ("Store the vaccine at -20 degrees.", "Store the vaccine at 20 degrees."),
        ("The fee is $200.", "The fee is €200."),
        ("The office is in Australia.", "The office is in Austria."),
        ("Smith approves all travel.", "Jones approves all travel."),
        ("Contractors are paid for overtime.", "Contractors are not paid for overtime."),
        ("Dogs are not allowed in the office.", "Dogs are allowed in the office."),
        ("The match drew 7,812 spectators.", "The match drew over 8,000 spectators."),
        ("Expenses over $540 need approval.", "Expenses over $500 need approval."),
        ("The shop opened in 2019.", "The shop opened around 2000."),
        ("报表只包含最近28天的数据。", "报表只包含最近30天的数据。"),
        ("Time off to move house is paid.", "| Moving house | Not paid |"),
        ("Time off to move house is not paid.", "| Moving house | Paid |"),
        (
            "Lumora is recalling its kettles. Its toasters are not affected. Nobody has been hurt.",
            "Lumora is not recalling its kettles.",
        ),
        ("机密文件禁止打印。", "| 机密文件 | 可以打印 |"),
        ("访客请停在C区。", "访客请停在B区。"),
        ("报销单由陈明远审批。", "报销单由赵文轩审批。"),
        ("实习生可以申请年假。", "实习生不可以申请年假。"),
    ],
)
def test_one_changed_name_figure_identifier_or_negation_is_marked(source, sentence):
    assert check(sentence, [source], [1]) == ((), True)


@pytest.mark.parametrize(
    "sentence",
    ["Here is what I found.", "I hope that helps!", "If in doubt, ask your manager.", "希望以上信息能帮到你。"],
)
def test_what_claims_nothing_has_neither_a_citation_nor_a_mark(sentence):
    assert check(sentence, PASSAGES) == ((), False)


def test_without_any_model_the_words_decide():
    assert cite("The Eiffel Tower is 330 metres tall.", [1], models=Judges()) == [(11, HEIGHT)]
    assert cite("The Eiffel Tower is 350 metres tall.", [1], models=Judges()) == []
    assert cite("The tower is made of bananas and owls.", [1], models=Judges()) == []


def test_a_verified_answer_supports_a_sentence_by_its_own_sources():
    source = Source("Verified answer", (PASSAGES[1],), written="Entry is free on Fridays.", is_section=False)
    verdict = Attributor("When?", [source], judges.english()).check("On Fridays entry is free.", [1])
    assert [(citation.passage, citation.quote) for citation in verdict.citations] == [(12, PASSAGES[1].text)]


@pytest.mark.parametrize("numbers", [[1], [2], [1, 2], [9], [0], []])
def test_a_citation_is_kept_moved_or_added_to_rest_on_the_supporting_sentence(numbers):
    assert cite("The Eiffel Tower is **330 metres** tall.", numbers) == [(11, HEIGHT)]


def test_a_quote_spans_adjacent_sentences_when_needed():
    assert cite("Completed in 1889, the tower is 330 metres tall.", [1]) == [(11, f"{BUILT} {HEIGHT}")]


@pytest.mark.parametrize("numbers", [[1, 2], [1], []])
def test_a_sentence_may_join_two_sources(numbers):
    found = cite("The tower is 330 metres tall and the Louvre receives 8.7 million visitors.", numbers)
    assert sorted(found) == [(11, HEIGHT), (12, MUSEUM)]


@pytest.mark.parametrize(
    "sentence",
    [
        "The tower is 350 metres tall.",
        "The Louvre has five wings.",
        "The Louvre museum receives 8.7 billion visitors a year.",
        "The iron structure was designed by Edison's company.",
        "Bananas are rich in potassium.",
        "长城全长约9000公里。",
    ],
)
def test_an_unsupported_sentence_loses_its_citations(sentence):
    assert cite(sentence, [1, 2, 3]) == []


def test_repeating_the_question_does_not_support_an_invented_answer():
    assert cite("The tower was completed for a royal wedding.", [1], "What was the tower completed for?") == []


def test_list_numbers_and_spelling_of_numbers_do_not_count():
    assert cite("7. The Louvre has 3 wings.", [2]) == [(12, "It has three wings.")]
    assert cite("8,700,000 visitors", [2]) == [(12, MUSEUM)]


def test_a_bare_yes_is_never_cited():
    assert check("Yes.", ["Dogs are not allowed."], [1], "Are dogs allowed?") == ((), False)


def test_a_name_with_accents_is_compared_whole():
    text = "They placed Yesün Temür on the throne."
    assert check(text, [text]).citations


def test_chinese():
    assert cite("长城的全长大约是21196公里。", [1], "长城有多长？") == [(13, WALL)]


def test_across_languages():
    for numbers in ([1], [2], []):
        assert cite("铁结构由埃菲尔的公司设计。", numbers)[0] == (11, ENGINEER)
    assert cite("铁塔高350米。", [1]) == cite("香蕉富含钾。", [1]) == []


def test_across_languages_the_english_models_can_check_only_figures():
    assert cite("铁塔高330米。", [1], models=judges.english()) == [(11, HEIGHT)]
    assert cite("The wall is about 21,196 km long.", [3]) == [(13, WALL)]
    assert cite("香蕉富含钾。", [1], models=judges.english()) == []


@pytest.mark.parametrize(
    ("stated", "offered"),
    [
        ("150万", "1.5 million"),
        ("24", "twenty-four"),
        ("1949年", "一九四九年"),
        ("三百二十米", "320"),
        ("2月", "February"),
    ],
)
def test_numbers_match_however_they_are_written(stated, offered):
    (number,) = stated_numbers(stated)
    assert number in offered_numbers(offered)


TOKENS = ["tower", " iron ", "330", ". ", "长城", "。", "\n", "é", " Paris", "½"]
WORDS = st.lists(st.sampled_from(TOKENS), max_size=20).map("".join)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(WORDS, WORDS, st.lists(WORDS, max_size=2), st.lists(st.integers(0, 4), max_size=3))
def test_a_sentence_copied_from_any_passage_is_cited_with_exact_quotes(before, after, others, numbers):
    texts = [*others, f"{before}\n\n{MUSEUM}\n\n{after}"]
    passages = [Passage(number, 1, "source", "Title", "", text) for number, text in enumerate(texts)]
    citations = check(MUSEUM, passages, numbers, models=Judges()).citations
    assert any(citation.passage == len(others) and MUSEUM in citation.quote for citation in citations)
    assert all(citation.quote.strip() and citation.quote in texts[citation.passage] for citation in citations)


def test_a_passage_about_something_else_supports_nothing():
    texts = ["The rowing club NRK has Ada Berg as its president.", "Ola Dahl is the president of the chess society."]
    assert check("The president of NRK is Ola Dahl.", texts, [2]).citations == ()
    assert [citation.passage for citation in check("The president of NRK is Ada Berg.", texts, [1]).citations] == [1]


CHEAPER = "Which is cheaper, Cedar or Dogwood?"
PLANS = ["Cedar is a hosting plan. It costs $12 a month.", "Dogwood is a hosting plan. It costs $30 a month."]
FIRMS = ["青禾书店创办于1998年。", "白鹭书屋创办于2006年。"]


@pytest.mark.parametrize(
    ("question", "sources", "right", "wrong"),
    [
        (CHEAPER, PLANS, "So Cedar is cheaper.", "So Dogwood is cheaper."),
        (CHEAPER, PLANS, "Dogwood costs more, by $18.", "Dogwood costs more, by $8."),
        (CHEAPER, PLANS, "Dogwood is not cheaper.", "Cedar is not cheaper."),
        (CHEAPER, PLANS, "Of Cedar and Dogwood, Cedar is cheaper.", "Of Cedar and Dogwood, Dogwood is cheaper."),
        (CHEAPER, PLANS, "Cedar is cheaper, not Dogwood.", "Dogwood is cheaper, not Cedar."),
        (CHEAPER, PLANS, "The cheaper one is Cedar.", "Cedar is cheaper and is run by criminals."),
        (CHEAPER, PLANS, "Cedar is cheaper at $12.", "Cedar is $2 cheaper."),
        (
            "Which came first Cedar or Dogwood",
            ["Cedar opened in 1998.", "Dogwood opened in 2006."],
            "Cedar came first.",
            "Dogwood came first.",
        ),
        ("青禾书店和白鹭书屋哪家开得更早？", FIRMS, "青禾书店开得更早。", "白鹭书屋开得更早。"),
    ],
)
def test_a_comparisons_conclusion_is_checked_against_both_figures(question, sources, right, wrong):
    assert sorted(citation.passage for citation in check(right, sources, question=question).citations) == [1, 2]
    assert check(wrong, sources, question=question) == ((), True)


@pytest.mark.parametrize(
    ("question", "sources", "sentence"),
    [
        (CHEAPER, ["Cedar is a plan for small sites.", "Dogwood is a plan for shops."], "Cedar is the cheaper plan."),
        (CHEAPER, ["Cedar costs $12 a month.", "Dogwood costs $100 a year."], "Cedar is cheaper."),
        ("Who died first, Berg or Dahl?", ["Berg (1900-1990) painted.", "Dahl (1920-1950) sang."], "Berg died first."),
    ],
)
def test_a_conclusion_that_cannot_be_worked_out_has_neither_a_citation_nor_a_mark(question, sources, sentence):
    assert check(sentence, sources, question=question) == ((), False)
