"""Restrictions follow content and folders, however files are moved about in a watched folder."""

import json
import shutil
from datetime import timedelta

import pytest
from django.utils import timezone

from search import access
from search.ingest import actions
from search.restrictions.actions import confirm, restrict
from search.restrictions.audience import Audience
from tests.people.folders import Watched

PAY = "The director earns 900,000 a year. Her bonus is paid in March. The board reviews all salaries in May."
REVIEWS = "Tom was warned twice for lateness. His contract ends in June unless his manager objects."
LUNCH = "Lunch is served at noon in the canteen on the second floor."
PARKING = "Visitors park in lot B, behind the warehouse."
NEWS = "Three people in sales will be let go in autumn."


@pytest.fixture
def notes(make_collection):
    return make_collection()


@pytest.fixture
def rita(person, notes):
    return person("rita", notes)


@pytest.fixture
def hana(person, notes):
    return person("hana", notes)


@pytest.fixture
def folder(notes, hana, tmp_path):
    restrict(notes, "docs/hr/", Audience(frozenset({hana.pk})), prefix=True)
    watched = Watched(notes, tmp_path / "docs", {"hr/pay.md": PAY, "hr/reviews.md": REVIEWS, "team/lunch.md": LUNCH})
    watched.sync()
    return watched


@pytest.fixture
def seen(notes):
    return lambda user: {document.source.removeprefix("docs/") for document in access.documents(user, notes)}


def holds(notes):
    return dict(notes.restrictions.filter(undecided=True).values_list("source", "follows"))


def test_a_file_that_is_edited_and_renamed_stays_the_same_restricted_document(folder, notes, rita, hana, seen, ask):
    before = notes.documents.get(source="docs/hr/pay.md").pk
    (folder.root / "hr/pay.md").unlink()
    folder.write({"money.md": f"{PAY} It rises next year.", "parking.md": PARKING})
    folder.sync()
    assert seen(rita) == {"team/lunch.md", "parking.md"} and "money.md" in seen(hana)
    assert notes.documents.get(source="docs/money.md").pk == before and not holds(notes)
    assert "900" not in str(ask(notes, "What does the director earn?", rita).record)


def test_copies_are_restricted_and_excerpts_are_held(folder, notes, rita, hana, seen):
    folder.write({"copy.md": PAY, "page.html": f"<p>{PAY.upper()}", "part.md": f"{PAY[:65]} {NEWS}", "new.md": PARKING})
    folder.sync()
    assert seen(rita) == {"team/lunch.md", "new.md"}
    assert {"copy.md", "page.html"} < seen(hana) and holds(notes) == {"docs/part.md": "docs/hr/pay.md"}


def test_a_copy_that_arrives_with_its_original_is_restricted(folder, rita, hana, seen):
    folder.write({"a.md": NEWS, "hr/news.md": NEWS})
    folder.sync()
    assert seen(rita) == {"team/lunch.md"} and {"a.md", "hr/news.md"} < seen(hana)


def test_restricted_text_that_is_saved_over_an_open_file_is_kept_from_readers(folder, rita, seen):
    folder.write({"team/lunch.md": f"{LUNCH} {REVIEWS}"})
    folder.sync()
    assert not seen(rita)


@pytest.mark.parametrize("days", [0, 40])
def test_a_file_that_leaves_and_comes_back_elsewhere_is_still_restricted(folder, notes, rita, hana, seen, days):
    folder.move("hr/pay.md", "../pay.md")
    folder.sync()
    then = timezone.now() - timedelta(days=days)
    notes.departures.update(left=then)
    notes.documents.withdrawn().update(withdrawn=then)
    actions.delete_expired()
    folder.move("../pay.md", "team/money.md")
    folder.sync()
    assert seen(rita) == {"team/lunch.md"} and "team/money.md" in seen(hana)


