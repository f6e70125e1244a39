"""What a language model is given, through the whole pipeline."""

import json
import re

import pytest
from django.core.files.base import ContentFile

from search.inference.chat.server import Server
from search.ingest import intake, worker
from search.ingest.actions import submit
from search.runs import language_model
from tests.feedback.driving import edited, run_of
from tests.search.inference.chat.scripted import Error

FILLER = " ".join(f"Rule {at} of the garden is that bed {at} is watered on day {at + 1}." for at in range(1, 40))
LATE = "Tomatoes are fed with seaweed every fortnight."
GUIDE = (
    f"# Guide\n\n## Greenhouse\n\nThe greenhouse key hangs behind the reception desk. {FILLER[:1300]}.\n\n{LATE}\n\n"
)
GUIDE += "## Canteen\n\nSoup is served at noon."
KEY = "Where is the greenhouse key?"
SALES = "Shop,City,Sales\n" + "".join(f'Shop {at},{("Oslo", "Bergen")[at % 2]},"${at},000"\n' for at in range(1, 121))
SALES += 'Total,,"$7,260,000"\n'
IN_OSLO = [{"column": "City", "test": "=", "values": ["oslo"]}]


@pytest.fixture
def model(scripted, transactional_db):
    """Its replies by the start of the instructions. Plans are empty."""
    replies = {"You plan": '{"subqueries": []}'}
    scripted.default = lambda request: next(
        (reply for start, reply in replies.items() if request.prompt.startswith(start)), Error(500)
    )
    language_model.connect(Server("test-model", scripted.url, context=16_000))
    return replies


@pytest.fixture
def upload(make_collection):
    def upload(name, text):
        submit(collection := make_collection(), [intake.from_file(ContentFile(text.encode(), name), name)])
        worker.drain(collection.pk, 600)

    return upload


def query(operation, column=None, where=(), group_by=None):
    return json.dumps({"operation": operation, "column": column, "where": where, "group_by": group_by})


def cited(run):
    kept = {item["passage"]: item["text"] for item in run["evidence"] if item["kept"]}
    citations = [citation for sentence in run["answer"]["sentences"] for citation in sentence["citations"]]
    assert all(citation["quote"] in kept[citation["passage"]] for citation in citations)
    return [citation["quote"] for citation in citations]


def test_a_passage_comes_with_its_section_but_never_with_what_was_excluded(upload, model, scripted, api):
    upload("guide.md", GUIDE)
    model["You answer"] = "Tomatoes get seaweed feed every two weeks [1]."
    run = edited(api, run_of(api, KEY, depth="fast"), {"op": "cut", "position": 1})
    prompt = scripted.requests[-1].prompt
    assert re.findall(r"^\[\d+\]", prompt, re.MULTILINE) == ["[1]"] and LATE in prompt and "Soup" not in prompt
    assert cited(run) == [LATE]
    edited(api, run, {"op": "exclude", "passage": run["answer"]["sentences"][0]["citations"][0]["passage"]})
    assert LATE not in scripted.requests[-1].prompt


def test_a_sum_is_worked_out_over_every_row_and_cites_them(upload, model, scripted, api):
    upload("sales.csv", SALES)
    model["You turn"] = query("sum", "Sales", IN_OSLO)
    run = run_of(api, "What are the total sales of the shops in Oslo?")
    assert run["answer"]["sentences"][0]["text"] == "Sum of Sales where City = oslo: **$3,660,000**"
    assert run["answer"]["rows"]["matching"] == 60 and all("City: Oslo" in quote for quote in cited(run))
    assert scripted.requests[-1].body["response_format"]["type"] == "json_schema"
    model["You turn"] = query("sum", "Sales")
    assert "$7,260,000" in run_of(api, "What are the sales of all shops together?")["answer"]["sentences"][0]["text"]


def test_rows_with_no_value_make_a_group_of_their_own(upload, model, api):
    upload("costs.csv", "Item,Team,Cost\nDesk,Legal,30\nLamp,Legal,4\nSofa,,7\n")
    model["You turn"] = query("sum", "Cost", group_by="Team")
    _title, *groups = run_of(api, "What is the cost for each team?")["answer"]["sentences"][:3]
    assert [group["text"] for group in groups] == ["- Legal: **34**", "- (blank): **7**"]


@pytest.mark.parametrize("reply", [query("sum", "Profit"), query("sum", "City"), query("drop", "Sales"), "DELETE"])
def test_an_unusable_query_calculates_nothing_and_says_so(upload, model, api, reply):
    upload("sales.csv", SALES)
    model |= {"You turn": reply, "You answer": "NO_ANSWER"}
    run = run_of(api, "What are the total sales of the shops in Oslo?")
    assert not run["answer"]["sentences"] and "Nothing was calculated" in run["notices"][-1]


def test_a_fast_answer_makes_one_call_and_is_given_the_matching_rows(upload, model, scripted, api):
    upload("sales.csv", SALES)
    model["You answer"] = "Shop 90 is in Oslo [1]."
    run = run_of(api, "List all shops in Oslo", depth="fast")
    (request,) = scripted.requests
    assert "50 of the 60 rows" in request.prompt and cited(run) == ["Shop: Shop 90; City: Oslo; Sales: $90,000"]


def test_sheets_with_the_same_columns_are_told_apart_or_said_to_be_mixed(upload, model, api):
    table = "| Item | Cost |\n|---|---|\n| Desk | {} |\n| Lamp | 5 |\n"
    upload("plan.md", f"# Costs\n\n## Budget\n\n{table.format(10)}\n## Actual\n\n{table.format(20)}")
    model["You turn"] = query("sum", "Cost")
    run = run_of(api, "What do the desk and the lamp cost in all?")
    assert run["answer"]["confidence"] == "low" and "Budget (2)" in run["notices"][-1]
    model["You turn"] = query("sum", "Cost", [{"column": "(sheet)", "test": "contains", "values": ["Actual"]}])
    run = run_of(api, "What was the actual cost of the desk and the lamp in all?")
    assert run["answer"]["confidence"] == "high" and run["answer"]["sentences"][0]["text"].endswith("**25**")


def test_the_reason_for_no_calculation_outlasts_a_written_sum_that_nothing_supports(upload, model, api):
    upload("sales.csv", SALES)
    model |= {"You turn": query("sum", "Profit"), "You answer": "They sold for $3,660,123 in all [1]."}
    assert "no column “Profit”" in run_of(api, "What are the total sales of the shops in Oslo?")["notices"][0]
