import pytest
from django.core.files.base import ContentFile

from search.core import edits as v
from search.core.answer import RowCount
from search.core.question import Filters
from search.core.redaction_rules import Policy, redact
from search.index.corpus import PostgresCorpus
from search.ingest import intake, worker
from search.ingest.actions import submit
from search.pipeline.answer.lists import tables
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from search.runs import actions, editing, execution
from search.runs.presentation.outline import sections
from search.runs.presentation.related import related
from search.runs.presentation.remarks import row_count

IN_OSLO = "List all shops in Oslo"
GUIDE = """# Pagination

Results can be split into pages.

## Setting the pagination style

Name the style in the settings.

## Reference

### PageNumberPagination

Takes a page number.

### OffsetPagination

Takes a limit and an offset.

### CursorPagination

Takes an opaque cursor, and needs a fixed order.
"""


def upload(collection, name, lines):
    submit(collection, [intake.from_file(ContentFile("\n".join(lines).encode(), name=name))])
    worker.drain(collection.pk, 600)
    return collection


def outlets(numbers):
    return ["Shop,City,Area", *(f"Outlet {n},{'Bergen' if n % 10 else 'Oslo'},{1000 + n}" for n in numbers)]


def listed(run):
    return [sentence.text for sentence in run.record.sentences if sentence.kind == "row"]


def cites_kept_passages_exactly(record):
    kept = {item.passage.id: item.passage.text for item in record.kept}
    return all(cite.quote in kept[cite.passage] for sentence in record.sentences for cite in sentence.citations)


@pytest.fixture
def shops(make_collection):
    return upload(make_collection(public=True), "shops.csv", outlets(range(120)))


@pytest.fixture
def edit(owner):
    def edit(run, *edits):
        child, _ = editing.edit(actions.Asker(owner), run, edits)
        execution.execute(child)
        return child

    return edit


def test_every_matching_row_is_listed_or_counted(shops, ask):
    record = (run := ask(shops, IN_OSLO)).record
    assert listed(run) == [f"Shop: Outlet {number}; City: Oslo; Area: {1000 + number}" for number in range(0, 120, 10)]
    assert (record.rows, record.confidence) == (RowCount(12, 12), "high")
    assert [(each.key, each.gap, each.excerpt) for each in record.sentences[:2]] == [(True, "", 1), (False, "\n", 1)]
    assert cites_kept_passages_exactly(record)
    assert ask(shops, "How many shops are in Bergen?").record.rows == RowCount(108, 50)
    assert ask(shops, "What is the area of Outlet 30?").record.rows is None


def test_a_condition_that_is_not_applied_gives_no_sure_count(shops, ask):
    record = ask(shops, "List all shops in Oslo with an area over 1050").record
    assert record.confidence == "low"
    assert "These words were not used to select the rows: over 1050." in map(str, record.notices)
    for question in ("List all shops not in Oslo", "List all shops in Narnia"):
        record = ask(shops, question).record
        assert (record.rows, record.confidence) == (None, "low")


def test_edits_leave_rows_out_and_bring_them_back(shops, ask, edit):
    run = ask(shops, IN_OSLO)
    flagged = edit(run, v.FlagSentence(sentence=run.record.sentences[0].id, reason="closed"))
    assert (listed(flagged), flagged.record.rows) == (listed(run)[1:], RowCount(12, 11))
    last = run.record.kept[-1].passage
    excluded = edit(run, v.Exclude(passage=last.id))
    assert listed(excluded) == [text for text in listed(run) if text not in last.text] != listed(run)
    assert excluded.record.rows == RowCount(12, len(listed(excluded)))
    assert cites_kept_passages_exactly(excluded.record)
    assert listed(edit(excluded, v.Undo(edit=excluded.record.edits[0].id))) == listed(run)
    rated = edit(run, v.Rate(value=1)).record
    assert "answer" in rated.reused and (rated.rows, rated.kept) == (run.record.rows, run.record.kept)


def test_a_table_in_several_documents_obeys_filters_and_restrictions(shops, ask, django_user_model):
    upload(shops, "secret.csv", outlets(range(200, 230)))
    run = ask(shops, IN_OSLO)
    assert run.record.rows == RowCount(15, 15)
    assert ask(shops, IN_OSLO, filters=Filters(exclude_sources=("shops.csv",))).record.rows == RowCount(3, 3)
    secret = shops.documents.get(source="secret.csv").pk
    redacted = redact(run.record, Policy(IN_OSLO, {secret}, restricted=True))
    assert redacted.rows is None and "Outlet 200" not in repr(redacted) and "secret.csv" not in repr(redacted)
    restrict(shops, "secret.csv", Audience())
    assert ask(shops, IN_OSLO, user=django_user_model.objects.create_user("rita")).record.rows == RowCount(12, 12)


