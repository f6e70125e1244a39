"""What version 1 stored opens whole, from its backup and in place. Only commands and HTTP are used."""

import io
import json
import re
import shutil
import tempfile
import zipfile
from pathlib import Path

import pytest

from tests.stored.installation import MODEL_KEY, MODEL_URL, WATCHED, Installation, language_model, wait_for

STORED = Path(__file__).parent / "v1"
CREDENTIALS, REPLIES, TEMPLATE = (
    json.loads((STORED / f"{name}.json").read_text(encoding="utf-8")) for name in ("credentials", "replies", "template")
)
OWNERS = {"team": "ada", "travel": "ada", "prices": "bo", "shop": "owner"}
GARBLED = "expenses.md"  # valid UTF-8 that version 1 read as Windows-1252; the only document in `travel`

# Fields that time or an upgrade may change, by the route's ending.
CHANGING = {
    r"account/tokens/": {"last_used"},
    r"agent/": {"beliefs", "calls"},
    r"collections/\w+/": {"passages", "pending", "failed"},
    r"documents/(\d+/)?": {"updated"},
    r"sources/": {"location", "status", "error", "synced", "due", "changed"},
    r"trainings/": {"summary"},
    r"wallet/": {"balance", "held", "coming"},  # the nightly settlement pays a held price out
}
# Those that reading the garbled document again may change.
REREAD = {"text", "characters", "quote", "start", "end", "passage"}


@pytest.fixture
def site():
    with tempfile.TemporaryDirectory(prefix="whetstone-test-", dir="/tmp") as folder, language_model() as model:
        yield Installation(Path(folder), model, STORED)


def test_the_backup_restores_whole(site, subtests):
    site.run("restore", str(STORED / "backup.zip"))
    check(site, subtests, [a_folder_that_is_missing_keeps_its_documents])


def test_the_installation_upgrades_in_place(site, subtests):
    lay_out_version_1(site)
    check(
        site, subtests, [a_session_that_old_backups_hold_has_ended, learned_beliefs_stand, the_folder_is_still_watched]
    )


def lay_out_version_1(site):
    """Its home and database as they were, with no migration applied. The watched folder moves to the test's own."""
    shutil.copytree(STORED / WATCHED.name, site.folder / WATCHED.name)
    with zipfile.ZipFile(STORED / "backup.zip") as backup:
        backup.extractall(unpacked := site.folder / "unpacked")
    site.home.mkdir()
    (unpacked / "files").rename(site.home / "uploads")
    (unpacked / "secret-key").rename(site.home / "secret-key")
    made = json.loads((unpacked / "manifest.json").read_text())["created"]
    changes = [
        f"UPDATE public.sources_source SET location = '{site.folder / WATCHED.name}'",
        # Sessions expire and beliefs fade, so these are as old as they were on that day.
        f"UPDATE public.django_session SET expire_date = expire_date + (now() - '{made}')",
        f"UPDATE public.agents_review SET created = created + (now() - '{made}')",
    ]
    site.env["PATH"] = f"{site.env['WHETSTONE_PROGRAMS']}/conda/bin:{site.env['PATH']}"  # for psql
    options = ["--no-psqlrc", "--set=ON_ERROR_STOP=1", "--single-transaction", f"--file={unpacked / 'database.sql'}"]
    site.run("dbshell", "--", *options, *(f"--command={change}" for change in changes))


def check(site, subtests, own_checks):
    """One start of the site serves all checks. They run in this order, since the later ones change things."""
    checks = [
        the_api_replies_as_recorded,
        the_account_export_holds_as_much,
        only_standing_tokens_and_passwords_work,
        *own_checks,
        the_language_model_gets_its_key,
        both_languages_are_searched,
        restrictions_hold,
        old_runs_open_and_take_edits,
        the_garbled_document_is_mended,
        feedback_is_remembered,
        stored_corrections_reach_the_team,
        the_profile_sets_the_style,
        templates_apply_and_import,
        the_ledger_goes_on,
        the_trained_ranker_serves,
        the_tuned_encoder_serves,
        a_new_backup_holds_every_file,
    ]
    with site.up():
        people = {name: site.client(token) for name, token in CREDENTIALS["tokens"].items()}
        for slug, owner in OWNERS.items():
            people[owner].wait_until_idle(slug)
        for each in checks:
            with subtests.test(each.__name__):
                each(site, **people)


