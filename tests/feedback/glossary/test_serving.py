import json

from django.db import connection
from django.test.utils import CaptureQueriesContext

from search.core.glossary import Definition, Glossary
from search.inference.chat.server import Server
from search.pipeline.multihop.spelling import respell
from search.runs import assembly, language_model
from tests.feedback.driving import edited, order, run_of
from tests.feedback.glossary.driving import GLOSSARY, PTO, define
from tests.search.inference.chat.scripted import ScriptedServer
from tests.search.samples import CHINESE, sources

USED = "Searched with the glossary: PTO = paid time off."


def key_sentence(run):
    return next((sentence.text for sentence in run.record.sentences if sentence.key), "")


def notices(run):
    return [str(notice) for notice in run.record.notices]


def test_an_entry_answers_for_everyone_at_every_depth_until_it_is_deleted(handbook, api, ask, member):
    rita = member("rita", handbook)
    before = ask(handbook, PTO, rita)
    assert "27 days" not in key_sentence(before)
    assert "The sources quoted do not mention PTO." in notices(before)
    entry = define(api, "PTO", "paid time off")
    for user, depth in ((rita, "fast"), (rita, "auto"), (member("stranger"), "deep")):
        run = ask(handbook, PTO, user, depth=depth)
        assert key_sentence(run) == "Staff get 27 days of paid time off.", depth
        assert (run.record.confidence, notices(run)) == ("high", [USED]), depth
        assert run.question == run.record.plan.standalone == PTO
        assert [step.text for step in run.record.plan.subqueries] == [PTO]
    api.delete(f"{GLOSSARY}{entry['id']}/")
    assert notices(ask(handbook, PTO, rita)) == notices(before)


def test_a_question_that_was_refused_is_answered(handbook, api, ask, make_collection):
    other = make_collection([{"source": "leave", "text": "Staff get 27 days of paid time off."}], slug="other")
    assert ask(handbook, "what is drf for").record.abstained
    define(api, "DRF", "Django REST Framework")
    assert "Django REST Framework" in ask(handbook, "what is drf for").record.answer
    assert notices(ask(other, "what is drf for")) == []


def test_a_document_that_uses_the_term_is_still_found_and_quoted(handbook, add, api, ask):
    text = "The portal opens at six. Unused PTO expires after 18 months. Payslips come on the 25th."
    add(handbook, [{"source": "payroll", "title": "Payroll", "text": text}])
    define(api, "PTO", "paid time off")
    for depth in ("fast", "auto"):
        run = ask(handbook, "When does unused PTO expire?", depth=depth)
        assert key_sentence(run) == "Unused PTO expires after 18 months."
        assert (run.record.confidence, notices(run)) == ("high", [USED])
        assert set(sources(ask(handbook, "PTO", depth=depth))[:2]) == {"payroll", "leave"}
        assert "27 days" in key_sentence(ask(handbook, PTO, depth=depth))


def test_follow_ups_plan_edits_and_summaries_use_it(handbook, api, ask):
    define(api, "PTO", "paid time off")
    first = run_of(api, "How many days of sick pay do staff get?")
    follow_up = run_of(api, "And what about PTO?", session=first["session"])
    assert follow_up["plan"][0]["text"].endswith("↳ And what about PTO?")
    assert "27 days" in follow_up["answer"]["text"] and order(follow_up)[0] == "leave"
    rewritten = edited(api, first, {"op": "rewrite_subquery", "subquery": "q1", "text": PTO})
    assert "27 days" in rewritten["answer"]["text"] and USED in json.dumps(rewritten["notices"])
    rated = edited(api, rewritten, {"op": "rate", "value": 1})
    assert rated["notices"] == rewritten["notices"]
    assert sources(ask(handbook, "Summarise PTO")) == ["leave"]


def test_a_language_model_is_told_the_meaning(handbook, api, ask):
    define(api, "PTO", "paid time off")
    plan = json.dumps({"standalone": PTO, "subqueries": []})
    with ScriptedServer(plan, "Staff get 27 days of PTO [1].") as scripted:
        language_model.connect(Server("test-model", scripted.url))
        run = ask(handbook, PTO)
    assert "Question: How much PTO (paid time off) do I get?" in scripted.requests[-1].prompt
    assert run.record.plan.standalone == PTO and [passage.source for passage in run.record.cited] == ["leave"]


def test_a_term_is_no_slip(handbook):
    resources = assembly.resources(handbook.live_index())
    question, count = "where is the cantene", resources.reranker().count
    assert resources.expand(question) == question
    assert respell(question, resources.corpus, count) == "where is the canteen"
    assert respell(question, resources.corpus, count, Glossary((Definition("Cantene", "sales team"),))) == question


def test_a_search_without_a_glossary_pays_one_query(handbook, ask):
    with CaptureQueriesContext(connection) as queries:
        ask(handbook, PTO)
    assert sum("glossary" in query["sql"] for query in queries) == 1


def test_in_chinese(make_collection, api, ask):
    leave = {"source": "休假", "title": "休假制度", "text": "申请须经主管批准。员工每年享有带薪年休假十五天。"}
    sick = {"source": "病假", "title": "病假规定", "text": "病假须有医生证明。员工每年可请病假十天。"}
    notes = make_collection([*CHINESE, leave, sick])
    assert "十五天" not in ask(notes, "小太阳有多少？").record.answer
    define(api, "小太阳", "带薪年休假")
    define(api, "年假", "带薪年休假")
    for question in ("小太阳有多少？", "员工的年假有几天？"):
        run = ask(notes, question)
        assert (key_sentence(run), run.record.confidence) == ("员工每年享有带薪年休假十五天。", "high")
        assert run.record.plan.standalone == question