def test_each_documents_rows_are_shown_and_counted_apart(make_collection, ask):
    staff = make_collection()
    upload(staff, "staff2023.csv", ["Name,Office", "Ann,Tromso", "Bob,Tromso", "Cid,Lund", "Eli,Lund", "Dan,Tromso"])
    upload(staff, "staff2024.csv", ["Name,Office", "Ann,Tromso", "Bob,Oslo", "Cid,Lund", "Eli,Lund", "Eve,Tromso"])
    record = ask(staff, "How many people are in Tromso?").record
    excerpts = {each.path: [said.sentence.text[6:9] for said in each.statements] for each in sections(record)}
    assert sorted(excerpts.values()) == [["Ann", "Bob", "Dan"], ["Ann", "Eve"]] and all(excerpts)
    (notice,) = map(str, record.notices)
    assert record.confidence == "low" and "staff2023.csv (3)" in notice and "staff2024.csv (2)" in notice

    agreed = ask(staff, "How many people are in Lund?").record
    assert (agreed.rows, agreed.confidence, agreed.notices) == (RowCount(2, 2), "high", ())


def test_a_long_table_leaves_room_for_another_documents_rows(shops, ask):
    upload(shops, "new.csv", outlets(range(201, 204)))
    run = ask(shops, "List all shops in Bergen")
    assert run.record.rows == RowCount(111, 50)
    assert sorted(len(section.statements) for section in sections(run.record)) == [3, 47]


@pytest.mark.parametrize("remembered", [1, execution.TURNS_REMEMBERED])
def test_asking_for_more_lists_the_next_rows(shops, ask, monkeypatch, remembered):
    monkeypatch.setattr(execution, "TURNS_REMEMBERED", remembered)
    runs = [ask(shops, "List all shops in Bergen")]
    for _ in range(3):
        runs.append(ask(shops, "Tell me more", follows=runs[-1]))
    *pages, after = runs
    counts = [(run.record.rows, run.record.confidence) for run in pages]
    assert counts == [(RowCount(108, *page), "high") for page in ((50, 0), (50, 50), (8, 100))]
    assert row_count(pages[-1]) == "Showing 101–108 of 108 matching rows"
    expected = [f"Shop: Outlet {n}; City: Bergen; Area: {1000 + n}" for n in range(120) if n % 10]
    assert [text for run in pages for text in listed(run)] == expected
    assert after.record.confidence == "low"
    assert "All the matching rows have been shown." in map(str, after.record.notices)


def test_a_follow_up_selects_by_its_own_words(shops, ask):
    record = ask(shops, "And in Oslo?", follows=ask(shops, "List all shops in Bergen")).record
    assert (record.rows, record.confidence) == (RowCount(12, 12), "low")


def test_one_fact_is_looked_up_without_reading_the_table(make_collection, ask, monkeypatch):
    lines = [*outlets(range(60)), "Kiosk,Molde,7", *outlets(range(60, 120))[1:], "Stall,Molde,9"]
    shops = upload(make_collection(), "shops.csv", lines)
    assert ask(shops, "Which is in Molde?", limit=1).record.rows == RowCount(2, 2)
    monkeypatch.delattr(PostgresCorpus, "layouts")
    assert "Area: 1030" in ask(shops, "What is the area of Outlet 30?").record.answer


def test_a_table_that_is_too_long_is_not_counted(shops, ask, monkeypatch):
    monkeypatch.setattr(tables, "MOST_CHARS", 100)
    record = ask(shops, IN_OSLO).record
    assert (record.rows, record.confidence) == (None, "low")
    assert "There are too many rows to read them all, so more may match." in map(str, record.notices)


def test_a_row_that_runs_through_passages_is_whole(make_collection, ask):
    note = "The roof needs work. " * 90
    lines = ["Shop,City,Note", f"Alfa,Oslo,{note}", "Beta,Oslo,Fine", "Delta,Bergen,Fine"]
    run = ask(upload(make_collection(), "shops.csv", lines), IN_OSLO)
    assert listed(run) == [f"Shop: Alfa; City: Oslo; Note: {note.strip()}", "Shop: Beta; City: Oslo; Note: Fine"]
    assert len(run.record.sentences[0].citations) > 1 and cites_kept_passages_exactly(run.record)


def test_headings_answer_only_a_question_that_enumerates_them(make_collection, ask):
    guide = make_collection([{"source": "guide", "text": GUIDE}])
    styles = ["PageNumberPagination", "OffsetPagination", "CursorPagination"]
    record = ask(guide, "Which pagination styles are there?").record
    assert [(each.text, each.kind) for each in record.sentences] == [(style, "heading") for style in styles]
    assert record.confidence == "high" and cites_kept_passages_exactly(record)

    sentences = ask(guide, "Which pagination styles take an offset?").record.sentences
    assert [each.text for each in sentences[-3:]] == styles
    assert any("a limit and an offset" in each.text for each in sentences[:-3])

    assert not ask(guide, "How do I set the pagination style?").record.answer.endswith("\n".join(styles))


