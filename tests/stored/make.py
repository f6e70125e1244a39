"""Build an installation with the checkout's code, and keep what it stores: python -m tests.stored.make FOLDER"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.stored import training
from tests.stored.installation import ENCODER, MODEL_KEY, MODEL_URL, WATCHED, Installation, language_model

DOCUMENTS = Path(__file__).parent / "documents"
USERS = ("owner", "ada", "bo", "chen", "dana")
OWNERS = {"team": "ada", "travel": "ada", "prices": "bo", "shop": "owner"}
PASSWORD = "made-up-password-of-ada"
OWN_ROUTES = ("account/", "account/tokens/", "collections/", "agent/", "templates/", "wallet/", "wallet/entries/")
COLLECTION_ROUTES = (
    *("", "members/", "groups/", "restrictions/", "sources/"),
    *("releases/", "trainings/", "training-settings/", "pinned/"),
)


def make(target):
    target.mkdir()
    shutil.copytree(DOCUMENTS / WATCHED.name, target / WATCHED.name)
    training.build_encoder(target / ENCODER)
    shutil.copytree(target / WATCHED.name, WATCHED)
    try:
        with tempfile.TemporaryDirectory(dir="/tmp") as folder, language_model() as model:
            site = Installation(Path(folder), model, target)
            with site.up():
                fill(site, target)
            site.run("backup", str(target / "backup.zip"))
    finally:
        shutil.rmtree(WATCHED)


def fill(site, target):
    tokens = {name: site.run("token", name) for name in (*USERS, "eve")}
    people = {name: site.client(token) for name, token in tokens.items()}
    credentials = {"tokens": tokens, **add_sign_ins(site, people)}
    add_collections(people)
    add_documents(site, people)
    add_feedback(people)
    add_profile(people["dana"])
    template = add_templates(people)
    add_releases(site, people)
    site.run("settle")
    people["dana"].call("POST", f"templates/{template}/purchase/", {"price": 4})  # its price is still held
    people["eve"].call("POST", "account/erasure/", {"username": "eve"})
    site.operator.submit("/settings/", model="stand-in", base_url=MODEL_URL, api_key=MODEL_KEY, context_tokens=8192)
    people["chen"].ask("team", "Where do visitors park?", depth="fast")
    for slug, owner in OWNERS.items():
        people[owner].wait_until_idle(slug)
    write_json(target / "credentials.json", credentials)
    write_json(target / "replies.json", record(people))
    write_json(target / "template.json", people["ada"].read(f"templates/{template}/export/"))
    (target / "account.zip").write_bytes(people["ada"].download("/api/v1/account/export/"))


def add_sign_ins(site, people):
    people["owner"].call("POST", "groups/", {"name": "finance", "members": ["chen"]})
    revoked = people["bo"].call("POST", "account/tokens/", {"name": "Lost laptop"})
    people["bo"].call("DELETE", f"account/tokens/{revoked['id']}/")
    people["bo"].call("POST", "account/tokens/", {"name": "夜间脚本"})
    browser = site.client()
    browser.download(site.run("login", "ada"))
    browser.submit("/accounts/", new_password1=PASSWORD, new_password2=PASSWORD)
    return {"revoked": revoked["token"], "password": PASSWORD, "session": browser.session().value}


def add_collections(people):
    people["owner"].call("DELETE", "collections/manual/")
    more = {"team": {"name": "Team 手册", "description": "How we work."}, "shop": {"encoder": ENCODER, "public": True}}
    for slug, owner in OWNERS.items():
        # As in the manual, Chinese is found by keywords, which spares the tests the multilingual models.
        people[owner].call("POST", "collections/", {"slug": slug, "languages": "english", **more.get(slug, {})})
        people[owner].call("PATCH", f"collections/{slug}/training-settings/", {"nightly": False})
    ada = people["ada"]
    for username, role in {"owner": "owner", "bo": "contributor", "dana": "reader", "eve": "reader"}.items():
        ada.call("POST", "collections/team/members/", {"username": username, "role": role})
    ada.call("POST", "collections/team/groups/", {"group": "finance", "role": "reader"})
    ada.call("POST", "collections/travel/members/", {"username": "bo", "role": "contributor"})
    ada.call(
        "POST", "collections/team/restrictions/", {"source": "handbook/hr/", "prefix": True, "groups": ["finance"]}
    )
    ada.call("POST", "collections/team/restrictions/", {"source": "rooms.csv", "users": ["bo"]})


def add_documents(site, people):
    ada = people["ada"]
    for path in sorted((DOCUMENTS / "uploaded").iterdir()):
        slug = "travel" if path.name == "expenses.md" else "team"
        ada.call("POST", f"collections/{slug}/documents/", files={"file": (path.name, path.read_bytes())})
    ada.call("POST", "collections/team/documents/", files={"file": ("broken.pdf", b"This is no PDF.")})
    notes = [
        {"source": "wifi", "text": "The guest network is called Pebble.", "url": "https://example.com/wifi"},
        {"source": "merger", "text": "The merger with Flint is signed in May.", "restricted_to": {}},
        {"source": "party", "text": "The summer party is on the roof."},
    ]
    ada.call("POST", "collections/team/documents/", notes)
    site.run("sources", "add", str(WATCHED), "--collection", "team")
    for slug in ("team", "travel"):
        ada.wait_until_idle(slug)


def passage(run, words):
    return next(item["passage"] for item in run["evidence"] if words in item["text"])


def add_feedback(people):
    ada, bo, chen, eve = (people[name] for name in ("ada", "bo", "chen", "eve"))
    run = ada.ask("travel", "How much can I spend on food?", limit=30)
    ada.edit(run, {"op": "pin", "passage": passage(run, "Dinner on a trip")})
    run = bo.ask("travel", "Who pays for drinks in my hotel room?", limit=30)
    bo.edit(run, {"op": "label", "passage": passage(run, "minibar"), "grade": 2})

    run = ada.ask("team", "How long do customers have to return a tool?")
    run = ada.edit(run, {"op": "pin", "passage": passage(run, "14 days")})
    run = ada.edit(run, {"op": "exclude", "passage": passage(run, "30 days")})
    sentence = run["answer"]["sentences"][0]["id"]
    run = ada.edit(run, {"op": "rewrite_sentence", "sentence": sentence, "text": "Two weeks, since 2025."})
    ada.edit(run, {"op": "rate", "value": 1})
    run = ada.ask("team", "How many days of holiday do I get?")
    ada.call("POST", "collections/team/pinned/", {"run": run["id"]})
    ada.ask("team", "And do unused days carry over?", session=run["session"])
    ada.ask("team", "When is the merger signed?", learn=False)

    run = bo.ask("team", "Where was the leader of Project Kestrel born?", depth="deep")
    bo.call("POST", f"runs/{run['id']}/signals/", {"kind": "open_citation", "passage": passage(run, "Bergen")})
    run = bo.edit(run, {"op": "add_subquery", "text": "Ingrid Solheim"})
    run = bo.edit(run, {"op": "cut", "position": 1})
    bo.call("POST", f"runs/{run['id']}/undo/")

    run = chen.ask("team", "出差的晚餐每天能报销多少？")
    chen.edit(run, {"op": "label", "passage": passage(run, "三百元"), "grade": 2}, {"op": "rate", "value": 1})
    run = chen.ask("team", "What does a senior grinder earn?")
    chen.edit(run, {"op": "label", "passage": passage(run, "Marigold"), "grade": 2})
    eve.edit(eve.ask("team", "What is the guest network called?"), {"op": "rate", "value": -1})

    bo.ask("team", "Where is the summer party?")
    (party,) = ada.read("collections/team/documents/?source=party")
    ada.call("DELETE", f"collections/team/documents/{party['id']}/")


def add_profile(dana):
    for question in ("When does the office open?", "Who leads Project Plover?", "How long is parental leave?") * 2:
        run = dana.ask("team", question, style={}, depth="deep")
        dana.edit(run, {"op": "style", "format": "bullets", "length": "short"})
    dana.wait_until_idle("team")
    dana.call("POST", "agent/rulings/", {"key": "format:bullets", "ruling": "pin"})
    dana.call("POST", "agent/rulings/", {"key": "length:short", "ruling": "deny"})
    dana.call("PATCH", "agent/", {"may_apply": True})


def add_templates(people):
    """Gives the id of one that has two versions, a pinned passage, a buyer, a review and a fork."""
    ada, bo = people["ada"], people["bo"]
    run = ada.ask("team", "Tell me about Project Kestrel")
    run = ada.edit(run, {"op": "add_subquery", "text": "Who leads Project Kestrel?"})
    run = ada.edit(run, {"op": "pin", "passage": passage(run, "Ingrid Solheim joined")})
    draft = ada.read(f"runs/{run['id']}/draft/") | {"title": "Projects", "tags": ["people"]}
    template = ada.call("POST", f"runs/{run['id']}/draft/", draft)["id"]
    route = f"templates/{template}/"
    ada.call("PUT", route, ada.read(f"{route}export/") | {"description": "项目及其负责人"})
    ada.call("PUT", f"{route}publication/", {"visibility": "collection", "price": 4, "version": 2})

    run = bo.ask("team", "Tell me about Project Plover")
    bo.read(f"runs/{run['id']}/templates/")
    bo.call("POST", f"{route}purchase/", {"price": 4})
    bo.edit(bo.call("POST", f"runs/{run['id']}/templates/{template}/"), {"op": "rate", "value": 1})
    bo.call("PUT", f"{route}reviews/", {"stars": 5, "text": "Finds the leader too."})
    bo.call("POST", f"{route}forks/")
    return template


def add_releases(site, people):
    for slug, trainings in training.PLANS.items():
        client = people[OWNERS[slug]]
        client.call("PATCH", "agent/", {"enabled": False})
        client.call("POST", f"collections/{slug}/documents/", training.catalogue())
        client.wait_until_idle(slug)
        for wordings, parts in trainings:
            training.grade_catalogue(client, slug, wordings)
            verdict = site.run("train", "--collection", slug, *(f"--part={part}" for part in parts))
            print(verdict)
        assert client.read(f"collections/{slug}/releases/")[0]["parts"], f"Nothing passed the gate in {slug}."


def record(people):
    """Replies by user and route. Of the many runs and events that trained a release, only the latest are kept."""
    routes = {name: [*OWN_ROUTES] for name in USERS}
    routes["owner"].append("groups/")
    for name in USERS:
        client = people[name]
        for template in client.read("templates/?only=mine"):
            routes[name] += [f"templates/{template['id']}/{part}" for part in ("", "export/", "reviews/")]
        runs = client.read("runs/")
        runs = runs[:2] + [run for run in runs[2:] if run["collection"] not in training.PLANS]
        versions = {version["id"] for run in runs for version in client.read(f"runs/{run['id']}/versions/")}
        routes[name] += [f"runs/{version}/" for version in sorted(versions)]
        routes[name].append("collections/team/documents/")
    for slug, owner in OWNERS.items():
        routes[owner] += [f"collections/{slug}/{route}" for route in COLLECTION_ROUTES]
        if slug not in training.PLANS:
            documents = people[owner].read(f"collections/{slug}/documents/")
            routes[owner] += [f"collections/{slug}/documents/{document['id']}/" for document in documents]
            routes[owner].append(f"collections/{slug}/feedback/")
    return {name: {route: people[name].read(route) for route in routes[name]} for name in USERS}


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    make(Path(sys.argv[1]).resolve())
