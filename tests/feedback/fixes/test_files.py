"""Importing and exporting verified answers."""

import csv
import io
import json
import random
from zipfile import ZipFile

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from feedback import downloads, refresh
from feedback.fixes import files
from feedback.models import Fix
from search import limits
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from tests.feedback.fixes.conftest import HANDBOOK
from tests.feedback.fixes.driving import WIFI, answer, corrected, written
from whetstone.accounts import export

PINNED = "/api/v1/collections/notes/pinned/"
PORTABLE = ("question", "wordings", "text", "sources", "inherits", "state", "orphaned")
ENGLISH = [
    ("Where’s the café?", "Ground floor; left, by the “Zoë” sign.\n\n| a | b |\n| 1 | 2 |\n| 3 | 4 |\n| 5 | 6 |")
]
CHINESE = [
    ("年假有多少天？", "正式员工每年有十五天年假。\n请提前申请。"),
    ("食堂在哪里？", "食堂在一楼，中午十二点开门。"),
]


def sheet(rows, header=("question", "answer"), separator=",", above=""):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([header, *rows] if header else rows)
    return above + text.getvalue()


def upload(content):
    return SimpleUploadedFile("answers.csv", content if isinstance(content, bytes) else content.encode())


def send(api, content, slug="notes"):
    return api.post(f"/api/v1/collections/{slug}/pinned/import/", {"file": upload(content)}, format="multipart").json()


def counts(reply):
    return reply["added"], reply["replaced"], reply["unchanged"]


def listed(api, slug="notes", state="all"):
    rows = api.get(f"/api/v1/collections/{slug}/pinned/?state={state}").json()["results"]
    return [{name: row[name] for name in PORTABLE} for row in rows]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("rows", "encoding", "options"),
    [
        (ENGLISH, "utf-8", {}),
        (ENGLISH, "utf-8", {"header": None}),
        (ENGLISH, "cp1252", {"header": ("QUESTION", " Answer: ")}),
        (ENGLISH, "utf-16", {"above": "Our FAQ, 2026\r\n\r\n"}),
        (CHINESE, "utf-8-sig", {"header": ("问题", "答案")}),
        (CHINESE, "gbk", {"header": ("问题", "回答"), "above": "常见问题\r\n"}),
    ],
)
def test_a_sheet_reads_the_same_however_it_is_saved(rows, encoding, options, separator):
    text = sheet([rows[0], ("", ""), (), *rows[1:]], separator=separator, **options)
    drafts = files.read(upload(text.encode(encoding))).drafts.values()
    assert [(draft.question, draft.text) for draft in drafts] == rows


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "no answers"),
        ("question,answer\n", "no answers"),
        ("Topic,Remark\nTea,Yes\n", "no header"),
        ("question,answer\nTea?,Yes\n\nCake?,Yes, on Fridays\n", "Row 4: It has more cells"),
        ('question,answer\nTea?,"Yes\nCake?,No\n', "line 2 is never closed"),
        ("question,answer,Reply\nTea?,Yes,No\n", "Row 1: Two columns"),
        ("question,answer,state\nTea?,Yes,draft\n", "Row 2: state"),
        ('{"question": "Tea?", "text": "Yes"}\n{"question"\n', "Row 2: This line is not JSON"),
        ('{"question": "Tea?", "sorces": []}\n', "Row 1: sorces"),
        (b"PK\x03\x04", "workbook"),
        pytest.param(sheet([("Tea?", "Yes")] * (limits.ANSWERS_PER_IMPORT + 1)), "at most 2000", id="rows"),
        pytest.param(b"x" * (limits.IMPORT_MB * 2**20 + 1), "larger than", id="size"),
    ],
)
def test_an_unreadable_file_names_the_cause(content, said):
    with pytest.raises(ValidationError, match=said):
        files.read(upload(content))


@given(st.text("'=+-@ \tx＝", max_size=6))
def test_the_formula_guard_comes_off(text):
    ((cell,),) = csv.reader(io.StringIO(downloads.csv_rows(["a"], [{"a": text}])))
    assert downloads.unguard(cell) == text and not cell.lstrip().startswith(("=", "+", "-", "@", "＝"))


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (("Cake?", "No", "nowhere", ""), "There is no document “nowhere”"),
        (("Cake?", "No", "", "nowhere"), "It inherits the restrictions of “nowhere”"),
        (("Cake?", "", "", ""), "An answer needs"),
        (("", "No", "", ""), "Give the question"),
        (("tea", "No", "", ""), "Row 2 has the same question"),
        (("Cake?", "x" * 5001, "", ""), "An answer can have at most"),
    ],
)
def test_one_bad_row_imports_nothing(handbook, api, row, said):
    reply = send(api, sheet([("Tea?", "Yes\nAlways", "", ""), row], ("question", "answer", "source", "inherits")))
    assert f"Row 3: {said}" in str(reply) and not Fix.objects.exists()


def test_a_plain_sheet_is_served_and_a_changed_row_replaces_its_answer(handbook, api, person):
    header = ("Question", "Answer", "Notes")
    first = send(api, sheet([("Tea?", "Yes", "old"), ("Cake?", "No", ""), ("Cake?", "No", "")], header))
    assert counts(first) == (2, 0, 1) and first["ignored_columns"] == ["Notes"]
    assert counts(send(api, sheet([("tea", "Yes"), ("Cake?", "On Fridays")]))) == (0, 1, 1)
    assert [counts(send(api, sheet([("Tea?", name)]))) for name in ("Zoë", "Zoe\u0308")] == [(0, 1, 0), (0, 0, 1)]
    assert answer(person("rita"), "Cake?")["text"] == "On Fridays" and len(listed(api, state="in_force")) == 2


