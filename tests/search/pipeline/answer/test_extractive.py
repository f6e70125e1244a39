from django.core.files.base import ContentFile

from search.core.question import Filters
from search.ingest import actions, intake, worker
from tests.search.samples import CHINESE, OFFICES, sources

BEES = """# Keeping bees

Beekeeping is the care of honey bee colonies in hives made by people. It gives honey and wax, and pollinates crops.

# The hive

A hive holds one queen, a few hundred drones and many thousands of worker bees. The paint may be any colour.

# The year

In spring the colony grows quickly and the beekeeper must stop it from swarming. Honey is taken from the hive in late
summer, when most of the cells are capped. In winter the bees cluster together and live on their stores of honey.
"""

API = """# Unauthorized and Forbidden

A request without credentials is denied with 401 if the scheme sends a WWW-Authenticate header. Otherwise it gets 403.

# Paging

Long lists are split into pages. Set how many results a page holds:

```
PAGE_SIZE = 50
MAX_PAGE_SIZE = 500
```
"""


def test_every_sentence_is_an_exact_quote_from_a_kept_passage(make_collection, ask):
    collection = make_collection(OFFICES)
    for depth in ("fast", "auto", "deep"):
        record = ask(collection, "When do unused holiday days expire?", depth=depth).record
        kept = {item.passage.id: item.passage.text for item in record.evidence if item.kept}
        assert record.sentences[0].text == "Unused days expire at the end of March." and record.sentences[0].key
        for sentence in record.sentences:
            (citation,) = sentence.citations
            assert sentence.origin == "source" and sentence.text == citation.quote in kept[citation.passage]


def test_a_sure_fact_is_one_line(make_collection, ask):
    record = ask(make_collection(OFFICES), "How many days of paid holiday do staff get?").record
    assert (record.answer, record.confidence) == ("Staff get 27 days of paid holiday each year.", "high")


def test_a_numbered_step_comes_with_the_other_steps(make_collection, ask):
    steps = "1. Open the account page.\n2. Choose Reset password.\n3. Confirm with your security key."
    collection = make_collection(OFFICES)
    actions.submit(collection, [intake.from_file(ContentFile(f"# Passwords\n\n{steps}".encode(), "passwords.md"))])
    worker.drain(collection.pk, 60)
    assert ask(collection, "How do I reset my password?").record.answer.endswith(steps)


def test_a_key_sentence_that_starts_with_a_pronoun_leads_and_its_paragraph_follows(make_collection, ask):
    answer = ask(make_collection(OFFICES), "How many people does the Bergen office employ?").record.answer
    assert answer.startswith(f"It employs 23 people.\n\n{OFFICES[1]['text']}")


def test_a_casual_question_is_answered_though_the_passage_lacks_its_words(make_collection, ask):
    collection = make_collection([{"source": "api.md", "title": "API guide", "text": API}, *OFFICES])
    for depth in ("fast", "auto"):
        record = ask(collection, "why do I get 403 instead of 401 when not logged in?", depth=depth).record
        assert "WWW-Authenticate" in record.answer and record.cited[0].heading == "Unauthorized and Forbidden"


def test_a_setting_comes_with_its_code(make_collection, ask):
    collection = make_collection(OFFICES)
    actions.submit(collection, [intake.from_file(ContentFile(API.encode(), "api.md"))])
    worker.drain(collection.pk, 60)
    sentences = ask(collection, "how do i make the lists shorter, too many results per page").record.sentences
    assert [(sentence.kind, sentence.text) for sentence in sentences if sentence.excerpt == 1] == [
        ("text", "Long lists are split into pages."),
        ("text", "Set how many results a page holds:"),
        ("code", "PAGE_SIZE = 50\nMAX_PAGE_SIZE = 500"),
    ]


def test_a_related_question_without_an_answer_gets_the_closest_match(make_collection, ask):
    record = ask(make_collection(OFFICES), "is there a bonus for vacation trips").record
    assert (record.abstained, record.confidence, record.cited[0].source) == (False, "low", "leave")


def test_it_abstains_on_what_the_documents_do_not_hold(make_collection, ask):
    collection = make_collection(OFFICES)
    for depth in ("fast", "auto"):
        for question in ("What is the boiling point of mercury?", "???"):
            record = ask(collection, question, depth=depth).record
            assert record.abstained and not record.sentences and record.confidence == "low"


