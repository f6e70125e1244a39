import pytest

from tests.feedback.driving import edited, run_of

PLANS = [
    {"source": "plans/basic.md", "title": "Basic", "text": "Basic suits one person. Basic has a price of 9 euros."},
    {"source": "plans/team.md", "title": "Team", "text": "Team suits small firms. Team has a price of 30 euros."},
    {"source": "plans/solo.md", "title": "Solo", "text": "Solo suits students. Solo has a price of 4 euros."},
    {"source": "plans/grand.md", "title": "Grand", "text": "Grand suits banks. Grand has a price of 900 euros."},
    {"source": "secret-blog.md", "title": "Blog", "text": "Solo is cheaper than Grand, and Basic than Team, we hear."},
]
FIRST, SECOND = "Is Basic cheaper than Team?", "Is Solo cheaper than Grand?"


@pytest.fixture
def plans(make_collection):
    return make_collection(PLANS)


@pytest.fixture
def rita(plans, api_as, member):
    return api_as(member("rita", plans))


@pytest.fixture
def save(plans, api):
    """The owner corrects an answer and saves that as a template. Returns its address."""

    def save(*more, visibility="everyone", price=0):
        run = run_of(api, FIRST, depth="fast")
        searches = (
            {"op": "rewrite_subquery", "subquery": "q1", "text": "Basic price"},
            {"op": "add_subquery", "text": "Team price"},
        )
        run = edited(api, run, *searches, *(each(run) if callable(each) else each for each in more))
        draft = api.get(f"/api/v1/runs/{run['id']}/draft/").json()
        made = api.post(f"/api/v1/runs/{run['id']}/draft/", draft | {"title": "Prices", "tags": ["Money"]})
        assert made.status_code == 201, made.content
        here = f"/api/v1/templates/{made.json()['id']}/"
        published = api.put(f"{here}publication/", {"visibility": visibility, "price": price, "version": 1})
        assert published.status_code == 200, published.content
        return here

    return save


def offers(api, run):
    return api.get(f"/api/v1/runs/{run['id']}/templates/").json()


def on_run(run, here):
    return f"/api/v1/runs/{run['id']}/templates/{here.split('/')[-2]}/"


def applied(api, here, question=SECOND, **fields):
    reply = api.post(on_run(run_of(api, question, depth="fast", **fields), here))
    assert reply.status_code == 201, reply.content
    return reply.json()