def test_two_rows_can_split_an_answers_wordings(handbook, api):
    api.post(PINNED, {"question": "Tea?", "wordings": ["Cake?"], "text": "Yes"})
    for expected in ((0, 2, 0), (0, 0, 2)):
        assert counts(send(api, sheet([("Tea?", "Yes"), ("Cake?", "No")]))) == expected
        assert [answer(api, question)["text"] for question in ("Tea?", "Cake?")] == ["Yes", "No"]


def random_answer(chance, number):
    def words():
        pieces = ["=1+1", "'", "'=", "- a", "@b", '"', ",", ";", "\t", "|", "\n", "年假", "é", "😀", "\\", "007", "x"]
        return "".join(chance.choices(pieces, k=chance.randint(1, 6))).strip() or "x"

    def source(document):
        start = chance.randrange(4)
        return {"source": document["source"], "quote": " ".join(document["text"].split()[start : start * 2])}

    sources = [source(document) for document in chance.sample(HANDBOOK, chance.randint(0, 3))]
    return {
        "question": f"{words()} q{number}",
        "wordings": [f"{words()} q{number} w{at}" for at in range(chance.randint(0, 2))],
        "text": words() if not sources or chance.random() < 0.6 else "",
        "sources": sources,
        "inherits": [document["source"] for document in chance.sample(HANDBOOK, chance.randint(0, 2))],
    }


@pytest.mark.parametrize(("seed", "kind"), [(1, "csv"), (2, "csv"), (3, "jsonl")])
def test_an_export_imports_again_whole_and_only_once(handbook, make_collection, api, seed, kind):
    chance = random.Random(seed)
    for number in range(25):
        assert api.post(PINNED, random_answer(chance, number)).status_code == 201
    make_collection(HANDBOOK[::-1], "copy")
    before, exported = listed(api), api.get(f"{PINNED}?export={kind}").content
    done = [counts(send(api, exported, slug)) for slug in ("copy", "copy", "notes")]
    assert done == [(25, 0, 0), (0, 0, 25), (0, 0, 25)]
    assert listed(api, "copy") == listed(api) == before


def test_what_is_not_in_force_stays_so(handbook, make_collection, api, add):
    written(api, "It is bluebird42.", "visitors")
    written(api, "Level two.", "oslo", question="Where do I park in Oslo?")
    written(api, "Four crowns.", "mileage", question="What is paid for mileage?")
    api.delete(f"{PINNED}{Fix.objects.first().pk}/")
    changed = [{"source": "visitors", "text": HANDBOOK[1]["text"].replace("bluebird42", "robin7")}]
    add(handbook, changed)
    api.delete(f"/api/v1/collections/notes/documents/{handbook.documents.get(source='oslo').pk}/")
    refresh.refresh(handbook.pk)
    copy, exported = (
        make_collection([*changed, *HANDBOOK[2:]], "copy"),
        api.get(f"{PINNED}?export=csv&state=all").content,
    )
    assert [counts(send(api, exported, "copy")) for _ in range(2)] == [(3, 0, 0), (0, 0, 3)]
    refresh.refresh(copy.pk)
    assert listed(api, "copy") == listed(api)
    assert [row["state"] for row in listed(api)] == ["retired", "needs_review", "needs_review"]


def test_inherited_restrictions_survive(handbook, make_collection, api, person):
    rita, copy = person("rita"), make_collection(HANDBOOK, "copy", public=True)
    for collection in (handbook, copy):
        restrict(collection, "visitors", Audience())
    written(api, "It is bluebird42.")
    send(api, api.get(f"{PINNED}?export=csv").content, "copy")
    assert answer(api, collection="copy")["verified"] and not answer(rita, collection="copy")["verified"]
    assert counts(send(api, sheet([(WIFI, "Still bluebird42.")]))) == (0, 1, 0)
    assert answer(api)["text"] == "Still bluebird42." and not answer(rita)["verified"]

    api.delete(f"/api/v1/collections/notes/documents/{handbook.documents.get(source='visitors').pk}/")
    third = make_collection(HANDBOOK, "third")
    send(api, api.get(f"{PINNED}?export=csv").content, "third")
    refresh.refresh(third.pk)
    assert [(row["state"], row["orphaned"]) for row in listed(api, "third")] == [("needs_review", True)]


def test_queries_grow_no_faster_than_rows(handbook, api):
    def queries(rows):
        with CaptureQueriesContext(connection) as captured:
            send(api, sheet([(f"Room {at}?", "Upstairs", "oslo") for at in rows], ("question", "answer", "source")))
        return len(captured)

    assert queries(range(10, 50)) <= 4 * queries(range(10)) and Fix.objects.count() == 50


def test_the_account_export_has_them(handbook, api, owner):
    corrected(api, "verify")
    with ZipFile(io.BytesIO(), "w") as archive:
        export._fill(archive, owner)
        lines = archive.read("collections/notes/answers.jsonl")
    assert json.loads(lines)["question"] == WIFI and counts(send(api, lines)) == (0, 0, 1)
    assert counts(api.post(f"{PINNED}import/", api.get(PINNED).json()["results"]).json()) == (0, 0, 1)