def test_an_empty_collection_says_so(make_collection, ask):
    record = ask(make_collection(), "Anything?").record
    assert record.abstained and [str(notice) for notice in record.notices] == ["This collection has no documents yet."]


def test_a_chinese_question_gets_the_chinese_version_of_the_answer(make_collection, ask):
    english = {"source": "en", "text": "Qingshan Tea Factory was founded in 1986 and employs 120 people."}
    collection = make_collection([*CHINESE, english])
    answer = ask(collection, "青山茶厂有多少员工？").record.answer
    assert "一百二十人" in answer and " " not in answer
    assert ask(collection, "When was the Qingshan tea factory founded?").record.answer == english["text"]
    assert ask(collection, "火星的直径是多少？").record.abstained


def test_a_table_row_is_quoted_with_its_header(make_collection, ask):
    collection = make_collection()
    table = b"Name,Company\nAda Berg,Fjord Inc. Ltd\nOla Dahl,Kvist AS\nEva Lund,Tind AS\n"
    actions.submit(collection, [intake.from_file(ContentFile(table, "staff.csv"))])
    worker.drain(collection.pk, 60)
    assert ask(collection, "Where does Ada Berg work?").record.answer == "Name: Ada Berg; Company: Fjord Inc. Ltd"


def test_a_summary_is_key_sentences_of_the_named_document_in_its_order(make_collection, ask):
    collection = make_collection([{"source": "bees.md", "title": "Keeping bees", "text": BEES}, *OFFICES])
    run = ask(collection, "Please summarise the article on keeping bees")
    places = [" ".join(BEES.split()).index(sentence.text) for sentence in run.record.sentences]
    assert set(sources(run)) == {"bees.md"}
    assert len(places) >= 4 and places == sorted(places)
    assert run.record.answer.startswith("Beekeeping is the care") and "paint" not in run.record.answer

    before = ask(collection, "How many days of paid holiday do staff get?")
    assert set(sources(ask(collection, "Summarize it", follows=before))) == {"leave"}
    assert set(sources(ask(collection, "总结一下这篇文档", filters=Filters(sources=("oslo",))))) == {"oslo"}
    assert ask(collection, "Summarize the treaty of Westphalia").record.abstained


def test_tell_me_more_brings_other_sentences_on_the_same_subject(make_collection, ask):
    collection = make_collection([{"source": "bees.md", "title": "Keeping bees", "text": BEES}, *OFFICES])
    first = ask(collection, "When is honey taken from the hive?")
    more = ask(collection, "Tell me more", follows=first).record
    assert {passage.source for passage in more.cited} == {"bees.md"}
    assert not any(sentence.text in first.record.answer for sentence in more.sentences)


def test_an_answer_about_another_place_or_year_says_so(make_collection, ask):
    collection = make_collection(OFFICES)
    near_miss = ask(collection, "What did the Oslo canteen serve on Fridays in 2019?").record
    assert [str(notice) for notice in near_miss.notices] == ["The sources quoted do not mention 2019."]
    assert ask(collection, "What does the Oslo canteen serve on Fridays?").record.notices == ()


def test_a_summary_of_the_collection_quotes_each_document(make_collection, ask):
    record = ask(make_collection(OFFICES), "What are these documents about?").record
    assert sorted(passage.source for passage in record.cited) == sorted(each["source"] for each in OFFICES)


def test_a_closest_match_on_an_absent_topic_is_shown_in_full(make_collection, ask):
    texts = [f"Staff may claim {thing} costs. Keep the receipt.\n\nSend it in." for thing in ("taxi", "hotel", "meal")]
    claims = make_collection([{"source": f"claims {at}", "text": text} for at, text in enumerate(texts)])
    record = ask(claims, "How do I claim yacht mooring subsidies?").record
    assert record.confidence == "low" and "costs. Keep the receipt." in record.answer


def test_an_answer_about_a_namesake_is_not_sure_though_the_name_is_in_lower_case(make_collection, ask):
    hours = {"source": "hours", "text": "The Lisbon office opens at 8:00 and closes at 19:00."}
    collection = make_collection([hours, {"source": "leave", "text": "Staff get 27 days of paid holiday."}])
    asked = (ask(collection, f"when does the {city} office close") for city in ("lisbon", "oslo"))
    assert [run.record.confidence for run in asked] == ["high", "low"]