def differences(old, new, ignored=frozenset(), at=""):
    """What `new` has lost or changed. It may have more fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - ignored:
            yield from differences(old[key], new.get(key, "<missing>"), ignored, f"{at}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, ignored, f"{at}[{index}]")
    elif old != new:
        yield f"{at}: {old!r:.300} became {new!r:.300}"


def changing_fields(route, reply):
    fields = {field for ending, some in CHANGING.items() if re.search(f"{ending}$", route) for field in some}
    return fields | REREAD if GARBLED in json.dumps(reply) else fields


def recorded_run(name, question):
    """Its last version."""
    runs = [run for route, run in REPLIES[name].items() if route.startswith("runs/") and run["question"] == question]
    return max(runs, key=lambda run: run["created"])


def beliefs(agent, *states):
    return {belief["key"]: belief["state"] for belief in agent["beliefs"] if belief["state"] in states}


def sources(run):
    return [item["source"] for item in run["evidence"]]


def the_api_replies_as_recorded(site, **people):
    found = []
    for name, replies in REPLIES.items():
        for route, old in replies.items():
            new = people[name].read(route)
            if route == "wallet/entries/":  # a settlement may have added some
                new = new[-len(old) :]
            found += differences(old, new, changing_fields(route, old), f"{name}: {route}")
    assert not found, "\n".join(found)


def the_account_export_holds_as_much(site, ada, **_):
    old = zipfile.ZipFile(STORED / "account.zip")
    new = zipfile.ZipFile(io.BytesIO(ada.download("/api/v1/account/export/")))
    assert set(old.namelist()) <= set(new.namelist())
    for name in old.namelist():
        if "/files/" in name:
            assert new.read(name) == old.read(name), name
        elif name.endswith(".jsonl"):
            assert len(new.read(name).splitlines()) == len(old.read(name).splitlines()), name


def only_standing_tokens_and_passwords_work(site, eve, **_):
    assert site.client(CREDENTIALS["revoked"]).status("account/") == 401
    assert eve.status("account/") == 401  # the account was erased
    browser = site.client()
    browser.submit("/accounts/login/", username="ada", password=CREDENTIALS["password"])
    assert browser.read("account/")["username"] == "ada"


def a_session_that_old_backups_hold_has_ended(site, **_):
    browser = site.client()
    browser.cookies.set(site.operator.session().name, CREDENTIALS["session"])
    with pytest.raises(AssertionError, match="gave 401"):
        browser.read("account/")


def learned_beliefs_stand(site, dana, **_):
    assert beliefs(dana.read("agent/"), "firm").items() >= {"depth:deep": "firm"}.items()


def sync(ada):
    (source,) = ada.read("collections/team/sources/")
    ada.call("POST", f"collections/team/sources/{source['id']}/sync/")
    wait_for(lambda: ada.read("collections/team/sources/")[0]["status"] in ("synced", "failed"), "the sync")
    ada.wait_until_idle("team")
    return ada.read("collections/team/sources/")[0]["status"]


def document_ids(client):
    return {document["source"]: document["id"] for document in client.read("collections/team/documents/")}


def a_folder_that_is_missing_keeps_its_documents(site, ada, **_):
    assert sync(ada) == "failed"
    assert "handbook/leave.md" in sources(ada.ask("team", "What do I do if I am ill?", learn=False))


def the_folder_is_still_watched(site, ada, dana, **_):
    before = document_ids(ada)
    (site.folder / WATCHED.name / "hr" / "reviews.md").write_text("Pay is reviewed each April.")
    assert sync(ada) == "synced"
    after = document_ids(ada)
    assert after.pop("handbook/hr/reviews.md") and after == before
    assert "handbook/hr/reviews.md" not in document_ids(dana)


def the_language_model_gets_its_key(site, chen, **_):
    run = chen.ask("team", "Where do visitors park?", depth="fast", learn=False)
    assert run["answer"]["sentences"][0]["origin"] == "model"
    assert set(site.model.authorizations) == {f"Bearer {MODEL_KEY}"}
    page = site.operator.download("/settings/").decode()
    assert MODEL_URL in page and MODEL_KEY not in page
    site.operator.submit("/settings/disconnect/")  # from here on, answers are quoted


def both_languages_are_searched(site, dana, **_):
    assert "28 days" in dana.ask("team", "How many days of paid holiday are there?", learn=False)["answer"]["text"]
    assert "三十天" in dana.ask("team", "报销单须在多少天内提交？", learn=False)["answer"]["text"]


def restrictions_hold(site, **people):
    cases = [
        ("handbook/hr/salaries.md", "What is the bonus pool called?", {"ada", "chen"}),
        ("rooms.csv", "How many seats has the room Granite?", {"ada", "bo"}),
        ("merger", "When is the merger with Flint signed?", {"ada"}),
    ]
    for source, question, allowed in cases:
        runs = {name: people[name].ask("team", question, depth="fast") for name in ("ada", "bo", "chen", "dana")}
        assert {name for name, run in runs.items() if source in sources(run)} == allowed
    linked = f"runs/{recorded_run('chen', 'What does a senior grinder earn?')['id']}/"
    assert "61,500" in json.dumps(people["chen"].read(linked))
    assert "61,500" not in json.dumps(people["dana"].read(linked))


def old_runs_open_and_take_edits(site, ada, **_):
    old = recorded_run("ada", "How long do customers have to return a tool?")
    assert "Two weeks, since 2025." in site.operator.download(f"/runs/{old['id']}/").decode()
    new = ada.edit(old, {"op": "add_subquery", "text": "terms of sale"})
    assert new["parent"] == old["id"] and sources(new)[0] == "returns-2025"
    assert {"pin", "exclude", "add_subquery"} <= {edit["op"] for edit in new["edits"]}


def the_garbled_document_is_mended(site, ada, **_):
    (listed,) = ada.read("collections/travel/documents/")
    text = ada.read(f"collections/travel/documents/{listed['id']}/")["text"]
    assert listed["source"] == GARBLED and "won’t" in text and "â" not in text


def feedback_is_remembered(site, **people):
    cases = [
        ("chen", "team", "出差的晚餐每天能报销多少？", "三百元"),
        ("ada", "team", "How long do customers have to return a tool?", "14 days"),
        ("ada", "travel", "How much can I spend on food?", "€40 a day. We won’t pay"),  # a pin on a garbled passage
        ("bo", "travel", "Who pays for drinks in my hotel room?", "doesn’t refund the minibar"),  # a grade on one
    ]
    for name, slug, question, words in cases:
        best = people[name].ask(slug, question)["evidence"][0]
        assert words in best["text"] and best["shares"].keys() & {"feedback", "fix"}, question


def stored_corrections_reach_the_team(site, bo, dana, **_):
    returns = dana.ask("team", "How long do customers have to return a tool?", learn=False)["answer"]["text"]
    assert "14 days" in returns and "30 days" not in returns
    assert "€40 a day" in bo.ask("travel", "How much can I spend on food?", learn=False)["answer"]["text"]
    assert dana.ask("team", "How many days of holiday do I get?", learn=False)["answer"]["verified"]


def the_profile_sets_the_style(site, dana, **_):
    assert beliefs(dana.read("agent/"), "pinned", "denied") == {"format:bullets": "pinned", "length:short": "denied"}
    assert dana.ask("team", "Where do bicycles go?")["style"]["format"] == "bullets"


def templates_apply_and_import(site, bo, chen, **_):
    (bought,) = bo.read("templates/?author=ada")
    imported = chen.call("POST", "templates/", TEMPLATE)
    assert not list(differences(TEMPLATE, chen.read(f"templates/{imported['id']}/export/")))
    for client, template in ((bo, bought), (chen, imported)):
        run = client.ask("team", "Tell me about Project Heron")
        applied = client.call("POST", f"runs/{run['id']}/templates/{template['id']}/")
        assert "Who leads Project Heron?" in [step["text"] for step in applied["plan"]]
        assert [item["source"] for item in applied["evidence"] if item["pinned"]] == ["ingrid"]


def the_ledger_goes_on(site, **people):
    chen = people["chen"]
    (template,) = chen.read("templates/?author=ada")
    chen.call("POST", f"templates/{template['id']}/purchase/", {"price": 4})
    assert chen.read("wallet/")["balance"] == REPLIES["chen"]["wallet/"]["balance"] - 4
    for name in REPLIES:
        entries = people[name].read("wallet/entries/")
        assert people[name].read("wallet/")["balance"] == sum(entry["amount"] for entry in entries), name
    # What dana paid is still held for ada, or has since reached her.
    old, new = REPLIES["ada"]["wallet/"], people["ada"].read("wallet/")
    assert new["balance"] + new["coming"] >= old["balance"] + old["coming"] + 4


def under_release(client, slug, number, question):
    client.call("POST", f"collections/{slug}/releases/{number}/promote/")
    client.wait_until_idle(slug)
    return client.ask(slug, question, learn=False, limit=100)


def the_trained_ranker_serves(site, bo, **_):
    """The stock search puts a tool's index entry first. Nobody has judged anything about this tool."""
    added = [
        {"source": "index/pickaxe", "text": "Index: pickaxe, price, price of the pickaxe."},
        {"source": "pages/pickaxe", "text": "We sell one pickaxe for 45 euros."},
    ]
    bo.call("POST", "collections/prices/documents/", added)
    bo.wait_until_idle("prices")
    question = "What is the price of the pickaxe?"
    assert sources(bo.ask("prices", question, learn=False))[0] == "pages/pickaxe"
    assert sources(under_release(bo, "prices", 0, question))[0] == "index/pickaxe"


def the_tuned_encoder_serves(site, owner, **_):
    """It was trained to put a question nearer to the tool's page than to its index entry. Release 1 lacks it."""

    def lead(run):
        explained = owner.read(f"runs/{run['id']}/explanation/")["evidence"]
        cosines = {source: item["signals"].get("dense") for source, item in zip(sources(run), explained, strict=True)}
        return cosines["pages/saw"] - cosines["index/saw"]

    question = "What is the price of the saw?"
    tuned = lead(owner.ask("shop", question, learn=False, limit=100))
    assert tuned > lead(under_release(owner, "shop", 1, question)) + 0.01


def a_new_backup_holds_every_file(site, **_):
    """The tuned model's own file too, which a search may not have needed if the model was unpacked before."""
    site.run("backup", str(site.folder / "new.zip"))
    with zipfile.ZipFile(STORED / "backup.zip") as old, zipfile.ZipFile(site.folder / "new.zip") as new:
        files = [name for name in old.namelist() if name.startswith("files/")]
        assert any(name.startswith("files/models/") for name in files)
        assert {old.read(name) for name in files} <= {new.read(name) for name in new.namelist()}