@pytest.mark.parametrize("syncs", ["one", "rename first", "away first"])
def test_a_new_file_in_a_renamed_folder_is_restricted(folder, notes, rita, hana, seen, syncs):
    folder.move("hr", "../away")
    if syncs == "away first":
        folder.sync()
    folder.move("../away", "people")
    if syncs == "rename first":
        folder.sync()
    folder.write({"people/2027/news.md": NEWS, "visitors/parking.md": PARKING})
    folder.sync()
    assert seen(rita) == {"team/lunch.md", "visitors/parking.md"} and "people/2027/news.md" in seen(hana)
    assert list(notes.restrictions.values_list("source", flat=True)) == ["docs/hr/", "docs/people/"]


def test_a_renamed_parent_takes_along_only_its_restricted_part(notes, rita, hana, seen, tmp_path):
    restrict(notes, "docs/oslo/hr/", Audience(frozenset({hana.pk})), prefix=True)
    folder = Watched(notes, tmp_path / "docs", {"oslo/hr/pay.md": PAY, "oslo/lunch.md": LUNCH})
    folder.sync()
    folder.move("oslo", "norway")
    folder.write({"norway/hr/news.md": NEWS, "norway/parking.md": PARKING})
    folder.sync()
    assert seen(rita) == {"norway/lunch.md", "norway/parking.md"} and len(seen(hana)) == 4


def test_a_copied_folder_and_a_renamed_empty_one_are_held(folder, notes, rita, seen):
    restrict(notes, "docs/legal/", Audience(), prefix=True)
    (folder.root / "legal").mkdir()
    shutil.copytree(folder.root / "hr", folder.root / "hr copy")
    folder.write({"hr copy/news.md": NEWS})
    folder.sync()
    folder.move("legal", "law")
    folder.sync()
    folder.write({"law/suit.md": "We are being sued over the warehouse."})
    folder.sync()
    assert seen(rita) == {"team/lunch.md"}
    assert holds(notes) == {"docs/hr copy/": "docs/hr/", "docs/law/": "docs/legal/"}


def test_new_lines_of_a_renamed_jsonl_file_are_restricted(folder, rita, hana, seen):
    lines = [json.dumps({"id": number, "text": text}) for number, text in enumerate([NEWS, PARKING])]
    folder.write({"hr/rows.jsonl": lines[0]})
    folder.sync()
    (folder.root / "hr/rows.jsonl").unlink()
    folder.write({"table.jsonl": "\n".join(reversed(lines))})
    folder.sync()
    assert seen(rita) == {"team/lunch.md"} and {"table.jsonl#0", "table.jsonl#1"} < seen(hana)


def test_owners_are_told_what_a_sync_cannot_tell_and_decide(folder, notes, owner, rita, hana, seen, signed_in, api):
    (folder.root / "hr/pay.md").unlink()
    folder.write({"rewritten.md": NEWS, "parking.md": PARKING})
    folder.sync()
    folder.move("parking.md", "visitors.md")
    folder.sync()
    assert seen(rita) == {"team/lunch.md"} and seen(hana) == {"team/lunch.md", "hr/reviews.md"}
    browser = signed_in(owner)
    assert "2 files or folders may have come from restricted ones" in browser.get("/c/notes/").text
    assert "may have come from" not in signed_in(hana).get("/c/notes/").text
    rewritten, visitors, _rule = api.get("/api/v1/collections/notes/restrictions/").json()["results"]
    assert (visitors["source"], visitors["undecided"], visitors["follows"]) == (
        "docs/visitors.md",
        True,
        "docs/hr/pay.md",
    )

    browser.post(f"/c/notes/restrictions/{rewritten['id']}/confirm/")
    browser.post(f"/c/notes/restrictions/{visitors['id']}/lift/")
    folder.write({"visitors.md": f"{PARKING} It is free."})
    folder.sync()
    assert seen(rita) == {"team/lunch.md", "visitors.md"} and "rewritten.md" in seen(hana)
    assert "may have come from" not in browser.get("/c/notes/").text


