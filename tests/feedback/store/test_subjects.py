import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from feedback.models import Use
from feedback.store.subjects import for_each_name
from search.core.evidence import Evidence
from search.core.passage import Passage
from search.core.record import Record
from tests.feedback.driving import run_of
from tests.feedback.store.conftest import offers, on_run

FACTS = {"Maple": (25, "Li Wei", "phone"), "Juniper": (8, "Ana Ruiz", "forum"), "Oak and Ash": (3, "Tom Bell", "mail")}
PAGES = [
    {"source": f"{name} {at}.md", "text": text}
    for name, (price, owner, support) in FACTS.items()
    for at, text in enumerate(
        [
            f"{name} has a price of {price} dollars.",
            f"The {name} contract is managed by {owner}.",
            f"Support for {name} is by {support}.",
        ]
    )
]
BRIEFING = {
    "title": "Briefing",
    "patterns": ["Give me a renewal briefing on {A}"],
    "steps": [
        {"op": "rewrite_subquery", "subquery": "q1", "text": "{A} price"},
        {"op": "add_subquery", "text": "Who manages the {A} contract?"},
    ],
}


@pytest.fixture
def briefing(make_collection, api):
    make_collection(PAGES)
    return f"/api/v1/templates/{api.post('/api/v1/templates/', BRIEFING).json()['id']}/"


@pytest.mark.parametrize(
    ("subject", "applies"), [("Maple", True), ("Slack", False), ("Maple and Slack", False), ("Slack Support", False)]
)
def test_a_template_applies_by_itself_only_to_a_subject_that_a_source_mentions(briefing, api, subject, applies):
    api.put(f"{briefing}installation/", {"automatic": True})
    run_of(api, f"Give me a renewal briefing on {subject}")
    assert Use.objects.filter(automatic=True).exists() == applies


def test_a_style_applies_by_itself_to_any_subject(briefing, api):
    api.put(briefing, BRIEFING | {"steps": [{"op": "style", "format": "bullets"}]})
    api.put(f"{briefing}installation/", {"automatic": True})
    run_of(api, "Give me a renewal briefing on Slack")
    assert Use.objects.filter(automatic=True).exists()


def test_a_search_asks_once_whether_any_template_applies_by_itself(briefing, api):
    api.put(f"{briefing}installation/", {"automatic": False})
    with CaptureQueriesContext(connection) as captured:
        run_of(api, "Give me a renewal briefing on Maple")
    tables = [f'"feedback_{name}"' for name in ("install", "template", "version", "cue", "patternvector", "use")]
    (query,) = (each["sql"] for each in captured if any(table in each["sql"] for table in tables))
    assert "JOIN" not in query


def test_each_name_in_a_slot_gets_its_own_searches(briefing, api):
    run = run_of(api, "Give me a renewal briefing on Maple and Juniper")
    assert offers(api, run)
    child = api.post(on_run(run, briefing)).json()
    assert [step["text"] for step in child["plan"]][::2] == ["Maple price", "Juniper price"]
    assert all(fact in child["answer"]["text"] for fact in ("25 dollars", "Li Wei", "8 dollars", "Ana Ruiz"))


def test_a_name_with_a_conjunction_stays_whole(briefing, api):
    child = api.post(on_run(run_of(api, "Give me a renewal briefing on Oak and Ash"), briefing)).json()
    assert [step["text"] for step in child["plan"]] == ["Oak and Ash price", "Who manages the Oak and Ash contract?"]


def test_names_that_cannot_each_get_the_searches_get_no_offer(briefing, api):
    api.put(briefing, BRIEFING | {"steps": [*BRIEFING["steps"], {"op": "add_subquery", "text": "#2 contract"}]})
    run = run_of(api, "Give me a renewal briefing on Maple and Juniper")
    assert api.get(on_run(run, briefing)).json()["searches"][0] == "Maple and Juniper price" and not offers(api, run)


@pytest.mark.parametrize(
    ("slot", "words", "names"),
    [
        ("A", "Maple, Oak, or Juniper", ["Maple", "Oak", "Juniper"]),
        ("A", "成都、深圳和上海", ["成都", "深圳", "上海"]),
        ("A", "Portland, Maine", ["Portland, Maine"]),
        ("A", "颐和园", ["颐和园"]),
        ("A", "和", ["和"]),
        ("A", " and ".join(f"No {at}" for at in range(11)), None),
        ("task", "install and run it", ["install and run it"]),
    ],
)
def test_a_slot_for_a_name_is_split_at_its_conjunctions(slot, words, names):
    assert [each[slot] for each in for_each_name({slot: words}, Record())] == (names or [words])


def test_a_look_alike_does_not_displace_a_sure_answer(briefing, api):
    run = run_of(api, "Give me a renewal support briefing on Maple")
    assert "by phone" in run["answer"]["text"] and run["answer"]["confidence"] == "high"
    assert api.get(on_run(run, briefing)).json()["slots"] == {"A": "Maple"} and not offers(api, run)


@pytest.mark.parametrize(
    ("words", "names"), [("Juniper, Maple", ["Juniper", "Maple"]), ("Maple, Texas", ["Maple, Texas"])]
)
def test_commas_alone_list_only_what_documents_are_about(words, names):
    passages = (Passage(1, 1, "", f"{name} plan", "", "It is sold in Texas.") for name in ("Maple", "Juniper"))
    record = Record(evidence=tuple(Evidence(passage, 1) for passage in passages))
    assert for_each_name({"A": words}, record) == [{"A": name} for name in names]
