"""A shop whose index pages repeat each question's words, while the pages that answer it hardly have them."""

import pytest

from tests.feedback.driving import edited, on, run_of

TOOLS = (
    "chisel plane saw hammer drill file clamp lathe anvil rasp mallet wrench spanner ladder shovel rake trowel "
    "crowbar axe pliers screwdriver vice sander grinder router wheelbarrow hoe scythe pickaxe auger awl bucket"
).split()
UNASKED = ("broom", "torch")


def question(tool):
    return f"What is the price of a {tool}?"


@pytest.fixture
def shop(make_collection):
    pages = []
    for at, tool in enumerate((*TOOLS, *UNASKED)):
        # Too short to make synthetic queries from, which would hold back a ranker that learns to pass over them.
        pages.append({"source": f"index {tool}", "text": f"Index: price of a {tool}. {tool.title()} price."})
        pages.append({"source": f"page {tool}", "text": f"A new {tool} costs {at + 5} dollars in our shop."})
    return make_collection(pages)


@pytest.fixture
def teach(shop, api):
    def teach(likes=lambda tool: "page", tools=TOOLS):
        for tool in tools:
            run = run_of(api, question(tool), limit=40)
            grades = {kind: 2 * (kind == likes(tool)) for kind in ("index", "page")}
            edited(api, run, *(on(run, f"{kind} {tool}", "label", grade=grade) for kind, grade in grades.items()))

    return teach


@pytest.fixture
def train(shop, api):
    """Ask through the API, do the worker's part here, and return the job as the API gives it."""
    from feedback import refresh
    from feedback.training import job

    def train(**options):
        assert api.post("/api/v1/collections/notes/trainings/", options).status_code == 202
        assert job.work(shop.pk)
        refresh.refresh(shop.pk)
        return api.get("/api/v1/collections/notes/trainings/").json()["results"][0]

    return train