def test_a_copy_that_an_owner_has_opened_stays_open_when_it_is_edited(folder, notes, rita, seen):
    folder.write({"copy.md": PAY})
    folder.sync()
    notes.restrictions.get(source="docs/copy.md").delete()
    folder.write({"copy.md": f"{PAY} This is public."})
    folder.sync()
    assert "copy.md" in seen(rita)


@pytest.mark.parametrize("ending", ["", " Signed on Monday."])
def test_a_filled_in_form_that_is_saved_over_its_open_template_is_kept_from_readers(folder, rita, seen, ending):
    form = " ".join(f"Clause {number} of the offer applies." for number in range(30))
    folder.write({"team/offer.md": form})
    folder.sync()
    folder.write({"hr/offer.md": f"{form} {PAY}"})
    folder.sync()
    assert "team/offer.md" in seen(rita)
    folder.write({"team/offer.md": f"{form} {PAY}{ending}"})
    folder.sync()
    assert seen(rita) == {"team/lunch.md"}


def test_a_folder_that_is_synced_in_the_middle_of_its_move_is_held(folder, notes, rita, seen):
    folder.move("hr/pay.md", "people/pay.md")
    folder.sync()
    folder.move("hr/reviews.md", "people/reviews.md")
    folder.write({"people/news.md": NEWS})
    folder.sync()
    assert seen(rita) == {"team/lunch.md"} and holds(notes) == {"docs/people/": "docs/hr/"}


def test_an_overwritten_version_is_still_restricted(folder, rita, hana, seen):
    folder.write({"hr/pay.md": NEWS})
    folder.sync()
    folder.write({"team/2026.md": PAY})
    folder.sync()
    assert seen(rita) == {"team/lunch.md"} and "team/2026.md" in seen(hana)


def test_a_restriction_on_some_names_moves_with_their_folder(folder, notes, rita, seen):
    restrict(notes, "docs/team/salary-", Audience(), prefix=True)
    folder.move("team", "staff")
    folder.write({"staff/salary-2027.md": NEWS})
    folder.sync()
    assert seen(rita) == {"staff/lunch.md"}


def test_a_jsonl_file_and_its_copy_that_arrive_together_are_restricted(folder, rita, seen):
    line = json.dumps({"source": "news", "text": NEWS})
    folder.write({"hr/rows.jsonl": line, "copy.jsonl": line})
    folder.sync()
    assert seen(rita) == {"team/lunch.md"}


def test_a_file_that_quotes_two_restricted_ones_needs_two_decisions(folder, notes, hana, seen):
    restrict(notes, "docs/board/", Audience(), prefix=True)
    folder.write({"board/news.md": NEWS, "mixed.md": f"{NEWS} {REVIEWS}"})
    folder.sync()
    assert confirm(notes, notes.restrictions.get(follows="docs/hr/reviews.md").pk)
    assert "mixed.md" not in seen(hana) and holds(notes) == {"docs/mixed.md": "docs/board/news.md"}


def test_open_files_that_return_before_restricted_ones_are_open(folder, notes, rita, seen):
    folder.write({"hr/README.md": NEWS, "team/README.md": PARKING})
    folder.sync()
    for name in ("hr", "team"):
        folder.move(name, f"../{name}")
    folder.sync()
    folder.move("../team", "team")
    folder.sync()
    assert seen(rita) == {"team/lunch.md", "team/README.md"} and notes.restrictions.count() == 1


def test_a_copied_folder_whose_files_were_all_rewritten_is_held(folder, notes, rita, seen):
    folder.write({"hr2027/pay.md": NEWS, "hr2027/reviews.md": "Nadia is on probation.", "visitors/pay.md": PARKING})
    folder.sync()
    assert seen(rita) == {"team/lunch.md", "visitors/pay.md"} and holds(notes) == {"docs/hr2027/": "docs/hr/"}


def test_an_open_file_with_a_copy_in_a_restricted_folder_stays_open_when_renamed(folder, rita, seen):
    folder.write({"hr/lunch.md": LUNCH})
    folder.sync()
    folder.move("team/lunch.md", "team/canteen.md")
    folder.sync()
    assert seen(rita) == {"team/canteen.md"}