def test_headings_are_counted_only_where_they_are_what_is_counted(make_collection, ask):
    guide = make_collection([{"source": "guide", "text": GUIDE}])
    counted = ask(guide, "How many pagination styles are there?").record.sentences
    assert [each.kind for each in counted] == ["heading"] * 3
    other = ask(guide, "How many cursors does pagination take?").record.sentences
    assert other and "heading" not in {each.kind for each in other}


MEMBERS = {
    "tickets": "# Tickets\n\n## Types of ticket\n\n### Single\n\nOne trip.\n\n### Return\n\nTwo trips.\n\n"
    "### Season ticket\n\nA year.\n\n### Sharing a ticket with a friend\n\nAsk first.",
    "guards": "# Guards\n\n## Reference\n\n### LetAnyone\n\nThis guard class lets all in.\n\n"
    "### NeedsLogin\n\nThis guard class wants a user.\n\n### StaffOnly\n\nThis guard class wants staff.",
    "writers": "# Output\n\n## Reference\n\n### CsvWriter\n\nA writer of commas.\n\n"
    "### XmlWriter\n\nTags.\n\n### PdfWriter\n\nPages.",
    "settings": "# Settings\n\n## WRITERS\n\nA list of all the writers. List the writers that you use.",
    "打包": "# 打包\n\n## 参数\n\n### --fast\n\n让 pack 更快。\n\n"
    "### --dry\n\n让 pack 试运行。\n\n### --all\n\n让 pack 处理全部。",
}


@pytest.mark.parametrize(
    ("question", "members"),
    [
        ("what kinds of ticket are there", ["Single", "Return", "Season ticket", "Sharing a ticket with a friend"]),
        ("what guard classes come built in?", ["LetAnyone", "NeedsLogin", "StaffOnly"]),
        ("list all the writers", ["CsvWriter", "XmlWriter", "PdfWriter"]),
        ("pack 有哪些参数", ["--fast", "--dry", "--all"]),
    ],
)
def test_headings_of_any_near_document_answer_a_request_for_a_list(make_collection, ask, question, members):
    record = ask(make_collection([{"source": name, "text": text} for name, text in MEMBERS.items()]), question).record
    assert ([each.text for each in record.sentences], record.confidence) == (members, "high")
    assert cites_kept_passages_exactly(record)


@pytest.mark.parametrize(
    ("text", "confidence"),
    [
        ("The kinds of bread that there are depend on the season.", "low"),
        ("The kinds of bread that there are include rye, spelt and wheat.", "high"),
    ],
)
def test_a_sentence_is_a_sure_list_only_if_it_enumerates(make_collection, ask, text, confidence):
    bakery = make_collection([{"source": "bread", "text": text}, {"source": "guide", "text": GUIDE}])
    record = ask(bakery, "What kinds of bread are there?").record
    assert (record.answer, record.confidence) == (text, confidence)


def test_a_comparison_that_selects_no_rows_is_named(make_collection, ask):
    text = (
        "# Depots\n\n"
        + "The yard is swept daily. " * 20
        + "\n\n| Depot | Vans |\n|---|---|\n| Lund | 9 |\n| Moss | 70 |"
    )
    depots = upload(make_collection(), "depots.md", [text])
    record = ask(depots, "list depots with more than 50 vans").record
    assert record.confidence == "low"
    assert "These words were not used to select the rows: more than 50." in map(str, record.notices)


def test_a_follow_up_that_narrows_keeps_the_earlier_conditions(make_collection, ask):
    lines = [f"Outlet {n},{('Oslo', 'Bergen', 'Molde')[n % 3]},{'Leased' if n % 2 else 'Owned'}" for n in range(12)]
    shops = upload(make_collection(), "shops.csv", ["Shop,City,Tenure", *lines])
    both = ask(shops, "List all shops in Oslo and Bergen")
    leased = ask(shops, "Which of them are leased?", follows=both)
    in_oslo = ask(shops, "And only those in Oslo", follows=leased)
    assert [run.record.rows for run in (both, leased)] == [RowCount(8, 8), RowCount(4, 4)]
    assert listed(in_oslo) == [f"Shop: Outlet {n}; City: Oslo; Tenure: Leased" for n in (3, 9)]


def test_a_row_is_related_to_no_other_document(shops, ask):
    upload(shops, "parking.md", ["# Parking", "", "The area behind each outlet is for parking."])
    record = ask(shops, "What is the area of Outlet 30?", limit=50).record
    assert "parking.md" in {item.passage.source for item in record.evidence}
    assert "Area: 1030" in record.answer and not related(record)
