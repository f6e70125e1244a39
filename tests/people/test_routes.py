"""Every route, as someone who has no business there. A new route is walked without being named here."""

from django.apps import apps
from django.contrib.auth.models import User
from django.test import Client

from search.collections import actions as collections
from search.restrictions.actions import restrict
from search.restrictions.audience import Audience
from tests.people import world
from tests.people.routes import is_inline, routes, said
from tests.search.samples import OFFICES
from whetstone.accounts.actions import create_token

# All that answers a visitor who may read no collection.
OPEN = {
    "healthz",
    "healthz/live",
    "favicon.ico",
    "opensearch.xml",
    "language/",
    "accounts/login/",
    "accounts/link/<str:secret>/",
    "join/<str:secret>/",
    "api/v1/",
    "collections/",
    "history/",
    "feedback/",
    "feedback/erase/",
}
# Their names are not of private things.
IMPERSONAL = {"secret", "author", "provider_id"}
NOT_PAGES = ("admin/", "api/v1/schema/")  # with names of their own, or slow
FOR_OPERATORS = ("admin/", "settings/", "metrics", "store/moderation/", "api/v1/groups/", "api/v1/store/reports/")
SKIPPED = {"accounts/logout/", "admin/logout/", "api/v1/schema/"}  # they would end the walk, or are slow and public


def refuses(response):
    place = response.get("Location", "")
    return response.status_code in (401, 403, 404, 405) or place.startswith(("/accounts/login/", "/admin/login/"))


def rows():
    """Of the apps that hold collections and what is learned from them, and of credentials."""
    models = [
        each for app in ("search", "sources", "feedback", "agents") for each in apps.get_app_config(app).get_models()
    ]
    models.remove(apps.get_model("search.TableStamp"))  # which also moves with a write that changes no row
    models += map(apps.get_model, ("auth.Group", "accounts.Token"))
    return {(model.__name__, repr(row)) for model in models for row in model.objects.values_list()}


def test_outsiders_learn_nothing_and_change_nothing(make_collection, api, owner, person, signed_in):
    notes = make_collection(OFFICES[:1], name="Nightjar papers")
    world.plant(notes, api)
    restrict(notes, "elsewhere", Audience())
    person("rita", notes)
    (run, *_), template = world.use_everything(notes, api)
    names = world.names_in(notes, run, template)
    sam = person("sam")
    collections.create(sam, "other")
    browser, token = signed_in(sam), {"Authorization": f"Bearer {create_token(sam)}"}
    body = {"collection": "notes", "run": run, "username": "rita", "question": world.QUESTION, "role": 30}
    insider, visitor, faults = signed_in(owner), Client(), []

    # The names are right: whoever owns the things finds them. And no page needs more than the policy allows.
    User.objects.filter(pk=owner.pk).update(is_staff=True)
    for route in (each for each in routes() if "get" in each.methods and not each.pattern.startswith(NOT_PAGES)):
        response = insider.get(route.path(names))
        assert response.status_code != 404 or not {*route.names} - IMPERSONAL, route
        assert "unsafe" not in response["Content-Security-Policy"], route
        assert not (response.get("Content-Type", "").startswith("text/html") and is_inline(said(response))), route

    Client(headers=token).get("/api/v1/wallet/")  # notes the token's use, and pays his welcome
    before = {row for row in rows() if row[0] != "Tally"}
    for route in (each for each in routes() if each.pattern not in SKIPPED):
        private = {*route.names} - IMPERSONAL or route.pattern.startswith(FOR_OPERATORS)
        for method in route.methods[-1:] if route.pattern.startswith("admin/") else route.methods:
            for client, must_refuse in ((visitor, route.pattern not in OPEN), (browser, private)):
                kind = {"content_type": "application/json"} if route.pattern.startswith("api/") else {}
                response = getattr(client, method)(
                    route.path(names), body if method in ("get", "post") else "{}", **kind
                )
                if response.status_code >= 500 or world.SECRET.search(said(response)):
                    faults.append(("leaks", method, route.pattern, response.status_code))
                elif must_refuse and not refuses(response):
                    faults.append(("admits", client is browser, method, route.pattern, response.status_code))
    for path, request in world.asking(run):
        for client in (visitor, Client(headers=token)):
            response = client.post(path, request, "application/json", headers={"Accept": "application/json"})
            if world.SECRET.search(text := said(response)) or not (refuses(response) or '"isError":true' in text):
                faults.append(("answers", path, text))
    assert not faults, "\n".join(map(str, faults))
    assert before <= rows()
    assert not notes.runs.exclude(user=owner).exists()
    assert notes.roles().keys() == {owner.pk, notes.memberships.get().user_id}
