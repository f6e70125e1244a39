"""Every route of a collection, for every kind of caller."""

import pytest
from rest_framework.test import APIClient

from search.collections import actions
from search.models import Role
from tests.search.samples import OFFICES


@pytest.fixture
def collection(make_collection):
    return make_collection(OFFICES)


@pytest.fixture
def routes(collection, ask):
    base, job = "/api/v1/collections/notes/", collection.jobs.first().pk
    document = f"{base}documents/{collection.documents.first().pk}/"
    return {
        Role.READER: [
            ("get", base, None),
            ("get", f"{base}documents/", None),
            ("get", document, None),
            ("get", f"/api/v1/runs/{ask(collection, 'canteen').pk}/", None),
            ("post", "/api/v1/runs/", {"collection": "notes", "question": "canteen", "depth": "fast"}),
        ],
        Role.CONTRIBUTOR: [
            ("get", f"{base}jobs/", None),
            ("post", f"{base}jobs/{job}/retry/", None),
            ("delete", f"{base}jobs/{job}/", None),
            ("post", f"{base}documents/", []),
            ("delete", document, None),
        ],
        Role.OWNER: [
            ("patch", base, {"public": True}),
            ("get", f"{base}members/", None),
            ("post", f"{base}members/", {"username": "mia", "role": "contributor"}),
            ("delete", f"{base}members/mia/", None),
            ("delete", base, None),
        ],
    }


@pytest.fixture
def mia(django_user_model):
    return django_user_model.objects.create_user("mia")


def outcomes(client, routes):
    def status(method, url, body):
        code = getattr(client, method)(url, body).status_code
        return code if code in (401, 403, 404) or code >= 500 else "allowed"

    return [{status(*route) for route in group} for group in routes.values()]


def test_outsiders_learn_nothing(routes, api_as, mia):
    assert outcomes(APIClient(), routes) == [{401}] * 3
    assert outcomes(api_as(mia), routes) == [{404}] * 3
    assert api_as(mia).get("/api/v1/collections/").json()["count"] == 0


def test_each_role_may_do_its_part_and_no_more(collection, routes, api_as, api, mia):
    actions.add_member(collection, "mia")
    assert outcomes(api_as(mia), routes) == [{"allowed"}, {403}, {403}]
    actions.add_member(collection, "mia", Role.CONTRIBUTOR)
    assert outcomes(api_as(mia), routes) == [{"allowed"}, {"allowed"}, {403}]
    assert outcomes(api, {Role.OWNER: routes[Role.OWNER]}) == [{"allowed"}]


def test_public_means_readable_until_it_is_switched_off(collection, routes, api_as, owner, mia):
    client = api_as(mia)
    actions.update(collection, owner, public=True)
    assert outcomes(client, routes) == [{"allowed"}, {403}, {403}]
    (own,) = client.get("/api/v1/runs/").json()["results"]
    assert client.delete(routes[Role.READER][3][1]).status_code == 403

    actions.update(collection, owner, public=False)
    assert client.get(f"/api/v1/runs/{own['id']}/").status_code == 404
    assert client.get("/api/v1/runs/").json()["count"] == 0


def test_a_document_is_not_reached_through_another_collection(collection, api_as, mia):
    actions.create(mia, "mine")
    url = f"/api/v1/collections/mine/documents/{collection.documents.first().pk}/"
    assert api_as(mia).get(url).status_code == api_as(mia).delete(url).status_code == 404
