"""A collection in which gossip outranks the register on every town, and a user who prefers the register."""

from agents.models import Proposal, Review
from agents.review import queue
from search.models import Collection
from tests.feedback.driving import edited, on, run_of

TOWNS = ("Aldby", "Brevik", "Corran", "Dunmore", "Elvas", "Farsund", "Gorey", "Hovden")
DOCUMENTS = [
    {"source": f"{folder}/{town}", "title": title, "text": text}
    for at, town in enumerate(TOWNS)
    for folder, title, text in (
        ("gossip", f"Talk of {town}", f"Some say that {at + 2}00 people live in {town}. They like to talk."),
        ("register", f"Register of {town}", f"At the last count, {at + 1}17 people were living in {town}."),
    )
]


def about(town):
    return f"How many people live in {town}?"


def review():
    queue.hurry(Collection.objects.get(slug="notes").pk, queue.READING)


def reviewed(api, run):
    review()
    return api.get(f"/api/v1/runs/{run['id']}/review/").json()


def prefer(api, towns, liked="register", disliked="gossip"):
    for town in towns:
        run = run_of(api, about(town), limit=20)
        edited(api, run, on(run, f"{liked}/{town}", "label", grade=2), on(run, f"{disliked}/{town}", "label", grade=0))
        review()


def read(api, run, source, seconds):
    for fields in ({"kind": "open_citation"}, {"kind": "dwell", "seconds": seconds}):
        signal = {"passage": on(run, source, "")["passage"], **fields}
        assert api.post(f"/api/v1/runs/{run['id']}/signals/", signal).status_code == 204


def beliefs(api):
    return {each["sentence"]: each for each in api.get("/api/v1/agent/").json()["beliefs"]}


def levels(api):
    return {each["stage"]: each["level"] for each in api.get("/api/v1/agent/").json()["trust"]}


def earn(api, stage, count=10):
    """As if the user had agreed with that many confident proposals, on a search that is not reviewed again."""

    fields = {"stage": stage, "rule": "earlier", "edit_data": [], "reason_data": {"template": ""}, "confidence": 0.95}
    row = Review.objects.get(run=run_of(api, stage, depth="fast")["id"])
    Review.objects.filter(pk=row.pk).update(due=None)
    Proposal.objects.bulk_create(Proposal(review=row, agreed=True, **fields) for _ in range(count))
